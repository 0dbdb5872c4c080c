package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// slowPods gives a gap the time to show.
func (p pool) slowPods() {
	p.aws.Fault(p.t, sandbox.Fault{Effect: sandbox.PodDelay, NodeGroup: p.name + "-", Delay: 300 * time.Millisecond})
}

// It follows the walk-through of docs/how-to/patch-nodes.md.
func TestALegacyGroupIsRefreshedWithNoGap(t *testing.T) {
	t.Parallel()
	p := newWorldWith(t, setting{noNodes: true}).pool("legacy", func(in *eks.CreateNodegroupInput) {
		in.Tags, in.InstanceTypes = map[string]string{"CostCentre": "42"}, []string{"m5.large", "m5a.large"}
		in.Taints = []ekstypes.Taint{{Key: new("shy"), Value: new("yes"), Effect: ekstypes.TaintEffectPreferNoSchedule}}
	})
	must(p.aws.IAM.AttachRolePolicy(t.Context(),
		&iam.AttachRolePolicyInput{RoleName: new("managed-node-role"), PolicyArn: new(p.aws.Policy(t, "uploads", "s3:PutObject"))}))(t)
	must(p.scaling().CreateOrUpdateTags(t.Context(), &autoscaling.CreateOrUpdateTagsInput{Tags: []scalingtypes.Tag{
		{ResourceId: p.scalingName("legacy"), ResourceType: new("auto-scaling-group"), Key: new("Backup"), Value: new("no"), PropagateAtLaunch: new(true)},
	}}))(t)
	p.deploy(
		app{name: "web", replicas: 5, budget: "minAvailable: 4"},
		app{name: "pair", replicas: 2},
		app{name: "uploads", replicas: 1, budget: "minAvailable: 1", container: "env: [{name: UPLOADS_BUCKET, value: orders-uploads}]"},
		app{name: "autoscaler", replicas: 1, image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.34.0"},
		app{name: "cache", replicas: 1, kind: "StatefulSet", pod: "volumes: [{name: scratch, emptyDir: {}}]"},
	)
	p.demandReady(map[string]int{"web": 4, "pair": 1, "uploads": 1, "autoscaler": 1})
	p.slowPods()
	spec := p.spec(`"soak": "1s"`)

	blocked := p.await(p.submit(spec), "blocked")
	contains(t, p.finding(blocked, "blocker", "loses_region"), "Deployment/legacy/autoscaler", "us-west-2")
	remedies := p.finding(blocked, "blocker", "loses_credentials")
	contains(t, remedies, `"preset":"cluster-autoscaler"`, `"statements":[{"actions":["s3:PutObject"],"resources":["*"]}]`)
	contains(t, p.finding(blocked, "blocker", "grants_uncovered"), "managed-node-role", "s3:PutObject on *")
	for line := range strings.Lines(remedies) {
		if json.Valid([]byte(line)) {
			p.run(p.await(decode[api.Request](p.requester.post("/v1/requests", line)), "awaiting_approval"))
		}
	}
	p.awaitBudgets()

	planned := p.await(p.act(blocked, "replan"), "awaiting_approval")
	contains(t, p.finding(planned, "info", "change_replace"), "no launch template", "moves 10 pods off 3 nodes", "3 more nodes")
	contains(t, p.finding(planned, "warning", "taken_over"), "destroy = false")
	contains(t, p.finding(planned, "warning", "application_grants"), "s3:PutObject")
	contains(t, p.finding(planned, "warning", "credentials_unknown"), "Deployment/legacy/web")
	contains(t, p.finding(planned, "warning", "local_data_lost"), "scratch")
	equal(t, "what has a gap", strings.Fields(p.finding(planned, "warning", "moves_with_gap"))[0], "StatefulSet/legacy/cache")
	asFound := p.kubectl("get deployment -n legacy uploads --show-managed-fields -o jsonpath={.spec}{.metadata.annotations}{.metadata.managedFields[*].manager}")

	done := p.run(planned)
	name := *p.outputs(done).NodeGroup
	equal(t, "the groups", p.groups(), []string{name, name + " template"})
	equal(t, "the nodes", p.nodes(), map[string]int{name: 3})
	equal(t, "the ready pods", len(p.readyPods()), 10)
	equal(t, "the progress", p.step(done, "move of the pods").Drain.PodsMoved, 10)
	equal(t, "the single Deployment", slices.Sorted(strings.FieldsSeq(p.kubectl("get deployment -n legacy uploads --show-managed-fields -o jsonpath={.spec}{.metadata.annotations}{.metadata.managedFields[*].manager}"))),
		slices.Sorted(strings.FieldsSeq(asFound)))
	lacks(t, strings.Join(p.writesOf(done), " "), "delete pods")
	contains(t, asJSON(p.template(name)), `"HttpTokens":"required"`, `"HttpPutResponseHopLimit":1`, `"Encrypted":true`, `"VolumeSize":50,"VolumeType":"gp3"`)
	contains(t, asJSON(p.group(name)), `"CostCentre":"42"`, `["m5.large","m5a.large"]`, `"MaxSize":6`, "BOTTLEROCKET_x86_64")
	contains(t, p.scalingTags(name), "Backup=no", "node-template/label/pool=legacy", "node-template/taint/shy=yes:PreferNoSchedule",
		"cluster-autoscaler/enabled=true")
	p.requester.post("/v1/requests/"+done.ID+"/abort", nil).refused(409, "conflict")

	p.settled(spec)
	must(p.scaling().SetDesiredCapacity(t.Context(),
		&autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: p.scalingName(name), DesiredCapacity: aws.Int32(5)}))(t)
	p.settled(spec)
	equal(t, "the drift", decode[api.Enablement](p.requester.post("/v1/enablements/"+done.EnablementID+"/check", nil)).Drift.State, "in_sync")
	contains(t, p.named(name).blocked("name_taken", `{"node_group": $1}`, name), "give the request the name legacy")
	contains(t, p.blocked("no_room", removal), "no room")
}

