locals {
  labels = merge(var.labels, { tier = "backend" })
  port   = 8080
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop-${var.environment}"
    labels = local.labels
  }
}

resource "kubernetes_config_map_v1" "proxy" {
  metadata {
    name      = "proxy"
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }

  data = {
    "nginx.conf" = templatefile("${path.module}/nginx.conf.tftpl", { port = local.port })
    mode         = "strict"
  }
}

module "api" {
  source = "git::https://github.com/terraform-iaac/terraform-kubernetes-deployment.git?ref=v1.4.3&depth=1"

  name              = "api"
  namespace         = kubernetes_namespace_v1.shop.metadata[0].name
  image             = "registry.example.com/api:${var.api.release}"
  replicas          = var.api.replicas
  min_ready_seconds = 10
  internal_port     = [{ name = "http", internal_port = local.port }]

  env = {
    LOG_LEVEL = var.api.log_level
    POOL_SIZE = 20
  }
  resources = {
    request_cpu    = "250m"
    request_memory = "256Mi"
    limit_cpu      = "900m"
    limit_memory   = "512Mi"
  }
  template_annotations = { config = sha1(kubernetes_config_map_v1.proxy.data["nginx.conf"]) }
}

resource "kubernetes_service_v1" "api" {
  metadata {
    name        = "api"
    namespace   = kubernetes_namespace_v1.shop.metadata[0].name
    annotations = { owner = "checkout" }
  }

  spec {
    selector         = { app = "api" }
    session_affinity = "ClientIP"

    port {
      name        = "web"
      port        = 80
      target_port = local.port
    }
  }
}

resource "kubernetes_service_account_v1" "worker" {
  count = length(var.workers)

  automount_service_account_token = false

  metadata {
    name      = var.workers[count.index]
    namespace = kubernetes_namespace_v1.shop.metadata[0].name
  }
}

module "cache" {
  source = "./volume"

  name      = "cache"
  namespace = kubernetes_namespace_v1.shop.metadata[0].name
  gigabytes = 8
  labels    = local.labels
}
