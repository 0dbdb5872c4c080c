package karpenterpool

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/pools"
	"github.com/fitout-eks/fitout/internal/kube/karpenter"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

// purposeRole is stored in records.
const purposeRole = "node role"

// build turns a request and its facts into the desired state.
func build(p params, f facts) (plan.DesiredState, error) {
	b := p.newBuilder()
	if b.Report(checkInstallation(p, f)...); b.Blocked() {
		return b.Incomplete()
	}
	if b.Report(checkChoices(p, f)...); b.Blocked() {
		return b.Incomplete()
	}
	d, err := newDesign(b, p, f)
	if err != nil {
		return plan.DesiredState{}, err
	}
	pinChoices(b, p, f)
	if !p.Run.AfterWait() { // The run has made these checks before its first write.
		b.Report(slices.Concat(
			f.skipped, checkNetwork(p, f, d), checkRole(b, p, f), checkKey(p, f), checkDisk(p, f), checkLaunch(p, f, d),
			checkRequirements(p, f, d), checkGPUTaint(p, f, d),
			checkOwnCode(p, f, d), checkMetadata(p, f, d), checkStartupTaints(p, f, d), checkAdoption(p, f, d), checkReplacement(b, p, f, d))...)
	}

	// On record, the role cannot be deleted by the enablement that made it.
	role := b.Want(purposeRole, plan.Permanent, iam.ExistingRole{AWS: p.AWS, ARN: f.role.arn, User: "the nodes of the pool " + p.spec.Pool})
	_, classFields := split(classSections, f.kept)
	_, poolFields := split(poolSections, f.kept)
	class := role
	if !f.sharesClass {
		class = pools.WantClass(b, kuberesource.Object{Manifest: d.class, Closed: closedPaths(classFields)}, lo.FirstOrEmpty(f.controllers).Version, role)
	}
	pool := pools.WantPool(b, kuberesource.Object{Manifest: d.pool, Closed: closedPaths(poolFields)}, class)
	if p.spec.Manage {
		addReopening(b, p, f, pool)
		addProbe(b, p, f, d)
	}
	b.ReportIgnored(specSchema, ignoredFields(p.spec))
	if !p.Run.AfterWait() {
		b.ReportUnusedWaivers()
	}

	desired, err := b.DesiredState()
	desired.KeepRule = keepRule(b, p)
	desired.Outputs = func(map[plan.Key]plan.Fields) any {
		image := lo.FirstOrEmpty(d.Class.Spec.AMISelectorTerms)
		return api.KarpenterPoolOutputs{
			NodePool: p.spec.Pool, NodeClass: f.className, NodeRoleARN: &f.role.arn,
			Image: lo.EmptyableToPtr(cmp.Or(image.Alias, image.ID)), Manifests: lo.EmptyableToPtr(b.Handover.Manifests),
		}
	}
	return desired, err
}

// pinChoices pins what the spec leaves open, and says where it came from.
func pinChoices(b *kit.Builder, p params, f facts) {
	for name, value := range f.pins() {
		b.SetPin(name, value)
	}
	b.SetPin(rolePin, f.role.arn)
	if f.role.profile != "" {
		b.SetPin(profilePin, f.role.profile)
	}
	if f.role.source != "" {
		b.Report(plan.Info("role_chosen", "node_role_arn", "The nodes get the role %s%s. That choice comes from %s.",
			iam.NameInARN(f.role.arn), lo.Ternary(f.role.profile != "", ", by the instance profile "+f.role.profile, ""), f.role.origin()))
	}
	if f.image.name != "" && p.spec.ImageID == "" {
		b.SetPin(imagePin(p, f.family), f.image.name)
		b.Report(plan.Info("image_chosen", "release_version", "The nodes get the image %s. A newer one comes only by a request.", f.image.name))
	}
}

// addProbe adds the probe of a new node, if the pool is new or launches in another way than before. It comes after all else.
func addProbe(b *kit.Builder, p params, f facts, d design) {
	due := p.spec.Probe && !p.Run.InProgress() && launchesDifferently(p, f, d)
	if whyNot := whyNoProbe(f, d); due && whyNot != nil {
		b.Report(*whyNot)
		return
	}
	probe := launch.NewProbe(b)
	probe.NodePool, probe.NodeClass, probe.Timeout = p.spec.Pool, f.className, p.spec.Timeout()
	probe.Network, probe.Taints = slices.Concat(d.subnets.IDs, d.groups.IDs), d.Pool.Spec.Template.Spec.Taints
	launch.WantProbe(b, due, plan.DesiredResource{Resource: probe, Needs: b.Wanted()})
}

// launchesDifferently compares all that decides whether a node comes and works. A pool whose first run stopped has proven nothing.
func launchesDifferently(p params, f facts, d design) bool {
	if f.live.Class == nil || p.LastSpec == nil && p.HoldsAs(keyOf(karpenter.PoolKind, p.spec.Pool), plan.Created) {
		return true
	}
	before, after := f.live.Class, d.Class
	hashed := lo.Without(karpenter.HashedChanges(f.live, d.Pair), "labels", "taints", "expiry", "termination grace period")
	isAdopted := !f.adopts || p.Ahead != nil && p.LastSpec != nil // By an earlier stage.
	otherImage := isAdopted && !reflect.DeepEqual(before.Spec.AMISelectorTerms, after.Spec.AMISelectorTerms)
	otherNetwork := !lo.Every(before.SubnetIDs(), after.SubnetIDs()) || !slices.Equal(before.SecurityGroupIDs(), after.SecurityGroupIDs())
	return len(hashed) > 0 || otherImage || otherNetwork && len(before.Status.Subnets) > 0 || bootsOtherVariants(p, f, d)
}

// whyNoProbe is nil where the probe can have a node launched. It asks for an instance type that none of the pool's nodes has.
func whyNoProbe(f facts, d design) *plan.Finding {
	if karpenter.IsWindows(f.family) {
		return new(launch.NoProbeOnWindows())
	} else if f.catalog == nil {
		return nil
	}
	running := lo.Map(f.state.ClaimsOf(d.Pool.Name), func(claim *karpenter.NodeClaim, _ int) string { return claim.Labels[corev1.LabelInstanceTypeStable] })
	other, usage := *d.Pool, f.state.Usage(d.Pool)
	requirements := &other.Spec.Template.Spec.Requirements
	*requirements = append(slices.Clip(*requirements), karpenter.Requirement{Key: corev1.LabelInstanceTypeStable, Operator: "NotIn", Values: running})
	if d.Pool.Spec.Replicas == nil &&
		slices.ContainsFunc(other.Offerings(d.Class, *f.catalog), func(o karpenter.Offering) bool { return d.Pool.Allows(usage, o.Capacity) }) {
		return nil
	}
	return new(plan.Info("probe_not_run", "probe", "The probe does not run, since the pool could launch no node of another instance type for it."))
}
