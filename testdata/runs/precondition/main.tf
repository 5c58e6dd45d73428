variable "replicas" {
  default = 1
}

locals {
  spare = var.replicas - 1
}

resource "terraform_data" "cluster" {
  input = var.replicas

  lifecycle {
    precondition {
      condition     = local.spare > 0
      error_message = "A cluster needs a spare replica."
    }
  }
}

resource "terraform_data" "other" {}
