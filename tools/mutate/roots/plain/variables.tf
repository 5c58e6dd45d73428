variable "environment" {
  default = "staging"
}

variable "release" {}

variable "workers" {}

variable "limits" {}
