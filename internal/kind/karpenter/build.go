package karpenter

import (
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// builder collects the resources, findings and outputs of one request.
type builder struct {
	kit.Builder
	params
	facts facts

	subnets, groups selection
	outputs         api.KarpenterOutputs
	assigned        []assignedOutput
	// instances is for the checks that run later, while resources are observed.
	instances *instanceReader
}

func newBuilder(p params, f facts) *builder {
	return &builder{Builder: p.kitBuilder(), params: p, facts: f, instances: &instanceReader{params: p}}
}

// build turns a request and its facts into the desired state.
func build(p params, f facts) (plan.DesiredState, error) {
	b := newBuilder(p, f)
	if !p.enabled() {
		b.ReportIgnored(specSchema, ignoredWithoutCreate(p))
		return b.guardedState()
	}
	b.Report(checkLocation(p)...)
	if b.Blocked() {
		return b.Incomplete() // There are no facts about resources that are somewhere else.
	}

	b.addPrerequisites()
	switch {
	case !p.installs():
		b.handOverInstall()
	case b.Blocked():
		return b.Incomplete()
	default:
		b.addInstall()
	}
	b.ReportIgnored(specSchema, ignoredFields(p, f))
	b.ReportUnusedWaivers()

	desired, err := b.guardedState()
	desired.Outputs = b.finishOutputs
	return desired, err
}

// addPrerequisites adds all that comes before the install: the checks, and the resources in AWS.
func (b *builder) addPrerequisites() {
	p, f := b.params, b.facts
	b.SetPin(versionPin, string(p.version))
	b.outputs = api.KarpenterOutputs{KarpenterVersion: new(string(p.version)), Namespace: &p.spec.Namespace, ServiceAccount: &p.spec.ServiceAccount}

	b.Report(slices.Concat(f.skipped, checkVersion(p.version, p.kubernetesVersion()), checkCompute(p, f), checkKeys(p, f))...)
	if !b.Run.AfterWait() { // The run has made these checks before its first write.
		b.Report(checkNodes(p, f, b.Waivable)...)
	}
	if p.installs() {
		b.Report(checkInstall(p, f)...)
	} else {
		b.Report(checkUpgrade(p, p.lastVersion())...)
	}
	b.CheckAgentPermission(p.spec.CreateRole && p.spec.hasAssociation())

	b.addNodeAccess()
	b.addInterruptions()
	b.addController()
	b.addNetwork()
}

// isInstallBlocked tells whether build would stop before the install.
func isInstallBlocked(p params, f facts) bool {
	b := newBuilder(p, f)
	b.addPrerequisites()
	return b.Blocked()
}

// guardedState is the desired state, with the rules for deleting what it leaves out.
func (b *builder) guardedState() (plan.DesiredState, error) {
	g := guard{params: b.params, wanted: b.Wanted(), outputs: b.outputs}
	desired, err := b.DesiredState()
	desired.DeletionGuard, desired.KeepRule = deletionGuard(g, b.instances), keepRule(g)
	return desired, err
}

// assignedOutput is an output whose value AWS assigns.
type assignedOutput struct {
	into     **string
	resource plan.Key
	field    string
}

// assignOutput has an output filled in from a field of a resource, once that has been observed.
func (b *builder) assignOutput(into **string, resource plan.Resource, field string) {
	b.assigned = append(b.assigned, assignedOutput{into, resource.Key(), field})
}

func (b *builder) finishOutputs(values map[plan.Key]plan.Fields) any {
	for _, output := range b.assigned {
		*output.into = lo.EmptyableToPtr(values[output.resource][output.field])
	}
	b.outputs.Charts, b.outputs.Manifests = b.Handover.Charts, lo.EmptyableToPtr(b.Handover.Manifests)
	return b.outputs
}
