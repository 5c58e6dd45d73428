subnets = {
  apps = "10.40.1.0/24"
  data = "10.40.8.0/24"
}

workers = [
  "mail",
  "billing",
  "search",
]

tags = {
  Team = "orders"
  Cost = "cc-1042"
}
