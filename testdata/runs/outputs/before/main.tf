variable "domain" {
  default = "example.com"
}

locals {
  token = "first-secret"
}

output "url" {
  value = "https://api.${var.domain}/v1"
}

output "token" {
  value     = local.token
  sensitive = true
}

output "region" {
  value = "north"
}
