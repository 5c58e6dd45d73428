release = "2.4.1"
workers = [
  "mail",
  "billing",
  "search",
]
limits = {
  rate = 25
}
