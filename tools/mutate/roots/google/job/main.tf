variable "name" {}

variable "topic" {}

variable "deadline" {
  default = 20
}

resource "google_service_account" "this" {
  account_id   = "${var.name}-runner"
  display_name = "Runs ${var.name}"
}

resource "google_pubsub_subscription" "this" {
  name                  = var.name
  topic                 = var.topic
  ack_deadline_seconds  = var.deadline
  retain_acked_messages = true

  retry_policy {
    minimum_backoff = "15s"
  }
}
