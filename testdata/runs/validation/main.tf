locals {
  sizes = {
    web = 0
    api = 2
  }
}

module "pool" {
  source   = "./pool"
  for_each = local.sizes
  size     = each.value
}
