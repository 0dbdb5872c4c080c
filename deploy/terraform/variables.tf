variable "server_role_arn" {
  description = "The role that Fitout's server runs as. It must exist."
  type        = string

  validation {
    condition     = can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/[\\w+=,.@/-]+$", var.server_role_arn))
    error_message = "The server_role_arn must be the ARN of an IAM role."
  }
}

variable "external_id" {
  description = "What Fitout must present to assume the roles. Register each cluster with it."
  type        = string

  validation {
    condition     = can(regex("^[\\w+=,.@:/-]{2,}$", var.external_id))
    error_message = "The external_id must be two or more letters, digits and + = , . @ : / _ -."
  }
}

variable "name" {
  description = "Starts the names of the roles and policies, and is the IAM path of all that Fitout makes."
  type        = string
  default     = "fitout"

  validation {
    condition     = can(regex("^[A-Za-z0-9][\\w-]{0,39}$", var.name))
    error_message = "The name must be up to 40 letters, digits, _ and -."
  }
}

variable "read_only" {
  description = "Make only the read role, which is enough to discover, assess and plan."
  type        = bool
  default     = false
}

variable "writable_clusters" {
  description = "A pattern, with *, for the names of the clusters that the write role may change."
  type        = string
  default     = "*"

  validation {
    condition     = can(regex("^[\\w*-]+$", var.writable_clusters))
    error_message = "The writable_clusters must be one pattern of letters, digits, _, - and *."
  }
}

variable "passable_roles" {
  description = "Existing roles that Fitout may hand to nodes and pods, as path and name with *. No boundary limits them."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for pattern in var.passable_roles : can(regex("^[\\w+=,.@*][\\w+=,.@/*-]*$", pattern)) && can(regex("\\w{3}", pattern))])
    error_message = "Each of passable_roles must be a role's path and name without the first /, and more than wildcards."
  }
}

variable "adoptable" {
  description = "Existing roles, policies, instance profiles, queues and rules that Fitout may take over, as path and name with *."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for pattern in var.adoptable : can(regex("^[\\w+=,.@*][\\w+=,.@/*-]*$", pattern)) && can(regex("\\w{3}", pattern))])
    error_message = "Each of adoptable must be a path and name without the first /, and more than wildcards."
  }
}

variable "target_roles" {
  description = "Roles of any account that workloads may get by target_role_arn, as ARNs with * in path and name. No boundary limits them."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for pattern in var.target_roles : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:role/[\\w+=,.@/*-]*\\w{3}[\\w+=,.@/*-]*$", pattern))])
    error_message = "Each of target_roles must be the ARN of a role, with its account, and more than wildcards after role/."
  }
}

variable "cluster_access" {
  description = "What the kind cluster-access may give out: nothing, until there are principals. Those are ARNs, and the groups and usernames are those that may be carried over from aws-auth. All take *."
  type = object({
    principals    = optional(list(string), [])
    levels        = optional(list(string), ["view", "edit", "admin"])
    namespaces    = optional(list(string), ["*"])
    whole_cluster = optional(bool, false)
    groups        = optional(list(string), [])
    usernames     = optional(list(string), [])
  })
  default = {}

  validation {
    condition     = alltrue([for pattern in var.cluster_access.principals : can(regex("^arn:[a-z-]+:iam::[0-9]{12}:(role|user)/[\\w+=,.@/*-]+$", pattern))])
    error_message = "Each of cluster_access.principals must be the ARN of a role or a user, with its account and its path."
  }
  validation {
    condition     = length(var.cluster_access.levels) > 0 && length(setsubtract(var.cluster_access.levels, ["view", "edit", "admin", "cluster-admin"])) == 0
    error_message = "The cluster_access.levels must be some of view, edit, admin and cluster-admin."
  }
}

variable "upgrades" {
  description = "Whether the write role may move the control planes of writable_clusters to another version. IAM cannot tell an upgrade from a rollback."
  type        = bool
  default     = false
}

variable "boundary_statements" {
  description = "More statements for the boundary, as a JSON list: what else workloads may be given, or never."
  type        = string
  default     = "[]"

  validation {
    condition     = can(concat(jsondecode(var.boundary_statements), []))
    error_message = "The boundary_statements must be a JSON list, as jsonencode makes it."
  }
}

variable "access_entries" {
  description = "Names of clusters, in the provider's region, that are to know the roles as the groups of ../rbac."
  type        = set(string)
  default     = []
}

variable "tags" {
  description = "Tags for all that the module makes."
  type        = map(string)
  default     = {}
}
