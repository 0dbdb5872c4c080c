package adot

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const specSchema input.Schema = "ADOTSpec"

// addonNamespace is the only one that the add-on can run in.
const addonNamespace = "opentelemetry-operator-system"

// spec is ADOTSpec of api/openapi.yaml, with its defaults filled in.
type spec struct {
	EnableAddon       *bool          `json:"enable_amazon_eks_adot"`
	Addon             addonConfig    `json:"addon_config"`
	EnableChart       bool           `json:"enable_opentelemetry_operator"`
	Chart             chartConfig    `json:"helm_config"`
	EnableCertManager bool           `json:"enable_cert_manager"`
	CertManager       chartConfig    `json:"cert_manager"`
	Collectors        collectorsSpec `json:"collectors"`
	Scheduling        kit.Scheduling `json:"scheduling"`
	Tags              tagset.Tags    `json:"tags"`
	kit.InCluster
}

type addonConfig struct {
	Version          string      `json:"addon_version"`
	MostRecent       *bool       `json:"most_recent"`
	ResolveConflicts string      `json:"resolve_conflicts"`
	RoleARN          string      `json:"service_account_role_arn"`
	Preserve         bool        `json:"preserve"`
	Values           helm.Values `json:"configuration_values"`
	CreateRBAC       *bool       `json:"create_rbac"`
	Tags             tagset.Tags `json:"tags"`
}

type chartConfig struct {
	Version   string      `json:"version"`
	Namespace string      `json:"namespace"`
	Values    helm.Values `json:"values"`
}

type collectorsSpec struct {
	Metrics  *metricsSpec `json:"metrics"`
	Traces   *tracesSpec  `json:"traces"`
	Logs     *logsSpec    `json:"logs"`
	Identity string       `json:"identity"`
	Version  string       `json:"version"`
}

type metricsSpec struct {
	WorkspaceARN   string                       `json:"amp_workspace_arn"`
	CloudWatch     *bool                        `json:"cloudwatch"`
	ScrapeInterval string                       `json:"scrape_interval"`
	Resources      *corev1.ResourceRequirements `json:"resources"`
}

type tracesSpec struct {
	Replicas  int                          `json:"replicas"`
	Resources *corev1.ResourceRequirements `json:"resources"`
}

type logsSpec struct {
	LogGroup      string                       `json:"log_group_name"`
	RetentionDays int                          `json:"retention_days"`
	Resources     *corev1.ResourceRequirements `json:"resources"`
}

func parseSpec(raw json.RawMessage) spec {
	var s spec
	specSchema.Fill(raw, &s)
	return s
}

func (s spec) usesAddon() bool        { return lo.FromPtrOr(s.EnableAddon, !s.EnableChart) }
func (s spec) installsOperator() bool { return s.usesAddon() || s.EnableChart }
func (s spec) namespace() string      { return s.Chart.Namespace }

func (c collectorsSpec) any() bool    { return c.Metrics != nil || c.Traces != nil || c.Logs != nil }
func (c collectorsSpec) byIRSA() bool { return c.Identity == "irsa" }

func (m metricsSpec) toCloudWatch() bool { return lo.FromPtrOr(m.CloudWatch, m.WorkspaceARN == "") }

var retentionDays = []int{1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653}

func (s spec) validate() input.Errors {
	var errs input.Errors
	errs.Merge("", kind.ValidateTags("tags", s.Tags, nil))
	errs.Merge("/addon_config", kind.ValidateTags("tags", s.Addon.Tags, s.Tags))
	errs.Merge("/scheduling", s.Scheduling.Validate())
	errs.Merge("/collectors", s.Collectors.validate())
	switch {
	case s.usesAddon() && s.EnableChart:
		errs.Add("/enable_opentelemetry_operator", "cannot be on together with enable_amazon_eks_adot: both would own the operator's CRDs")
	case !s.installsOperator() && !s.Collectors.any():
		errs.Add("/enable_amazon_eks_adot", "with no operator and no collector there is nothing to enable; to remove it all, use the action remove")
	}
	if !s.EnableChart && (s.Chart.Version != "" || len(s.Chart.Values) > 0 || s.usesAddon() && s.namespace() != addonNamespace) {
		errs.Add("/helm_config", "is of use only with enable_opentelemetry_operator")
	}
	if !s.usesAddon() && !reflect.DeepEqual(s.Addon, parseSpec(nil).Addon) {
		errs.Add("/addon_config", "is of use only with enable_amazon_eks_adot")
	}
	if s.Addon.Version != "" && s.Addon.MostRecent != nil && *s.Addon.MostRecent {
		errs.Add("/addon_config/most_recent", "contradicts addon_version; leave one out")
	}
	return errs
}

func (c collectorsSpec) validate() input.Errors {
	var errs input.Errors
	if c.Metrics != nil {
		errs.Merge("/metrics", validateResources(c.Metrics.Resources))
		if c.Metrics.WorkspaceARN == "" && !c.Metrics.toCloudWatch() {
			errs.Add("/metrics/amp_workspace_arn", "is required when cloudwatch is false")
		}
	}
	if c.Traces != nil {
		errs.Merge("/traces", validateResources(c.Traces.Resources))
	}
	if c.Logs != nil {
		errs.Merge("/logs", validateResources(c.Logs.Resources))
		if c.Logs.RetentionDays != 0 && !slices.Contains(retentionDays, c.Logs.RetentionDays) {
			errs.Add("/logs/retention_days", "must be one of %s", strings.Trim(fmt.Sprint(retentionDays), "[]"))
		}
		if strings.HasPrefix(c.Logs.LogGroup, "aws/") {
			errs.Add("/logs/log_group_name", "CloudWatch reserves names that start with aws/")
		}
	}
	return errs
}

func validateResources(resources *corev1.ResourceRequirements) (errs input.Errors) {
	if resources == nil {
		return nil
	}
	for name, request := range resources.Requests {
		if limit, limited := resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			errs.Add(input.Pointer("resources", "requests", string(name)), "is more than its limit")
		}
	}
	return errs
}
