resource "terraform_data" "web" {
  input = "v2"

  lifecycle {
    action_trigger {
      events  = [before_update]
      actions = [action.local_command.drain]
    }
    action_trigger {
      events  = [after_update]
      actions = [action.local_command.notify["ops"]]
    }
  }
}

action "local_command" "drain" {
  config {
    command = "true"
  }
}

action "local_command" "notify" {
  for_each = toset(["ops"])

  config {
    command   = "echo"
    arguments = [each.key]
  }
}
