subnets = {
  apps = {
    range   = "10.10.0.0/20"
    private = true
  }
  data = {
    range = "10.10.64.0/22"
  }
}

topics = [
  "orders",
  "payments",
  "refunds",
]

labels = {
  team = "orders"
  cost = "cc-1042"
}
