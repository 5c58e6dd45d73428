variable "name" {}

variable "group" {}

variable "days" {
  default = 30
}

resource "azurerm_log_analytics_workspace" "this" {
  name                   = "log-${var.name}"
  resource_group_name    = var.group.name
  location               = var.group.location
  retention_in_days      = var.days
  daily_quota_gb         = 5
  internet_query_enabled = false
  tags                   = { Purpose = "audit" }
}
