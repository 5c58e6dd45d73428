locals {
  prefix = "shop-${var.environment}"
  tags   = merge(var.tags, { Tier = "backend" })
}

resource "aws_vpc" "main" {
  cidr_block = "10.20.0.0/16"
  tags       = { Name = "shop" }
}

module "discovery" {
  source = "git::https://github.com/terraform-aws-modules/terraform-aws-security-group.git//modules/consul?ref=v4.17.2&depth=1"

  name                = "${local.prefix}-discovery"
  use_name_prefix     = false
  description         = "Consul servers"
  vpc_id              = aws_vpc.main.id
  ingress_cidr_blocks = [var.office]
}

module "metrics" {
  source = "git::https://github.com/terraform-aws-modules/terraform-aws-security-group.git//modules/prometheus?ref=v4.15.0&depth=1"

  name                = "metrics"
  use_name_prefix     = false
  vpc_id              = aws_vpc.main.id
  ingress_cidr_blocks = ["10.20.4.0/24"]
  tags                = local.tags
}

resource "aws_sqs_queue" "jobs" {
  count = length(var.queues)

  name                       = var.queues[count.index]
  visibility_timeout_seconds = 120
}

resource "aws_sns_topic" "alerts" {
  name         = "alerts"
  display_name = "Shop alerts"
  tags         = { Owner = "oncall" }
}

data "aws_iam_policy_document" "publish" {
  statement {
    actions   = ["sns:Publish"]
    resources = ["arn:aws:sns:*:*:alerts"]
  }
}

resource "aws_iam_policy" "publish" {
  name        = "publish"
  description = "Raises alerts"
  policy      = data.aws_iam_policy_document.publish.json
}

resource "aws_cloudwatch_query_definition" "errors" {
  name            = "errors"
  log_group_names = [module.orders.log_group]
  query_string    = templatefile("${path.module}/errors.query.tftpl", { level = var.level })
}

module "orders" {
  source = "./service"

  name = "${local.prefix}-orders"
  days = 30
  tags = local.tags
}
