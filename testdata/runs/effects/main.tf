resource "terraform_data" "web" {
  input = "v2"
}

resource "terraform_data" "new" {}

moved {
  from = terraform_data.old
  to   = terraform_data.new
}

import {
  to = random_integer.same
  id = "5,1,9"
}

resource "random_integer" "same" {
  min = 1
  max = 9
}

import {
  to = random_integer.other
  id = "7,1,9"
}

resource "random_integer" "other" {
  min = 1
  max = 99
}

output "release" {
  value = terraform_data.web.input
}

output "port" {
  value = 8080
}
