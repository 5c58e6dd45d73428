variable "name" {}

variable "namespace" {}

variable "gigabytes" {
  default = 2
}

variable "labels" {
  default = {}
}

resource "kubernetes_persistent_volume_claim_v1" "this" {
  wait_until_bound = false

  metadata {
    name      = "${var.name}-data"
    namespace = var.namespace
    labels    = merge(var.labels, { backup = "nightly" })
  }

  spec {
    access_modes       = ["ReadWriteOnce"]
    storage_class_name = "fast"

    resources {
      requests = { storage = "${var.gigabytes}Gi" }
    }
  }
}
