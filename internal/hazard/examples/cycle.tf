resource "aws_security_group" "front" {
  egress {
    security_groups = [aws_security_group.app.id] # front needs app
  }
}

resource "aws_security_group" "app" {
  ingress {
    security_groups = [aws_security_group.front.id] # and app needs front
  }
}
