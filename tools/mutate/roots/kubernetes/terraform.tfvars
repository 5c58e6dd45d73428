api = {
  release  = "1.18.2"
  replicas = 3
}

workers = [
  "mail",
  "billing",
  "search",
]

labels = {
  team = "orders"
  cost = "cc-1042"
}
