office = "198.51.100.0/26"

queues = [
  "mail",
  "billing",
  "search",
]

tags = {
  Team = "orders"
  Cost = "cc-1042"
}