// disturbARefresh has every write of a replacement disturbed, and then every write of another and of its abort.
func disturbARefresh(t *testing.T, server *fitout, effect sandbox.Effect, react func()) {
	p := newWorldWith(t, setting{server: server, noNodes: true}).pool("legacy", func(in *eks.CreateNodegroupInput) { in.ScalingConfig.DesiredSize = aws.Int32(2) })
	p.deploy(app{name: "web", replicas: 2, budget: "maxUnavailable: 1"}, app{name: "single", replicas: 1})
	p.demandReady(map[string]int{"web": 1, "single": 1})
	p.slowPods()
	disturbed := func(request api.Request, begin func(api.Request) api.Request, end api.RequestState) api.Request {
		p.disturb(request, begin, effect, react)
		return p.await(request, end)
	}

	done := disturbed(p.plan(p.spec()), p.approve, "succeeded")
	name := *p.outputs(done).NodeGroup
	isWhole := func() {
		t.Helper()
		equal(t, "the groups", p.groups(), []string{name, name + " template"})
		equal(t, "the nodes", p.nodes(), map[string]int{name: 2})
		equal(t, "the replicas", p.kubectl("get deployment -n legacy single -o jsonpath={.spec.replicas}"), "1")
		p.settled(p.spec())
	}
	isWhole()
	equal(t, "the states", p.states(done), []string{"planning", "awaiting_approval", "queued", "applying", "succeeded"})
	writes := asJSON(p.requester.audit("type=resource.write&request=" + done.ID))
	contains(t, writes, "eks:CreateNodegroup", "autoscaling:DeleteTags", "kubernetes:Cordon", "kubernetes:Scale", "kubernetes:Evict", "eks:DeleteNodegroup")
	lacks(t, writes, `"outcome":"succeeded"`)

	p.awaitBudgets()
	soaking := p.awaitWaiting(p.approve(p.plan(p.spec(`"instance_types": ["m5.large"], "soak": "1h", "batch_size": 2`))), "it watches")
	react() // While nothing is being written, too.
	disturbed(soaking, func(request api.Request) api.Request { return p.act(request, "abort") }, "aborted")
	isWhole()
}

func TestARefreshIsKilledAfterEveryWrite(t *testing.T) {
	t.Parallel()
	server := startProgram(t, pgtest.NewDatabase(t))
	disturbARefresh(t, server, sandbox.HoldResponse, func() { server.crash(t) })
}

func TestEveryWriteOfARefreshLosesItsResponse(t *testing.T) {
	t.Parallel()
	disturbARefresh(t, startServer(t), sandbox.LoseResponse, func() {})
}
