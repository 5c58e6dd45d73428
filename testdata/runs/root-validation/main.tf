variable "stage" {
  validation {
    condition     = contains(["dev", "prod"], var.stage)
    error_message = "The stage must be dev or prod."
  }
}

variable "password" {
  sensitive = true

  validation {
    condition     = length(var.password) > 20
    error_message = "The password is too short."
  }
}
