# Each group needs the other's id before it can be created.
resource "aws_security_group" "web" {
  egress {
    security_groups = [aws_security_group.db.id]
  }
}

resource "aws_security_group" "db" {
  ingress {
    security_groups = [aws_security_group.web.id]
  }
}
