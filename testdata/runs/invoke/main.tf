action "local_command" "restart" {
  config {
    command = "true"
  }
}
