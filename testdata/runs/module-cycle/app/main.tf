variable "peer" {}

resource "terraform_data" "this" {
  input = var.peer
}

output "id" {
  value = terraform_data.this.id
}
