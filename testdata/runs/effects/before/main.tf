resource "terraform_data" "web" {
  input = "v1"
}

resource "terraform_data" "old" {}

output "gone" {
  value = "soon"
}

output "release" {
  value = terraform_data.web.input
}
