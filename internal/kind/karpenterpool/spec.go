package karpenterpool

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const specSchema input.Schema = "KarpenterPoolSpec"

// spec is KarpenterPoolSpec of api/openapi.yaml, with its defaults filled in.
type spec struct {
	Pool          string            `json:"pool"`
	Labels        map[string]string `json:"labels"`
	Taints        []corev1.Taint    `json:"taints"`
	StartupTaints []corev1.Taint    `json:"startup_taints"`

	CapacityTypes []string      `json:"capacity_types"`
	Architectures []string      `json:"architectures"`
	GPU           bool          `json:"gpu"`
	Categories    []string      `json:"instance_categories"`
	Families      []string      `json:"instance_families"`
	InstanceTypes []string      `json:"instance_types"`
	Requirements  []requirement `json:"requirements"`

	CPULimit       int64  `json:"cpu_limit"`
	MemoryLimitGiB *int64 `json:"memory_limit_gib"`
	GPULimit       *int64 `json:"gpu_limit"`
	Weight         int32  `json:"weight"`

	Budgets                karpenter.Budgets `json:"disruption_budgets"`
	ConsolidationPolicy    string            `json:"consolidation_policy"`
	ConsolidateAfter       string            `json:"consolidate_after"`
	ExpireAfter            string            `json:"expire_after"`
	TerminationGracePeriod string            `json:"termination_grace_period"`

	Family   string      `json:"ami_family"`
	Release  string      `json:"release_version"`
	ImageID  string      `json:"image_id"`
	Disk     launch.Disk `json:"disk"`
	UserData string      `json:"user_data"`
	MaxPods  int64       `json:"max_pods"`
	HopLimit int64       `json:"imds_hop_limit"`
	Tags     tagset.Tags `json:"tags"`

	RoleARN         string   `json:"node_role_arn"`
	InstanceProfile string   `json:"instance_profile"`
	Subnets         []string `json:"subnet_ids"`
	SecurityGroups  []string `json:"security_group_ids"`

	Probe          bool          `json:"probe"`
	DrainTimeout   string        `json:"drain_timeout"`
	Soak           string        `json:"soak"`
	ForceEvictions bool          `json:"force_evictions"`
	Waivers        []plan.Waiver `json:"waivers"`
	kit.InCluster

	// given are the fields that it names, even at their defaults.
	given []string
}

type requirement struct {
	Key       string   `json:"key"`
	Operator  string   `json:"operator"`
	Values    []string `json:"values,omitempty"`
	MinValues int      `json:"min_values,omitempty"`
}

// parseSpec decodes a spec that has been validated. The fields of a later layer replace those of an earlier one.
func parseSpec(layers ...json.RawMessage) spec {
	fields := map[string]json.RawMessage{}
	for _, layer := range layers {
		_ = json.Unmarshal(layer, &fields) // One that is no object adds nothing.
	}
	text, _ := json.Marshal(fields) // They were decoded from JSON.
	s := spec{given: slices.Sorted(maps.Keys(fields))}
	specSchema.Fill(text, &s)
	return s
}

func (s spec) gives(fields ...string) bool { return lo.Some(s.given, fields) }

func duration(text string) time.Duration {
	parsed, _ := time.ParseDuration(text) // The schema has validated it.
	return parsed
}

const (
	categoryLabel = karpenter.InstanceLabel + "category"
	familyLabel   = karpenter.InstanceLabel + "family"
	gpuResource   = "nvidia.com/gpu"
)

// requirements are the spec's, and the defaults for what those leave open.
func (s spec) requirements(family string) karpenter.Requirements {
	var given karpenter.Requirements
	add := func(key string, values []string) {
		if len(values) > 0 {
			given = append(given, karpenter.In(key, values...))
		}
	}
	add(corev1.LabelArchStable, s.Architectures)
	add(karpenter.CapacityTypeLabel, s.CapacityTypes)
	add(categoryLabel, s.Categories)
	add(familyLabel, s.Families)
	add(corev1.LabelInstanceTypeStable, s.InstanceTypes)
	add(karpenter.InstanceLabel+"gpu-manufacturer", lo.Ternary(s.GPU, []string{"nvidia"}, nil))
	for _, r := range s.Requirements {
		given = append(given, karpenter.Requirement(r))
	}

	// A requirement that only rules something out leaves the default in place.
	chooses := func(prefixes ...string) bool {
		return slices.ContainsFunc(given, func(r karpenter.Requirement) bool {
			return r.Operator != "NotIn" && r.Operator != "DoesNotExist" &&
				slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(r.Label(), prefix) })
		})
	}
	var defaults karpenter.Requirements
	if len(given.On(corev1.LabelOSStable)) == 0 {
		defaults = append(defaults, pools.System(family))
	}
	namesTypes := chooses(familyLabel, corev1.LabelInstanceTypeStable)
	if len(given.On(corev1.LabelArchStable)) == 0 && !namesTypes && s.ImageID == "" {
		defaults = append(defaults, karpenter.In(corev1.LabelArchStable, "amd64"))
	}
	if len(given.On(karpenter.CapacityTypeLabel)) == 0 {
		defaults = append(defaults, karpenter.In(karpenter.CapacityTypeLabel, "on-demand"))
	}
	if !namesTypes && !chooses(categoryLabel, karpenter.InstanceLabel+"gpu-", karpenter.InstanceLabel+"accelerator-") {
		defaults = append(defaults, karpenter.In(categoryLabel, "c", "m", "r"), pools.RecentGenerations)
	}
	return append(defaults, given...)
}

// params is all that is known of a request before anything is read.
type params struct {
	kind.Input
	// spec is, for a removal, the last one with the fields that the removal came with. last is that of the last request that succeeded.
	spec, last spec
	now        time.Time
}

func newParams(in kind.Input) params {
	p := params{Input: in, spec: parseSpec(in.Spec), last: parseSpec(in.LastSpec), now: time.Now()}
	if in.Spec == nil {
		p.spec = parseSpec(in.LastSpec, in.RemovalSpec)
	}
	return p
}

func (p params) changesSpec() bool { return !reflect.DeepEqual(p.spec, p.last) }

// newBuilder returns an empty builder with the spec's settings.
func (p params) newBuilder() *kit.Builder {
	return &kit.Builder{Input: p.Input, InCluster: p.spec.InCluster, Waivers: p.spec.Waivers}
}

// recorded names the enablement's own object of a kind, if it has one.
func (p params) recorded(kind schema.GroupVersionKind) string {
	for _, record := range p.Records {
		if name, found := strings.CutPrefix(string(record.Key), string(keyOf(kind, ""))); found {
			return name
		}
	}
	return ""
}

func keyOf(kind schema.GroupVersionKind, name string) plan.Key {
	return plan.NewKey(kuberesource.ObjectType, kind.GroupKind().String()+"/"+name)
}
