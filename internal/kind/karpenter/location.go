package karpenter

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// checkLocation has a blocker for each field that names another cluster, account, region or partition.
func checkLocation(p params) []plan.Finding {
	s, in := p.spec, p.in
	var findings []plan.Finding
	mismatch := func(field, given, actual string) {
		if given != "" && given != actual {
			findings = append(findings, plan.Blocker("cluster_mismatch", field, "The spec's %s is %s, and the cluster's is %s.", field, given, actual).
				WithRemedy("Leave %s out, or check that the request names the right cluster.", field))
		}
	}
	mismatch("cluster_name", s.ClusterName, in.AWS.Cluster)
	mismatch("region", s.Region, in.AWS.Region)
	mismatch("cluster_ip_family", s.ClusterIPFamily, string(in.IPFamily()))
	if s.EnableIRSA && s.CreateRole {
		mismatch("irsa_oidc_provider_arn", s.IRSAProviderARN, kit.OIDCProvider(in).ARN())
	}

	var statementARNs []string
	for _, statement := range s.PolicyStatements {
		statementARNs = slices.Concat(statementARNs, statement.Resources, statement.NotResources)
	}
	for field, arns := range map[string][]string{
		"iam_role_permissions_boundary_arn":  {s.RoleBoundary},
		"iam_role_policies":                  slices.Collect(maps.Values(s.RolePolicies)),
		"iam_policy_statements":              statementARNs,
		"ami_id_ssm_parameter_arns":          s.ImageParameterARNs,
		"kms_key_arns":                       s.VolumeKeyARNs,
		"queue_kms_master_key_id":            {s.QueueKey},
		"node_iam_role_arn":                  {s.NodeRoleARN},
		"node_iam_role_permissions_boundary": {s.NodeRoleBoundary},
		"node_iam_role_additional_policies":  slices.Collect(maps.Values(s.NodeRolePolicies)),
	} {
		for _, text := range arns {
			if parsed, err := arn.Parse(text); err == nil { // The others are "*", a key's id, or unset.
				findings = append(findings, checkARN(p, field, parsed)...)
			}
		}
	}
	return findings
}

func checkARN(p params, field string, given arn.ARN) []plan.Finding {
	in := p.in
	elsewhere := func(part, has, needs string) []plan.Finding {
		return []plan.Finding{kit.ARNElsewhere(field, given, part, has, needs)}
	}
	// A statement may name any account and region; what is attached, passed or used to encrypt may not.
	used := field != "iam_policy_statements"
	resourceType, name, _ := strings.Cut(given.Resource, "/")
	switch {
	case given.Partition != in.AWS.Partition && (used || given.Partition != "*"):
		return elsewhere("partition", given.Partition, in.AWS.Partition)
	case used && given.Service == "iam" && given.AccountID != in.AWS.Account && given.AccountID != "aws":
		return elsewhere("account", given.AccountID, in.AWS.Account)
	case used && given.Service == "kms" && given.Region != in.AWS.Region:
		return elsewhere("region", given.Region, in.AWS.Region)
	case used && resourceType == "policy" && given.AccountID != "aws" && in.Owns(plan.NewKey(iam.PolicyType, name)),
		used && resourceType == "role" && !p.spec.CreateNodeRole && in.Owns(plan.NewKey(iam.RoleType, iam.NameInARN(name))):
		return []plan.Finding{kit.OwnResourceNamed(field, given)}
	}
	return nil
}
