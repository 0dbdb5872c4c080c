package karpenter

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const specSchema input.Schema = "KarpenterSpec"

// spec is KarpenterSpec of api/openapi.yaml, with its defaults filled in.
type spec struct {
	KarpenterVersion    string      `json:"karpenter_version"`
	EnableV1Permissions *bool       `json:"enable_v1_permissions"`
	Create              bool        `json:"create"`
	ClusterName         string      `json:"cluster_name"`
	Region              string      `json:"region"`
	ClusterIPFamily     string      `json:"cluster_ip_family"`
	Tags                tagset.Tags `json:"tags"`

	CreateRole          bool              `json:"create_iam_role"`
	RoleName            string            `json:"iam_role_name"`
	RoleNameIsPrefix    bool              `json:"iam_role_use_name_prefix"`
	RolePath            string            `json:"iam_role_path"`
	RoleDescription     string            `json:"iam_role_description"`
	RoleMaxSession      int32             `json:"iam_role_max_session_duration"`
	RoleBoundary        string            `json:"iam_role_permissions_boundary_arn"`
	RoleTags            tagset.Tags       `json:"iam_role_tags"`
	RolePolicies        map[string]string `json:"iam_role_policies"`
	SourceTrust         []string          `json:"iam_role_source_assume_policy_documents"`
	OverrideTrust       []string          `json:"iam_role_override_assume_policy_documents"`
	InlinePolicy        bool              `json:"enable_inline_policy"`
	PolicyName          string            `json:"iam_policy_name"`
	PolicyNameIsPrefix  bool              `json:"iam_policy_use_name_prefix"`
	PolicyPath          string            `json:"iam_policy_path"`
	PolicyDescription   string            `json:"iam_policy_description"`
	PolicyStatements    []kit.Statement   `json:"iam_policy_statements"`
	ImageParameterARNs  []string          `json:"ami_id_ssm_parameter_arns"`
	VolumeKeyARNs       []string          `json:"kms_key_arns"`
	EnablePodIdentity   bool              `json:"enable_pod_identity"`
	CreateAssociation   bool              `json:"create_pod_identity_association"`
	CreateAgent         bool              `json:"create_pod_identity_agent"`
	Namespace           string            `json:"namespace"`
	ServiceAccount      string            `json:"service_account"`
	EnableIRSA          bool              `json:"enable_irsa"`
	IRSAProviderARN     string            `json:"irsa_oidc_provider_arn"`
	IRSAServiceAccounts []string          `json:"irsa_namespace_service_accounts"`
	IRSAConditionTest   string            `json:"irsa_assume_role_condition_test"`

	EnableSpotTermination bool                      `json:"enable_spot_termination"`
	CreateSpotRole        bool                      `json:"create_spot_service_linked_role"`
	QueueName             string                    `json:"queue_name"`
	QueueManagedSSE       bool                      `json:"queue_managed_sse_enabled"`
	QueueKey              string                    `json:"queue_kms_master_key_id"`
	QueueKeyReuseSeconds  int                       `json:"queue_kms_data_key_reuse_period_seconds"`
	QueueStatements       map[string]queueStatement `json:"queue_policy_statements"`
	RuleNamePrefix        string                    `json:"rule_name_prefix"`
	RuleNames             map[string]string         `json:"rule_names"`

	CreateNodeRole        bool              `json:"create_node_iam_role"`
	NodeRoleARN           string            `json:"node_iam_role_arn"`
	NodeRoleName          string            `json:"node_iam_role_name"`
	NodeRoleNameIsPrefix  bool              `json:"node_iam_role_use_name_prefix"`
	NodeRolePath          string            `json:"node_iam_role_path"`
	NodeRoleDescription   string            `json:"node_iam_role_description"`
	NodeRoleMaxSession    int32             `json:"node_iam_role_max_session_duration"`
	NodeRoleBoundary      string            `json:"node_iam_role_permissions_boundary"`
	NodeRoleAttachCNI     bool              `json:"node_iam_role_attach_cni_policy"`
	NodeRolePolicies      map[string]string `json:"node_iam_role_additional_policies"`
	NodeRoleTags          tagset.Tags       `json:"node_iam_role_tags"`
	CreateInstanceProfile bool              `json:"create_instance_profile"`
	InstanceProfileName   string            `json:"instance_profile_name"`
	CreateAccessEntry     bool              `json:"create_access_entry"`
	EnableAccessEntries   bool              `json:"enable_access_entries"`
	AccessEntryType       string            `json:"access_entry_type"`

	CreateDiscoveryTags bool     `json:"create_discovery_tags"`
	SubnetIDs           []string `json:"subnet_ids"`
	SecurityGroupIDs    []string `json:"security_group_ids"`

	Install *install     `json:"install"`
	Probe   bool         `json:"probe"`
	Waivers []kit.Waiver `json:"waivers"`
	kit.InCluster
}

