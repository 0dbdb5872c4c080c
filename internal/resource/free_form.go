package resource

import (
	"strings"

	"github.com/fitout-eks/fitout/internal/kube/manifest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/events"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/probe"
	"github.com/fitout-eks/fitout/internal/resource/sqs"
)

// IsFreeForm tells whether the values of a change could be anyone's text, and so a secret. Those of a type that is not listed here could.
func IsFreeForm(key plan.Key, change plan.Change) bool {
	if change.Field == plan.OwnerField {
		return false
	}
	switch key.Type() {
	case helm.ReleaseType: // A chart can put a value into any field of any object.
		return change.Field != "chart" && change.Field != "revision" && !strings.HasSuffix(change.Field, ": "+manifest.NameField)
	case kuberesource.PoolHoldType, kuberesource.UpgradeHoldType, drain.DriftType:
		return false
	case kuberesource.ObjectType: // Fitout makes it from a spec's typed fields, but anyone may have edited it since.
		return change.Before != nil && change.Field != manifest.NameField || change.Field == manifest.UserDataField
	case eks.AddonType:
		return change.Field == eks.ValuesField
	case ec2.LaunchTemplateType: // Its hash would confirm a guess.
		return change.Field == ec2.UserDataField
	case iam.RoleType, iam.RoleWideningType, iam.PolicyType, iam.InstanceProfileType, iam.OIDCProviderType, iam.ServiceLinkedRoleType,
		eks.AccessEntryType, eks.AuthenticationModeType, eks.NodeGroupType, eks.PodIdentityType,
		eks.AccessPolicyType, eks.PrincipalEntryType, eks.ClusterVersionType,
		sqs.QueueType, events.RuleType, ec2.TagType, autoscaling.HoldType, autoscaling.TagsType, drain.MoveType, drain.LaunchType, probe.JobType,
		kuberesource.ClassValidationType, kuberesource.CredentialsRestartType, kuberesource.CredentialsDryRunType, kuberesource.NodeRoleMappingType,
		kuberesource.OldTrustType, kuberesource.PodCredentialsType, kuberesource.PrerequisiteType, kuberesource.RoleAnnotationType:
		return false
	}
	return true
}
