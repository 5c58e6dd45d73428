variable "replicas" {
  default = 0 # the report leads here

  validation {
    condition     = var.replicas > 0
    error_message = "At least one replica is needed."
  }
}
