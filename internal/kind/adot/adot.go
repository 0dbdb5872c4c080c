// Package adot is the kind that installs the operator of AWS Distro for OpenTelemetry, and collectors.
//
// Start at Kind.Build. The facts files have every read, and all else is a pure function of the request and those facts.
// A function named check… returns findings, and one named want… adds resources to the builder.
package adot

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The purposes of the resources. They are stored: never change them.
const (
	purposeCertManager          = "cert-manager"
	purposeCertManagerNamespace = "namespace of cert-manager"
	purposeNamespace            = "namespace"
	purposeAddonRBAC            = "rights of EKS's add-on manager"
	purposeOperator             = "operator"
	purposeExistingOperator     = "existing operator"
	// purposeCollector follows the signal, as in "logs collector".
	purposeCollector = " collector"
)

// Kind implements kind.Kind, kind.Assessor and kind.Upgrader.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "adot", Title: "ADOT", Spec: specSchema, Outputs: "ADOTOutputs", Assesses: "ADOT",
		FreeForm:       []string{"/addon_config/configuration_values", "/cert_manager/values", "/helm_config/values"},
		VersionOutputs: []string{"addon_version", "chart_version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return parseSpec(raw).validate() }

// Assess implements kind.Assessor.
func (Kind) Assess(ctx context.Context, a *kind.Assessment) {
	assess(a, gatherAssessmentFacts(ctx, a.Input))
}

// PlanUpgrade implements kind.Upgrader.
func (Kind) PlanUpgrade(ctx context.Context, u *kind.Upgrade) {
	planUpgrade(u, gatherUpgradeFacts(ctx, u))
}

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	if in.Spec == nil {
		return buildRemoval(in)
	}
	spec := parseSpec(in.Spec)
	facts, err := gatherFacts(ctx, in, spec)
	if err != nil {
		return plan.DesiredState{}, err
	}
	return build(in, spec, facts)
}

// request is what every decision starts from.
type request struct {
	in    kind.Input
	spec  spec
	facts facts
}

// preflight has the checks that come before any resource, each with the read that it needs.
// Each relies on those before it, so gatherFacts and build both stop at the first that finds a blocker.
var preflight = []struct {
	read  func(context.Context, *request) error
	check func(request) []plan.Finding
}{
	{readNodes, checkNodes},
	{readNamespace, checkPodSecurity},
	{readCertManager, checkCertManager},
	{readOperator, checkOperator},
	{readAddon, checkOtherOperator},
	{readOperatorVersions, checkOperatorSettings},
}

// build says what the enablement should consist of: cert-manager, the operator, and the collectors.
func build(in kind.Input, spec spec, facts facts) (plan.DesiredState, error) {
	b := &kit.Builder{Input: in, InCluster: spec.InCluster}
	r := request{in: in, spec: spec, facts: facts}
	for _, step := range preflight {
		b.Report(step.check(r)...)
		if b.Blocked() {
			return b.Incomplete()
		}
	}

	certManager := wantCertManager(b, r)
	operator, err := wantOperator(b, r, certManager)
	if err != nil {
		return plan.DesiredState{}, err
	}
	collectors := wantCollectors(b, r, operator)
	b.ReportIgnored(specSchema, ignoredFields(spec, certManager.present))

	desired, err := b.DesiredState()
	rules := removalRules{b: b, waitsForOperator: operator.key != "", wantsOperator: b.Wants(operatorKey(spec)), usesCertManager: certManager.present}
	desired.DeletionGuard, desired.KeepRule = deletionGuard(rules), keepRule(rules)
	desired.Outputs = func(values map[plan.Key]plan.Fields) any {
		outputs := api.ADOTOutputs{
			Namespace: new(spec.namespace()), CertManagerVersion: certManager.version, Collectors: collectors,
			AddonVersion: operator.addonVersion, AddonARN: lo.EmptyableToPtr(values[operator.key][eks.ARN]), ChartVersion: operator.chartVersion,
			Charts: b.Handover.Charts, Manifests: lo.EmptyableToPtr(b.Handover.Manifests),
		}
		if collector, found := collectors[traces]; found {
			service := fmt.Sprintf("http://%s-collector.%s.svc", collector.Name, spec.namespace())
			outputs.OTLPEndpoint, outputs.OTLPHTTPEndpoint = new(service+":4317"), new(service+":4318")
		}
		return outputs
	}
	return desired, err
}

// buildRemoval wants nothing, so all that is on record is deleted, as far as the removal rules allow.
func buildRemoval(in kind.Input) (plan.DesiredState, error) {
	b := &kit.Builder{Input: in}
	b.KeepPin(preservePin)
	desired, err := b.DesiredState()
	rules := removalRules{b: b}
	desired.DeletionGuard, desired.KeepRule = deletionGuard(rules), keepRule(rules)
	return desired, err
}
