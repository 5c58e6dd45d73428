variable "environment" {
  default = "staging"
}

variable "subnets" {
  type = map(object({ range = string, private = optional(bool, false) }))
}

variable "topics" {
  type = list(string)
}

variable "labels" {
  type = map(string)
}
