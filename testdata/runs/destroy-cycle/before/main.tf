resource "null_resource" "a" { triggers = { v = 1 } }
resource "null_resource" "b" { triggers = { v = null_resource.a.id } }
