variable "mode" {
  default = "rw-r--r--"
}

locals {
  permission = var.mode
}

resource "local_file" "motd" {
  filename        = "motd"
  content         = "hello"
  file_permission = local.permission
}
