package nodepool

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const specSchema input.Schema = "NodePoolSpec"

// spec is NodePoolSpec of api/openapi.yaml, with its deproblems filled in.
type spec struct {
	NodeGroup      string                 `json:"node_group"`
	InstanceTypes  []string               `json:"instance_types"`
	CapacityType   ekstypes.CapacityTypes `json:"capacity_type"`
	Family         family                 `json:"ami_family"`
	AMIType        ekstypes.AMITypes      `json:"ami_type"`
	AMIRelease     string                 `json:"release_version"`
	ImageID        *string                `json:"image_id"`
	Version        string                 `json:"kubernetes_version"`
	Disk           disk                   `json:"disk"`
	UserData       *string                `json:"user_data"`
	SecurityGroups []string               `json:"security_group_ids"`
	Subnets        []string               `json:"subnet_ids"`
	HopLimit       int32                  `json:"imds_hop_limit"`
	KeepTemplate   bool                   `json:"keep_launch_template"`

	Labels       map[string]string `json:"labels"`
	RemoveLabels []string          `json:"remove_labels"`
	Taints       []taint           `json:"taints"`
	RemoveTaints []string          `json:"remove_taints"`
	Tags         tagset.Tags       `json:"tags"`
	MinSize      *int32            `json:"min_size"`
	MaxSize      *int32            `json:"max_size"`
	DesiredSize  *int32            `json:"desired_size"`

	RoleARN      string   `json:"node_role_arn"`
	CreateRole   bool     `json:"create_node_role"`
	RolePolicies []string `json:"node_role_policies"`

	Strategy     strategy      `json:"strategy"`
	BatchSize    int           `json:"batch_size"`
	Soak         duration      `json:"soak"`
	DrainTimeout duration      `json:"drain_timeout"`
	ReadyTimeout duration      `json:"ready_timeout"`
	Alarms       []string      `json:"alarms"`
	Force        bool          `json:"force_evictions"`
	Probe        bool          `json:"probe"`
	Waivers      []plan.Waiver `json:"waivers"`
	Manage       bool          `json:"manage_kubernetes"`
}

type disk struct {
	SizeGiB    *int32  `json:"size_gib"`
	IOPS       *int32  `json:"iops"`
	Throughput *int32  `json:"throughput"`
	KeyARN     *string `json:"kms_key_arn"`
}

type taint struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
}

func (t taint) name() string { return t.Key + ":" + t.Effect }

type duration string

func (d duration) value() time.Duration {
	parsed, _ := time.ParseDuration(string(d)) // The schema has validated it.
	return parsed
}

// parseSpec decodes a spec that has been validated. The fields of a later layer replace those of an earlier one.
func parseSpec(layers ...json.RawMessage) spec {
	fields := map[string]json.RawMessage{}
	for _, layer := range layers {
		_ = json.Unmarshal(layer, &fields) // One that is no object adds nothing.
	}
	text, _ := json.Marshal(fields) // They were decoded from JSON.
	var s spec
	specSchema.Fill(text, &s)
	return s
}

// specOf is a request's spec. That of a removal is the last one, with the fields that the removal came with.
func specOf(in kind.Input) spec {
	if in.Spec == nil {
		return parseSpec(in.LastSpec, in.RemovalSpec)
	}
	return parseSpec(in.Spec)
}

func (s spec) taints() map[string]string {
	taints := map[string]string{}
	for _, taint := range s.Taints {
		taints[taint.name()] = taint.Value
	}
	return taints
}

const (
	maxUserData = 16 << 10
	maxLabelKey = 63
	maxSoak     = input.Day
)

func (s spec) validate() input.Errors {
	problems := kind.ValidateTags("tags", s.Tags, nil)
	for _, key := range slices.Sorted(maps.Keys(s.Labels)) {
		if problem := labelProblem(key, s.Labels[key]); problem != "" {
			problems.Add(input.Pointer("labels", key), "%s", problem)
		} else if isReserved(key) {
			problems.Add(input.Pointer("labels", key), "EKS keeps keys under kubernetes.io/, k8s.io/ and eks.amazonaws.com/ for itself")
		} else if slices.Contains(s.RemoveLabels, key) {
			problems.Add(input.Pointer("labels", key), "is also in remove_labels")
		}
	}
	for i, given := range s.Taints {
		at := input.Pointer("taints", strconv.Itoa(i))
		if problem := labelProblem(given.Key, given.Value); problem != "" {
			problems.Add(at, "%s", problem)
		} else if slices.ContainsFunc(s.Taints[:i], func(earlier taint) bool { return earlier.name() == given.name() }) {
			problems.Add(at, "an earlier taint has this key and effect")
		} else if slices.Contains(s.RemoveTaints, given.Key) {
			problems.Add(at, "is also in remove_taints")
		}
	}
	s.validateImage(&problems)
	if s.KeepTemplate && (s.ImageID != nil || s.UserData != nil || s.Disk != disk{} || len(s.SecurityGroups) > 0 || s.HopLimit != 1) {
		problems.Add("/keep_launch_template",
			"cannot go with image_id, user_data, disk, security_group_ids or imds_hop_limit, which are settings of the template")
	}
	if s.MinSize != nil && s.MaxSize != nil && *s.MinSize > *s.MaxSize {
		problems.Add("/min_size", "must not be above max_size")
	}
	if size := s.DesiredSize; size != nil && (s.MinSize != nil && *size < *s.MinSize || s.MaxSize != nil && *size > *s.MaxSize) {
		problems.Add("/desired_size", "must be between min_size and max_size")
	}
	if s.RoleARN != "" && (s.CreateRole || len(s.RolePolicies) > 0) {
		problems.Add("/node_role_arn", "cannot go with create_node_role or node_role_policies, which are for a role that Fitout makes")
	}
	if s.Soak.value() > maxSoak {
		problems.Add("/soak", "may be 24h at most, since no other request runs on the cluster meanwhile")
	}
	return problems
}

func (s spec) validateImage(problems *input.Errors) {
	if s.Family != "" && s.AMIType != "" {
		problems.Add("/ami_type", "give either ami_type or ami_family")
	}
	if known := eksAMITypes(); s.AMIType != "" && !slices.Contains(known, string(s.AMIType)) {
		problems.Add("/ami_type", "must be one of %s", strings.Join(known, ", "))
	}
	if s.ImageID != nil && *s.ImageID != "" && s.namesEKSAMI() {
		problems.Add("/image_id", "a custom image takes no ami_family, ami_type, release_version or kubernetes_version")
	}
	if s.UserData != nil && len(*s.UserData) > maxUserData {
		problems.Add("/user_data", "has %d bytes, and EC2 takes %d", len(*s.UserData), maxUserData)
	}
}

func (s spec) namesEKSAMI() bool {
	return s.Family != "" || s.AMIType != "" || s.AMIRelease != "" || s.Version != ""
}

func labelProblem(key, value string) string {
	if len(key) > maxLabelKey {
		return "EKS takes keys of up to 63 characters"
	}
	return strings.Join(slices.Concat(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)), "; ")
}

// isReserved tells whether EKS refuses a label. It takes those under node.kubernetes.io and kubelet.kubernetes.io, which a kubelet may set.
func isReserved(label string) bool {
	domain, _, prefixed := strings.Cut(label, "/")
	under := func(parent string) bool { return domain == parent || strings.HasSuffix(domain, "."+parent) }
	isPlatforms := under("kubernetes.io") || under("k8s.io") || under("eks.amazonaws.com")
	return prefixed && isPlatforms && !under("node.kubernetes.io") && !under("kubelet.kubernetes.io")
}
