package karpenter

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// ignoredFields says which fields of the spec have no effect.
func ignoredFields(p params, f facts) []kit.Ignored {
	s, fields, whyNoProfile := p.spec, strings.Fields, profileProblem(p, f)
	return []kit.Ignored{
		{
			Fields: fields(`iam_role_name iam_role_use_name_prefix iam_role_path iam_role_description iam_role_max_session_duration
				iam_role_permissions_boundary_arn iam_role_tags iam_role_policies iam_role_source_assume_policy_documents
				iam_role_override_assume_policy_documents enable_inline_policy iam_policy_name iam_policy_use_name_prefix iam_policy_path
				iam_policy_description iam_policy_statements ami_id_ssm_parameter_arns kms_key_arns enable_irsa irsa_oidc_provider_arn
				irsa_namespace_service_accounts irsa_assume_role_condition_test`),
			When: !s.CreateRole, Why: "create_iam_role is false",
		},
		{
			Fields: fields("enable_pod_identity create_pod_identity_association create_pod_identity_agent"),
			When:   !s.CreateRole, Why: "create_iam_role is false", Harmless: true,
		},
		{Fields: fields("iam_policy_path iam_policy_description"), When: s.InlinePolicy, Why: "an inline policy has none", Harmless: true},
		{
			Fields: fields("irsa_oidc_provider_arn irsa_namespace_service_accounts irsa_assume_role_condition_test"),
			When:   !s.EnableIRSA, Why: "enable_irsa is false", Remedy: "Leave it out of the spec, or set enable_irsa to true.",
		},
		{
			Fields: fields("create_pod_identity_association create_pod_identity_agent"),
			When:   !s.EnablePodIdentity, Why: "enable_pod_identity is false", Harmless: true,
		},
		{
			Fields: fields(`queue_name queue_managed_sse_enabled queue_kms_master_key_id queue_kms_data_key_reuse_period_seconds
				queue_policy_statements rule_name_prefix rule_names`),
			When: !s.EnableSpotTermination, Why: "enable_spot_termination is false, and there is no queue",
		},
		{Fields: fields("queue_kms_data_key_reuse_period_seconds"), When: s.QueueKey == "", Why: "the queue has no queue_kms_master_key_id"},
		{Fields: fields("queue_managed_sse_enabled"), When: s.QueueKey != "", Why: "the queue is encrypted with queue_kms_master_key_id", Harmless: true},
		{
			Fields: fields("node_iam_role_arn"), When: s.CreateNodeRole,
			Why: "a new node role is made", Remedy: "Set create_node_iam_role to false to use that role.",
		},
		{
			Fields: fields(`node_iam_role_description node_iam_role_max_session_duration node_iam_role_permissions_boundary
				node_iam_role_attach_cni_policy node_iam_role_additional_policies`),
			When: !s.CreateNodeRole, Why: "create_node_iam_role is false, and Fitout does not change a role that it did not make",
		},
		{
			Fields: fields("node_iam_role_name node_iam_role_use_name_prefix node_iam_role_path node_iam_role_tags"),
			When:   !s.CreateNodeRole && !s.CreateInstanceProfile, Why: "neither a node role nor an instance profile is made",
		},
		{
			Fields: fields("instance_profile_name"), When: whyNoProfile != "",
			Why: whyNoProfile, Remedy: "Name a profile that holds the node role, or set create_instance_profile to true.",
		},
		{Fields: fields("access_entry_type"), When: !s.CreateAccessEntry && s.Install == nil, Why: "create_access_entry is false"},
		{
			Fields: fields(`install.node_pool_name install.ami_alias install.capacity_types install.architectures install.instance_categories
				install.cpu_limit install.memory_limit_gib`),
			When: s.Install != nil && !s.Install.CreateNodePool, Why: "install.create_node_pool is false",
		},
		{Fields: fields("probe"), When: !s.launches(), Why: "Fitout gives Karpenter no pool", Harmless: true},
		{Fields: fields("force_conflicts ready_timeout"), When: !p.installs(), Why: "Fitout installs nothing in the cluster", Harmless: true},
	}
}

// ignoredWithoutCreate is for a spec that, as in the Terraform module, turns everything off.
func ignoredWithoutCreate(p params) []kit.Ignored {
	rest := slices.DeleteFunc(specSchema.Fields(), func(field string) bool { return field == "create" || field == "manage_kubernetes" })
	return []kit.Ignored{{Fields: rest, When: p.in.Spec != nil, Why: "create is false", Harmless: true}}
}
