variable "size" {
  type = number

  validation {
    condition     = var.size > 0
    error_message = "A pool needs a machine."
  }
}
