locals {
  prefix = "shop-${var.environment}"
  labels = merge(var.labels, { tier = "backend" })
}

resource "google_compute_network" "main" {
  name                    = "${local.prefix}-net"
  auto_create_subnetworks = false
  mtu                     = 1460
}

module "subnets" {
  source = "git::https://github.com/terraform-google-modules/terraform-google-network.git//modules/subnets?ref=v18.0.0&depth=1"

  project_id   = "made-up"
  network_name = google_compute_network.main.name
  subnets = [for name, subnet in var.subnets : {
    subnet_name           = "${local.prefix}-${name}"
    subnet_ip             = subnet.range
    subnet_region         = "europe-west1"
    subnet_private_access = subnet.private
  }]
}

module "firewall" {
  source = "git::https://github.com/terraform-google-modules/terraform-google-network.git//modules/firewall-rules?ref=v18.0.0&depth=1"

  project_id   = "made-up"
  network_name = google_compute_network.main.name
  ingress_rules = [{
    name          = "allow-web"
    priority      = 900
    source_ranges = [var.subnets.apps.range]
    target_tags   = ["web", "proxy"]
    allow         = [{ protocol = "tcp", ports = ["443"] }]
  }]
}

resource "google_pubsub_topic" "events" {
  count = length(var.topics)

  name                       = var.topics[count.index]
  message_retention_duration = "86600s"
}

resource "google_storage_bucket" "assets" {
  name                        = "${local.prefix}-assets"
  location                    = "EU"
  uniform_bucket_level_access = true
  labels                      = local.labels

  lifecycle_rule {
    action {
      type = "Delete"
    }
    condition {
      age = 30
    }
  }
}

resource "google_compute_instance_template" "web" {
  name                    = "web"
  machine_type            = "e2-standard-2"
  description             = "Serves the shop"
  metadata_startup_script = templatefile("${path.module}/startup.sh.tftpl", { bucket = google_storage_bucket.assets.name })

  disk {
    source_image = "debian-cloud/debian-12"
  }
}

resource "google_dns_record_set" "www" {
  managed_zone = "public"
  name         = "www.example.com."
  type         = "TXT"
  ttl          = 300
  rrdatas      = ["verified"]
}

module "reports" {
  source = "./job"

  name     = "reports"
  topic    = google_pubsub_topic.events[2].id
  deadline = 45
}
