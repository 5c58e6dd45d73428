data "terraform_remote_state" "network" {
  backend = "local"
  config = {
    path = "network.json"
  }
}

resource "terraform_data" "app" {
  input = data.terraform_remote_state.network.outputs.subnet_id
}
