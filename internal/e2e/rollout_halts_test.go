package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestARolloutHaltsForWhatBecomesOfItsFirstWave(t *testing.T) {
	t.Parallel()
	// Each case is for a rollout of one cluster and then another, and must leave it halted in the first wave.
	for name, c := range map[string]struct {
		happen func(w *world, rollout api.Rollout)
		detail string
	}{
		"it fails during a pause": {detail: "1 has failed", happen: func(w *world, rollout api.Rollout) {
			w.aws.Fault(w.t, sandbox.Fault{Effect: sandbox.Deny, Operation: "CreatePodIdentityAssociation"})
			hold := w.holdFirstWave(rollout, "CreateRole")
			w.requester.actOn(rollout, "pause")
			hold.Remove()
			w.await(requestOn(rollout, "shop-01"), "failed")
			equal(w.t, "the state after a resume", w.requester.actOn(rollout, "resume").State, "halted")
		}},
		"it is superseded part way": {detail: "1 is superseded", happen: func(w *world, rollout api.Rollout) {
			hold := w.holdFirstWave(rollout, "CreateRole")
			w.submit(identityIn("shop", `"tags": {"Newer": "yes"}`))
			// The plan goes stale, and the newer request takes its place.
			must(w.aws.EKS.CreatePodIdentityAssociation(w.t.Context(), &eks.CreatePodIdentityAssociationInput{
				ClusterName: w.eks.Name, Namespace: new("shop"), ServiceAccount: new("app"), RoleArn: new(w.aws.Role(w.t, "theirs", "pods.eks.amazonaws.com")),
			}))(w.t)
			hold.Remove()
		}},
		"it is released during the soak": {detail: "after the soak of wave 1", happen: func(w *world, rollout api.Rollout) {
			w.soakFirstWave(rollout)
			release := `{"cluster": "` + w.cluster.ID + `", "kind": "workload-identity", "name": "app", "action": "release"}`
			w.run(w.await(decode[api.Request](w.requester.post("/v1/requests", release)), "awaiting_approval"))
			w.endSoak(rollout)
		}},
		"it is half changed during the soak": {detail: "after the soak of wave 1", happen: func(w *world, rollout api.Rollout) {
			w.soakFirstWave(rollout)
			w.aws.Fault(w.t, sandbox.Fault{Effect: sandbox.Deny, Operation: "AttachRolePolicy"})
			w.await(w.approve(w.plan(identityIn("shop", `"preset": "s3", "s3": {"buckets": ["uploads"], "access": "read"}`))), "failed")
			w.endSoak(rollout)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := identityWorld(t, nil).addClusters(2)[0]
			rollout := w.requester.rollOut(identityRollout(identityIn("shop"), `"create": true, "soak": "1h", "waves": [{"size": 1}]`))
			c.happen(w, rollout)

			rollout = w.requester.awaitRollout(rollout, "halted")
			contains(t, text(rollout.StateDetail), c.detail)
			equal(t, "the wave", rollout.Wave, 1)
			equal(t, "the writes of the second wave", w.writesOf(requestOn(rollout, "shop-02")), nil)
		})
	}
}

// holdFirstWave approves a rollout, and keeps its first run inside a call.
func (w *world) holdFirstWave(rollout api.Rollout, operation string) *sandbox.ActiveFault {
	hold := w.aws.Fault(w.t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: operation, Times: 1})
	w.approver.approveRollout(rollout)
	w.awaitHit(hold)
	return hold
}

func (w *world) soakFirstWave(rollout api.Rollout) {
	w.approver.approveRollout(rollout)
	w.requester.untilRollout(&rollout, "soaks", func() bool { return rollout.SoakEndsAt != nil })
}

func (w *world) endSoak(rollout api.Rollout) {
	w.server.sql(w.t, "UPDATE rollouts SET soak_ends_at = now() WHERE id = '"+rollout.ID+"'")
}
