variable "environment" {
  default = "staging"
}

variable "subnets" {
  type = map(string)
}

variable "workers" {
  type = list(string)
}

variable "tags" {
  type = map(string)
}
