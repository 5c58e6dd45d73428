module "app" {
  source = "./app"
  peer   = terraform_data.db.id
}

resource "terraform_data" "db" {
  input = module.app.id
}
