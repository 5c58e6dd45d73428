provider "tls" {
  proxy {
    url = tls_private_key.key.id
  }
}

resource "tls_private_key" "key" {
  algorithm = "ED25519"
}
