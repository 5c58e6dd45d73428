stage    = "staging"
password = "short-secret"
