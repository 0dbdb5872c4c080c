// Package karpenter is the kind that gives Karpenter what it needs in AWS and, if asked, installs it.
package karpenter

import (
	"context"
	"encoding/json"

	"github.com/samber/lo"
	"golang.org/x/sync/singleflight"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

// The purposes are stored in records, and the guard branches on them.
const (
	purposeControllerRole   = "controller role"
	purposeControllerPolicy = "controller policy"
	purposeQueue            = "interruption queue"
	purposeRule             = "interruption rule"
	purposeSpotRole         = "spot service-linked role"
	purposeNodeRole         = "node role"
	purposeInstanceProfile  = "instance profile"
	purposeAccessEntry      = "node access entry"
	purposeRoleMapping      = "aws-auth entry"
	purposeMode             = "authentication mode"
	purposeDiscoveryTag     = "discovery tag"
	purposeNamespace        = "namespace"
	purposeDefinitions      = "CRDs"
	purposeController       = "controller"
	purposeNodeClass        = "node class"
	purposeNodePool         = "node pool"
	purposeValidation       = "validation of the node class"
)

const versionPin = "karpenter"

// Kind implements kind.Kind.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "karpenter", Title: "Karpenter", Spec: specSchema, Outputs: "KarpenterOutputs",
		FreeForm:       []string{"/install/values"},
		VersionOutputs: []string{"karpenter_version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return readSpec(raw).validate() }

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	d := &design{Builder: kit.Builder{Input: in}, spec: readSpec(in.Spec), last: readSpec(in.LastSpec)}
	d.InCluster, d.Waivers = d.spec.InCluster, d.spec.Waivers
	if !d.stays() {
		d.ReportIgnored(specSchema, d.ignoredWithoutCreate())
		desired, err := d.DesiredState()
		desired.DeletionGuard, desired.KeepRule = d.guard, d.keeper
		return desired, err
	}
	if d.Report(d.checkPlace()...); d.Blocked() {
		return d.Incomplete() // Nothing can be read about a resource that is somewhere else.
	}
	kubernetes := version(d.KubernetesVersion())
	d.version = version(d.Pin(versionPin, string(chooseVersion(d.spec, kubernetes, version(d.LastPins[versionPin])))))
	d.Report(checkVersion(d.version, kubernetes)...)
	d.outputs = api.KarpenterOutputs{KarpenterVersion: new(string(d.version)), Namespace: &d.spec.Namespace, ServiceAccount: &d.spec.ServiceAccount}

	if err := d.exemptAdopted(ctx); err != nil {
		return plan.DesiredState{}, err
	}
	if err := d.gatherFacts(ctx); err != nil {
		return plan.DesiredState{}, err
	}
	d.addNodeAccess()
	d.addInterruptions()
	if err := d.addController(ctx); err != nil {
		return plan.DesiredState{}, err
	}
	d.addNetwork()
	if d.installs() {
		if err := d.checkInstall(ctx); err != nil {
			return plan.DesiredState{}, err
		} else if d.Blocked() {
			return d.Incomplete()
		} else if err := d.addInstall(ctx); err != nil {
			return plan.DesiredState{}, err
		}
	} else {
		d.Report(d.checkUpgrade(version(d.LastPins[versionPin]))...)
		d.handOverInstall()
	}
	d.ReportIgnored(specSchema, d.ignoredFields())
	d.ReportUnusedWaivers()

	desired, err := d.DesiredState()
	desired.DeletionGuard, desired.KeepRule, desired.Outputs = d.guard, d.keeper, d.finishOutputs
	return desired, err
}

type design struct {
	kit.Builder
	// last is the spec of the last request that succeeded.
	spec, last spec
	version    version
	facts      facts

	subnets, groups side

	outputs  api.KarpenterOutputs
	assigned []assignedOutput
	// nodeLooks lets deletions that start together share one look at Karpenter's nodes.
	nodeLooks singleflight.Group
}

// stays is false where nothing at all is wanted.
func (d *design) stays() bool { return d.Spec != nil && d.spec.Create }

func (d *design) installs() bool { return d.spec.Install != nil && d.spec.Manage }

// assignedOutput is an output whose value AWS assigns.
type assignedOutput struct {
	into     **string
	resource plan.Key
	value    string
}

func (d *design) output(into **string, resource plan.Resource, value string) {
	d.assigned = append(d.assigned, assignedOutput{into, resource.Key(), value})
}

func (d *design) finishOutputs(values map[plan.Key]plan.Fields) any {
	for _, output := range d.assigned {
		*output.into = lo.EmptyableToPtr(values[output.resource][output.value])
	}
	d.outputs.Charts, d.outputs.Manifests = d.Handover.Charts, lo.EmptyableToPtr(d.Handover.Manifests)
	return d.outputs
}

// The limits on the length of names.
const (
	maxQueueName = 80
	maxRuleName  = 64
)

// iamName is an exact name, or one derived from a prefix. IAM cannot move an entity, so a new path gives a new name.
func (d *design) iamName(name string, isPrefix bool, limit int, purpose, path string) string {
	if !isPrefix {
		return name
	}
	return d.DerivedName(name+"-"+d.AWS.Cluster, limit, "karpenter "+purpose+" "+path)
}
