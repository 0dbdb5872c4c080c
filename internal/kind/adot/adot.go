// Package adot is the kind that installs the operator of AWS Distro for OpenTelemetry, and collectors.
package adot

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The purposes are stored in records, and the guard and the keeper branch on them.
const (
	purposeCertManager          = "cert-manager"
	purposeCertManagerNamespace = "namespace of cert-manager"
	purposeNamespace            = "namespace"
	purposeAddonRights          = "rights of EKS's add-on manager"
	purposeOperator             = "operator"
	// It follows the signal, as in "logs collector".
	purposeCollector = " collector"
)

// Kind implements kind.Kind.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "adot", Title: "ADOT", Spec: specSchema, Outputs: "ADOTOutputs",
		FreeForm:       []string{"/addon_config/configuration_values", "/cert_manager/values", "/helm_config/values"},
		VersionOutputs: []string{"addon_version", "chart_version"},
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return readSpec(raw).validate() }

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	d := &design{Builder: kit.Builder{Input: in}, spec: readSpec(in.Spec)}
	d.InCluster = d.spec.InCluster
	if in.Spec == nil {
		d.KeepPin(preservePin)
		return d.finish()
	}
	d.outputs.Namespace = new(d.spec.namespace())
	if err := d.RunInOrder(ctx, d.readCompute, d.checkPodSecurity, d.addCertManager, d.addOperator); err != nil {
		return plan.DesiredState{}, err
	} else if d.Blocked() {
		return d.Incomplete()
	}
	d.CheckAgentPermission(d.spec.Collectors.any() && !d.spec.Collectors.byIRSA())
	d.addCollectors()
	d.ReportIgnored(specSchema, d.ignoredFields())
	return d.finish()
}

func (d *design) finish() (plan.DesiredState, error) {
	desired, err := d.DesiredState()
	desired.DeletionGuard, desired.KeepRule = d.guard, d.keeper
	if d.Spec != nil {
		desired.Outputs = d.finishOutputs
	}
	return desired, err
}

type design struct {
	kit.Builder
	spec    spec
	compute kit.Compute
	outputs api.ADOTOutputs

	// hasCertManager is also true of one that is yet to be installed.
	hasCertManager bool
	// operatorVersion is empty where it is not known.
	operatorVersion kit.Version
	// Each of these is empty where it has no step.
	certManager, namespace, operator plan.Key
}

// readCompute also finds out early whether Fitout can get into the cluster.
func (d *design) readCompute(ctx context.Context) (err error) {
	if d.compute, err = kit.ReadCompute(ctx, d.Input); err != nil || !d.InCluster.Manage {
		return err
	}
	nodes, err := kit.ReadNodes(ctx, d.Input)
	switch {
	case err != nil || d.compute.AutoMode || d.compute.FargateProfileOf(d.spec.namespace(), operatorLabels) != "":
	case len(nodes) == 0 && len(d.compute.FargateProfiles) == 0:
		d.Report(plan.Blocker("cannot_schedule", d.AWS.Cluster, "The cluster has no Linux node and no Fargate profile, so no pod could run.").
			WithRemedy("Add a node group, then replan."))
	case !slices.ContainsFunc(nodes, d.spec.Scheduling.Admits):
		d.Report(plan.Warning("no_fitting_node", "scheduling", "None of the cluster's %d nodes would take the pods. Unless an autoscaler adds one, the run fails after %s.", len(nodes), d.InCluster.ReadyTimeout).
			WithRemedy("Give scheduling the tolerations for the nodes' taints, and a node_selector that they match."))
	}
	return err
}

func (d *design) finishOutputs(values map[plan.Key]plan.Fields) any {
	d.outputs.AddonARN = lo.EmptyableToPtr(values[d.operator][eks.ARN])
	d.outputs.Charts, d.outputs.Manifests = d.Handover.Charts, lo.EmptyableToPtr(d.Handover.Manifests)
	return d.outputs
}
