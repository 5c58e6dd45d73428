variable "name" {}

variable "bucket" {}

variable "retries" {
  default = 2
}

resource "terraform_data" "this" {
  input = {
    name     = var.name
    target   = "${var.bucket}/daily"
    retries  = var.retries
    schedule = "15 3"
  }
}
