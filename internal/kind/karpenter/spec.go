package karpenter

import (
	"encoding/json"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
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

	Install *install      `json:"install"`
	Probe   bool          `json:"probe"`
	Waivers []plan.Waiver `json:"waivers"`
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

// scheduling is the spec's, with the chart's own toleration and node affinity, which the spec's lists would otherwise replace.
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

// valuesSetPlacement tells whether the chart's values, and not scheduling alone, say where the controller runs.
func (i install) valuesSetPlacement() bool {
	return i.Values["affinity"] != nil || i.Values["nodeSelector"] != nil || i.Values["tolerations"] != nil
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

// hasAssociation tells whether the controller gets its role from a Pod Identity association of Fitout's.
func (s spec) hasAssociation() bool { return s.EnablePodIdentity && s.CreateAssociation }

// providesCredentials is false where the controller's role, or its association, comes from elsewhere.
func (s spec) providesCredentials() bool { return s.CreateRole && (s.hasAssociation() || s.EnableIRSA) }

// omitsCNIPolicy tells whether Fitout makes a node role without the VPC CNI's permissions.
func (s spec) omitsCNIPolicy() bool { return s.CreateNodeRole && !s.NodeRoleAttachCNI }

// queueKey is the id of the queue's key. It is empty where there is no queue, or the queue has no key.
func (s spec) queueKey() string {
	if !s.EnableSpotTermination {
		return ""
	}
	return s.QueueKey
}
