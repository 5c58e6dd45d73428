variable "environment" {
  default = "staging"
}

variable "level" {
  default = "error"
}

variable "office" {
  type = string
}

variable "queues" {
  type = list(string)
}

variable "tags" {
  type = map(string)
}
