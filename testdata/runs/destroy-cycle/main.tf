resource "null_resource" "b" {
 triggers = { v = "x" }
 lifecycle { create_before_destroy = true }
}
resource "null_resource" "a" { triggers = { v = 2 } }
