resource "terraform_data" "a" {
  input = var.missing
  size  = 3
}
