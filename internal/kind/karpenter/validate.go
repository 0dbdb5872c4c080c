package karpenter

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// validate finds the errors that the schema cannot express.
func (s spec) validate() input.Errors {
	var errs input.Errors
	errs.Merge("", kind.ValidateTags("tags", s.Tags, nil))
	errs.Merge("", kind.ValidateTags("iam_role_tags", s.RoleTags, s.Tags))
	errs.Merge("", kind.ValidateTags("node_iam_role_tags", s.NodeRoleTags, s.Tags))
	errs.Merge("", kit.ValidateStatements("iam_policy_statements", s.PolicyStatements, builtInSids()))
	errs.Merge("", s.validatePolicySize())
	errs.Merge("", s.validateTrustDocuments())
	errs.Merge("", s.validateTrustSize())
	errs.Merge("", s.validateQueueStatements())

	if v := s.version(); v != "" {
		oldest, newest := table().oldest().Version, table().newest().Version
		if _, known := table().find(v); !known && !newest.Before(v) {
			errs.Add("/karpenter_version", "must be a version from %s to %s, or from %s on", oldest, lastV0, firstV1)
		} else if s.EnableV1Permissions != nil && *s.EnableV1Permissions == v.Before(firstV1) {
			errs.Add("/enable_v1_permissions", "contradicts karpenter_version; leave it out")
		}
	}
	if s.Create && s.CreateRole && !s.EnablePodIdentity && !s.EnableIRSA {
		errs.Add("/enable_pod_identity", "the controller role must trust something: turn on this or enable_irsa")
	}
	if s.Create && !s.CreateNodeRole && s.NodeRoleARN == "" && (s.CreateRole || s.CreateAccessEntry || s.CreateInstanceProfile || s.Install != nil) {
		errs.Add("/node_iam_role_arn", "is required when create_node_iam_role is false")
	}
	for field, path := range map[string]string{
		"iam_role_path": s.RolePath, "iam_policy_path": s.PolicyPath, "node_iam_role_path": s.NodeRolePath, "node_iam_role_arn": s.NodeRoleARN,
	} {
		if kind.HasReservedPath(path) {
			errs.Add("/"+field, "AWS keeps the paths /aws-service-role/ and /aws-reserved/ for its own roles")
		}
	}
	if names := slices.Collect(maps.Values(s.RuleNames)); sets.New(names...).Len() < len(names) {
		errs.Add("/rule_names", "gives two rules one name")
	}
	if s.Install != nil {
		errs.Merge("", s.validateInstall())
	}
	return errs
}

func (s spec) validateInstall() input.Errors {
	var errs input.Errors
	errs.Merge("/install/scheduling", s.Install.Scheduling.Validate())
	v := s.version()
	if v != "" && v.Before(oldestInstall) {
		errs.Add("/karpenter_version", "must be %s or later for install", oldestInstall)
	}
	beforeV1 := v != "" && v.Before(firstV1) || s.EnableV1Permissions != nil && !*s.EnableV1Permissions
	if beforeV1 && !strings.HasSuffix(s.Install.AMIAlias, "@latest") {
		errs.Add("/install/ami_alias", "can name an AMI release only from Karpenter %s", firstV1)
	}
	if s.Install.CreateNodePool && strings.HasPrefix(s.Install.AMIAlias, "windows") != s.isForWindows() {
		errs.Add("/install/ami_alias", "must be of Windows if, and only if, access_entry_type is EC2_WINDOWS")
	}
	return errs
}
