package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/api"
)

// The resource types have their own cases in the conformance suite. These are for what a kind could get wrong.

// checkFor wants the drift of a request's enablement to be in a state.
func (w *world) checkFor(request api.Request, state api.DriftState) api.Drift {
	w.t.Helper()
	drift := *decode[api.Enablement](w.requester.post("/v1/enablements/"+request.EnablementID+"/check", nil)).Drift
	if drift.State != state {
		w.t.Fatalf("the enablement is not %s: %s", state, asJSON(drift))
	}
	return drift
}

// repairDrift wants a check to find drift, and the repair that it offers to leave none.
func (w *world) repairDrift(request api.Request) api.Request {
	w.t.Helper()
	repair := w.run(w.planOffer(w.checkFor(request, "drifted").Repair))
	w.checkFor(request, "in_sync")
	return repair
}

func repairsADeletedAddon(t *testing.T, w *world, request api.Request) {
	w.checkFor(request, "in_sync")
	must(w.aws.EKS.DeleteAddon(t.Context(), &eks.DeleteAddonInput{ClusterName: w.eks.Name, AddonName: new("adot")}))(t)
	eventually(t, "the add-on is gone", func() bool { return w.inventoryOf("addon adot") == "" })
	equal(t, "the repair", w.writesOf(w.repairDrift(request)), []string{"eks:CreateAddon"})
}

// The pool's spec says none of what its group must come back with.
func repairsAPool(t *testing.T, w *world) {
	p := w.pool("lost", noNodes, func(in *eks.CreateNodegroupInput) {
		in.InstanceTypes, in.CapacityType = []string{"m5.xlarge"}, ekstypes.CapacityTypesSpot
		in.Taints = []ekstypes.Taint{{Key: new("batch"), Effect: ekstypes.TaintEffectNoSchedule}}
	})
	done := p.run(p.plan(p.spec()))
	p.checkFor(done, "in_sync")
	shapeAfter := func(request api.Request) string {
		name := *p.outputs(request).NodeGroup
		equal(t, "the groups", p.groups(), []string{name, name + " template"})
		group := p.group(name)
		return asJSON([]any{group.InstanceTypes, group.CapacityType, group.AmiType, group.NodeRole, group.Labels, group.Taints, group.ScalingConfig.MaxSize, p.template(name)})
	}
	deleteTemplate := func(request api.Request) {
		must(p.aws.EC2.DeleteLaunchTemplate(t.Context(), &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: p.outputs(request).LaunchTemplateID}))(t)
	}
	deleteGroup := func(request api.Request) {
		must(p.aws.EKS.DeleteNodegroup(t.Context(), &eks.DeleteNodegroupInput{ClusterName: p.eks.Name, NodegroupName: p.outputs(request).NodeGroup}))(t)
		eventually(t, "the group is gone", func() bool { return len(p.groups()) == 1 })
	}
	shape := shapeAfter(done)
	deleteTemplate(done)
	done = p.repairDrift(done)
	equal(t, "the group in place of one that lost its template", shapeAfter(done), shape)

	// User data is kept nowhere but in the template, so it outlasts the group, and not the template.
	p.run(p.plan(p.spec(`"user_data": "[settings.kubernetes]\nmax-pods = 20\n"`)))
	done = p.await(p.submit(p.spec()), "succeeded")
	shape = shapeAfter(done)
	deleteGroup(done)
	done = p.repairDrift(done)
	equal(t, "the group in place of a deleted one", shapeAfter(done), shape)
	deleteTemplate(done)
	contains(t, asJSON(p.checkFor(done, "drifted").Findings), "launch_template_missing", "its user data with it")
}

func repairsAnIdentity(t *testing.T, w *world) {
	a := w.tenant(t, "edited")
	a.settle("", 0)
	done := a.run(a.plan(a.spec(`"mode": "irsa"`)))
	role := a.identity(done)
	a.kubectl("annotate -n " + a.namespace + " serviceaccount app --overwrite eks.amazonaws.com/role-arn=edited")
	a.repairDrift(done)
	contains(t, a.get("serviceaccount app -o yaml"), "role-arn: "+role.RoleARN)
}

func repairsADeletedRelease(t *testing.T, w *world, request api.Request) {
	w.checkFor(request, "in_sync")
	w.helm("uninstall karpenter -n kube-system")
	w.repairDrift(request)
	contains(t, w.kubectl("-n kube-system get pods -l app.kubernetes.io/name=karpenter -o yaml"), byPodIdentity)
}