// install is KarpenterInstall.
type install struct {
	Scheduling         kit.Scheduling `json:"scheduling"`
	Values             helm.Values    `json:"values"`
	CreateNodePool     bool           `json:"create_node_pool"`
	NodePoolName       string         `json:"node_pool_name"`
	AMIAlias           string         `json:"ami_alias"`
	CapacityTypes      []string       `json:"capacity_types"`
	Architectures      []string       `json:"architectures"`
	InstanceCategories []string       `json:"instance_categories"`
	CPULimit           int            `json:"cpu_limit"`
	MemoryLimitGiB     int            `json:"memory_limit_gib"`
}

// scheduling keeps the chart's own toleration and node affinity, which a list of others would replace.
func (i install) scheduling() kit.Scheduling {
	scheduling := i.Scheduling.Requiring(corev1.NodeSelectorRequirement{Key: nodePoolLabel, Operator: corev1.NodeSelectorOpDoesNotExist})
	scheduling.Tolerations = append([]corev1.Toleration{{Key: "CriticalAddonsOnly", Operator: corev1.TolerationOpExists}}, scheduling.Tolerations...)
	return scheduling
}

func (i install) replicas() int {
	if count, given := i.Values["replicas"].(float64); given {
		return int(count)
	}
	return defaultReplicas
}

func readSpec(raw json.RawMessage) spec {
	var s spec
	specSchema.Fill(raw, &s)
	return s
}

func (s spec) version() version { return version(strings.TrimPrefix(s.KarpenterVersion, "v")) }

// launches tells whether Fitout gives Karpenter a pool to launch nodes for.
func (s spec) launches() bool {
	return s.Create && s.Manage && s.Install != nil && s.Install.CreateNodePool
}

func (s spec) isForWindows() bool { return s.AccessEntryType == "EC2_WINDOWS" }

func (s spec) validate() input.Errors {
	var faults input.Errors
	faults.Merge("", kind.ValidateTags("tags", s.Tags, nil))
	faults.Merge("", kind.ValidateTags("iam_role_tags", s.RoleTags, s.Tags))
	faults.Merge("", kind.ValidateTags("node_iam_role_tags", s.NodeRoleTags, s.Tags))
	faults.Merge("", kit.ValidateStatements("iam_policy_statements", s.PolicyStatements, builtInSids()))
	faults.Merge("", s.checkStatementsFit())
	faults.Merge("", s.checkTrustDocuments())
	faults.Merge("", s.checkTrustFits())
	faults.Merge("", s.checkQueueStatements())

	if v := s.version(); v != "" {
		oldest, newest := table().Releases[0].Version, table().newest().Version
		if _, known := table().find(v); !known && !newest.Before(v) {
			faults.Add("/karpenter_version", "must be a release from %s to %s, or from %s on", oldest, lastV0, firstV1)
		} else if s.EnableV1Permissions != nil && *s.EnableV1Permissions == v.Before(firstV1) {
			faults.Add("/enable_v1_permissions", "contradicts karpenter_version; leave it out")
		}
	}
	if s.Create && s.CreateRole && !s.EnablePodIdentity && !s.EnableIRSA {
		faults.Add("/enable_pod_identity", "the controller role must trust something: turn on this or enable_irsa")
	}
	if s.Create && !s.CreateNodeRole && s.NodeRoleARN == "" && (s.CreateRole || s.CreateAccessEntry || s.CreateInstanceProfile || s.Install != nil) {
		faults.Add("/node_iam_role_arn", "is required when create_node_iam_role is false")
	}
	for field, path := range map[string]string{"iam_role_path": s.RolePath, "iam_policy_path": s.PolicyPath, "node_iam_role_path": s.NodeRolePath, "node_iam_role_arn": s.NodeRoleARN} {
		if kind.HasReservedPath(path) {
			faults.Add("/"+field, "AWS keeps the paths /aws-service-role/ and /aws-reserved/ for its own roles")
		}
	}
	if names := slices.Collect(maps.Values(s.RuleNames)); len(sets.List(sets.New(names...))) < len(names) {
		faults.Add("/rule_names", "gives two rules one name")
	}
	if s.Install != nil {
		faults.Merge("", s.checkInstall())
	}
	return faults
}

func (s spec) checkInstall() input.Errors {
	var faults input.Errors
	faults.Merge("/install/scheduling", s.Install.Scheduling.Validate())
	v := s.version()
	if v != "" && v.Before(oldestInstall) {
		faults.Add("/karpenter_version", "must be %s or later for install", oldestInstall)
	}
	beforeV1 := v != "" && v.Before(firstV1) || s.EnableV1Permissions != nil && !*s.EnableV1Permissions
	if beforeV1 && !strings.HasSuffix(s.Install.AMIAlias, "@latest") {
		faults.Add("/install/ami_alias", "can name a release only from Karpenter %s", firstV1)
	}
	if s.Install.CreateNodePool && strings.HasPrefix(s.Install.AMIAlias, "windows") != s.isForWindows() {
		faults.Add("/install/ami_alias", "must be of Windows if, and only if, access_entry_type is EC2_WINDOWS")
	}
	return faults
}
