terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "7.33.0"
    }
  }
}

provider "google" {
  project         = "made-up"
  region          = "europe-west1"
  access_token    = "made-up"
  universe_domain = "localhost"
}
