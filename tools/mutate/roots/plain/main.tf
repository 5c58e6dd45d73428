locals {
  prefix = "shop-${var.environment}"
  limits = merge(var.limits, { burst = 40 })
}

resource "terraform_data" "release" {
  input = {
    image   = "registry.example.com/shop:${var.release}"
    channel = "stable"
  }
}

resource "local_file" "worker" {
  count = length(var.workers)

  filename        = "out/${var.workers[count.index]}.conf"
  content         = "queue ${var.workers[count.index]}"
  file_permission = "0640"
}

resource "terraform_data" "proxy" {
  input = templatefile("${path.module}/proxy.conf.tftpl", { host = local.prefix, limits = local.limits })
}

resource "random_id" "bucket" {
  byte_length = 4
  prefix      = "assets-"
  keepers     = { region = "north" }
}

resource "terraform_data" "dns" {
  input = {
    name = "www.example.com"
    ttl  = 300
  }
}

module "job" {
  source = "./job"

  name    = "${local.prefix}-report"
  bucket  = random_id.bucket.hex
  retries = 5
}
