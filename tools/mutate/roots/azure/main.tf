locals {
  prefix = "shop-${var.environment}"
  tags   = merge(var.tags, { Tier = "backend" })
}

resource "azurerm_resource_group" "main" {
  name     = "rg-${local.prefix}"
  location = "westeurope"
  tags     = local.tags
}

resource "azurerm_network_security_group" "apps" {
  name                = "nsg-apps"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  tags                = { Review = "quarterly" }
}

resource "azurerm_network_security_rule" "web" {
  name                        = "web"
  description                 = "From the gateway"
  resource_group_name         = azurerm_resource_group.main.name
  network_security_group_name = azurerm_network_security_group.apps.name
  priority                    = 200
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_port_range           = "*"
  destination_port_range      = "443"
  source_address_prefix       = "AzureLoadBalancer"
  destination_address_prefix  = var.subnets.apps
}

module "network" {
  source = "git::https://github.com/equinor/terraform-azurerm-network.git?ref=v3.2.0&depth=1"

  vnet_name           = "vnet-${local.prefix}"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
  address_spaces      = ["10.40.0.0/16"]
  dns_servers         = ["10.40.0.4", "10.40.0.8"]
  tags                = local.tags

  subnets = {
    apps = {
      name                   = "snet-apps"
      address_prefixes       = [var.subnets.apps]
      network_security_group = { id = azurerm_network_security_group.apps.id }
    }
    data = {
      name             = "snet-data"
      address_prefixes = [var.subnets.data]
    }
  }
}

resource "azurerm_user_assigned_identity" "worker" {
  count = length(var.workers)

  name                = "id-${var.workers[count.index]}"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location
}

resource "azurerm_automation_runbook" "cleanup" {
  name                    = "cleanup"
  resource_group_name     = azurerm_resource_group.main.name
  location                = azurerm_resource_group.main.location
  automation_account_name = "operations"
  runbook_type            = "PowerShell"
  log_progress            = true
  log_verbose             = false
  content                 = templatefile("${path.module}/cleanup.ps1.tftpl", { group = azurerm_resource_group.main.name })
}

module "logs" {
  source = "./logs"

  name  = local.prefix
  group = azurerm_resource_group.main
  days  = 60
}
