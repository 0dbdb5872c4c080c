# Sets an account up for Fitout, from the policies in ../iam. docs/reference/access.md says what they allow.

terraform {
  required_version = ">= 1.5"
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.33"
    }
  }
}

data "aws_caller_identity" "current" {}

data "aws_partition" "current" {}

locals {
  placeholders = {
    partition       = data.aws_partition.current.partition
    account         = data.aws_caller_identity.current.account_id
    name            = var.name
    clusters        = var.writable_clusters
    server_role_arn = var.server_role_arn
    external_id     = var.external_id
    existing        = "{existing}"

    access_principals = "{principals}"
    access_policies   = "{policies}"
    access_scopes     = "{scopes}"
    access_namespaces = "{namespaces}"
    access_groups     = "{groups}"
    access_usernames  = "{usernames}"
  }
  statements = {
    for file in fileset("${path.module}/../iam", "*.json") :
    trimsuffix(file, ".json") => jsondecode(templatefile("${path.module}/../iam/${file}", local.placeholders)).Statement
  }

  # An opt-in has each of its resources once for every pattern, and no statement if there is none.
  opted_in = {
    for file, patterns in { pass = concat(var.passable_roles, var.adoptable), adopt = var.adoptable } : file => [
      for statement in local.statements[file] : merge(statement, {
        Resource = flatten([for pattern in distinct(patterns) : [for arn in flatten([statement.Resource]) : replace(arn, "{existing}", pattern)]])
      }) if length(patterns) > 0
    ]
  }

  # Each of these takes the place of one value in a condition. IAM takes no empty list, and no group or user is named "-".
  access_policy_names = { view = "View", edit = "Edit", admin = "Admin", cluster-admin = "ClusterAdmin" }
  access_lists = {
    "{principals}" = var.cluster_access.principals
    "{policies}"   = [for level in var.cluster_access.levels : "arn:${local.placeholders.partition}:eks::aws:cluster-access-policy/AmazonEKS${local.access_policy_names[level]}Policy"]
    "{scopes}"     = concat(["namespace"], var.cluster_access.whole_cluster ? ["cluster"] : [])
    "{namespaces}" = coalescelist(var.cluster_access.namespaces, ["-"])
    "{groups}"     = coalescelist(var.cluster_access.groups, ["-"])
    "{usernames}"  = coalescelist(var.cluster_access.usernames, ["-"])
  }
  cluster_access = [
    for statement in local.statements.cluster-access : merge(statement, {
      Condition = {
        for operator, tests in statement.Condition : operator => {
          for key, values in tests : key => flatten([for value in flatten([values]) : try(local.access_lists[value], [value])])
        }
      }
    })
  ]

  target_roles = [
    for arns in [distinct(var.target_roles)] :
    { Sid = "TargetRoles", Effect = "Allow", Action = ["sts:AssumeRole", "sts:TagSession"], Resource = arns } if length(arns) > 0
  ]

  documents = {
    for file, statements in merge(local.statements, local.opted_in, {
      cluster-access = local.cluster_access
      # Karpenter passes its nodes' role too.
      boundary = concat(local.statements.boundary, local.opted_in.pass, local.target_roles, jsondecode(var.boundary_statements))
    }) : file => jsonencode({ Version = "2012-10-17", Statement = statements })
  }

  write_policies = concat(
    ["write-iam", "write-clusters"],
    length(var.passable_roles) + length(var.adoptable) > 0 ? ["pass"] : [],
    length(var.adoptable) > 0 ? ["adopt"] : [],
    length(var.cluster_access.principals) > 0 ? ["cluster-access"] : [],
    var.upgrades ? ["upgrade"] : [],
  )
  roles    = merge({ read = ["read"] }, var.read_only ? {} : { write = concat(["read"], local.write_policies) })
  policies = toset(concat(flatten(values(local.roles)), var.read_only ? [] : ["boundary"]))
}

resource "aws_iam_policy" "this" {
  for_each = local.policies

  name   = "${var.name}-${each.key}"
  policy = local.documents[each.key]
  tags   = var.tags

  lifecycle {
    precondition {
      condition     = length(local.documents[each.key]) <= 6144
      error_message = "The policy ${var.name}-${each.key} has ${length(local.documents[each.key])} characters, and IAM takes 6144. Give fewer patterns in adoptable, passable_roles, target_roles and cluster_access, or shorter boundary_statements."
    }
  }
}

resource "aws_iam_role" "this" {
  for_each = local.roles

  name               = "${var.name}-${each.key}"
  description        = "Fitout's ${each.key} role"
  assume_role_policy = local.documents.trust
  tags               = var.tags
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each = merge([for role, policies in local.roles : { for policy in policies : "${role}/${policy}" => { role = role, policy = policy } }]...)

  role       = aws_iam_role.this[each.value.role].name
  policy_arn = aws_iam_policy.this[each.value.policy].arn
}

resource "aws_eks_access_entry" "this" {
  for_each = { for pair in setproduct(var.access_entries, keys(local.roles)) : join("/", pair) => { cluster = pair[0], role = pair[1] } }

  cluster_name      = each.value.cluster
  principal_arn     = aws_iam_role.this[each.value.role].arn
  kubernetes_groups = ["fitout:${each.value.role}"]
  tags              = var.tags
}
