variable "environment" {
  default = "staging"
}

variable "api" {
  type = object({ release = string, replicas = number, log_level = optional(string, "info") })
}

variable "workers" {
  type = list(string)
}

variable "labels" {
  type = map(string)
}
