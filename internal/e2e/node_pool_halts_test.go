package e2e

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/migrations"
)

// inOneCluster runs scenes side by side, each with a pool of its name. Each has a server of its own, and so a run of its own.
func inOneCluster(t *testing.T, scenes map[string]func(*testing.T, *world, string)) {
	t.Parallel()
	shared := newWorldWith(t, setting{noNodes: true, kubernetes: true})
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene(t, shared.withServerOf(t), name)
		})
	}
}

func TestARefreshHalts(t *testing.T) {
	inOneCluster(t, map[string]func(*testing.T, *world, string){
		"crash": rollsBackFromCrashingPods, "budget": waitsForABudget, "alarm": pausesForAnAlarm, "revert": pausesForAControllerThatReverts,
		"stop": stopsBetweenNodes, "join": retriesNodesThatDidNotJoin, "left": tellsWhatIsLeftUntilItIsDone, "drain": drainsBeforeRemoval,
		"soak": pausesForACrashDuringTheSoak, "daemon": waitsForDaemonSets, "dead": passesADeadNode, "denied": waitsOutADeniedEviction,
	})
}

func rollsBackFromCrashingPods(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "web", replicas: 3, budget: "minAvailable: 2"}, app{name: "single", replicas: 1})
	p.demandReady(map[string]int{"web": 2, "single": 1})
	p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, NodeGroup: name + "-", Pod: "web", Reason: "OOMKilled"})
	planned := p.plan(p.spec(`"ready_timeout": "3m", "create_node_role": true`))

	paused := p.approve(planned)
	p.until(&paused, "runs out of time", func() bool {
		p.server.sql(t, `UPDATE steps SET progress = jsonb_set(progress, '{memo,since}', to_jsonb(now() - interval '4 minutes'))
			WHERE status = 'waiting' AND detail LIKE '%OOMKilled%'`)
		return paused.State == "paused"
	})
	contains(t, text(paused.StateDetail), "OOMKilled", "abort to go back", "Left cordoned")
	equal(t, "the nodes", p.nodes(), map[string]int{name + " cordoned kept": 3, p.successor(planned) + " kept": 3})
	lacks(t, p.scalingTags(name), "cluster-autoscaler/enabled")
	contains(t, p.requester.command("request", "show", paused.ID).out, "The rollback", "of 3 nodes drained")

	aborted := p.await(p.act(paused, "abort"), "aborted")
	equal(t, "the groups", p.groups(), []string{name})
	equal(t, "the nodes", p.nodes(), map[string]int{name: 3})
	eventually(t, "all pods are ready again", func() bool { return len(p.readyPods()) == 4 })
	contains(t, p.scalingTags(name), "cluster-autoscaler/enabled=true", "cluster-autoscaler/orders=owned")
	lacks(t, p.scalingTags(name), "fitout")
	lacks(t, p.roles(), "Nodes-"+name)
	contains(t, string(p.requester.get("/v1/enablements/"+aborted.EnablementID).body), `"state":"pending"`)
	equal(t, "the exit code", p.requester.command("request", "watch", aborted.ID).code, 4)
}

func waitsForABudget(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "web", replicas: 3, budget: "minAvailable: 3"})
	contains(t, p.blocked("budget_allows_no_eviction", p.spec()), "PodDisruptionBudget/budget/web", "web-")
	waived := p.plan(p.spec(`"drain_timeout": "1s", "waivers": [{"code": "budget_allows_no_eviction", "object": "PodDisruptionBudget/budget/web", "reason": "It will be eased"}]`))
	contains(t, p.finding(waived, "warning", "budget_allows_no_eviction"), "It will be eased")

	paused := p.await(p.approve(waived), "paused")
	contains(t, text(paused.StateDetail), "PodDisruptionBudget/budget/web allows no eviction of the pod budget/web-")
	equal(t, "the pods moved", p.step(paused, "move of the pods").Drain.PodsMoved, 0)

	// Another request goes on with the group that this one made.
	p.act(paused, "cancel")
	forced := p.plan(p.spec(`"drain_timeout": "1s", "force_evictions": true`))
	equal(t, "the group", p.step(forced, "node group").Action, "none")
	contains(t, strings.Join(p.writesOf(p.run(forced)), " "), "delete pods")
	equal(t, "the nodes", p.nodes(), map[string]int{p.successor(waived): 3})
}

func pausesForAnAlarm(t *testing.T, w *world, name string) {
	p, alarms := w.pool(name), cloudwatch.NewFromConfig(w.aws.Config)
	p.deploy(app{name: "web", replicas: 1})
	spec := p.spec(`"alarms": ["errors"], "soak": "4s"`)
	contains(t, p.blocked("alarm_not_found", spec), "errors")
	must(alarms.PutMetricAlarm(t.Context(), &cloudwatch.PutMetricAlarmInput{
		AlarmName: new("errors"), Namespace: new("Orders"), MetricName: new("5xx"), Statistic: watchtypes.StatisticSum, Period: aws.Int32(60),
		EvaluationPeriods: aws.Int32(1), Threshold: aws.Float64(1), ComparisonOperator: watchtypes.ComparisonOperatorGreaterThanThreshold,
	}))(t)
	set := func(state watchtypes.StateValue) {
		must(alarms.SetAlarmState(t.Context(), &cloudwatch.SetAlarmStateInput{AlarmName: new("errors"), StateValue: state, StateReason: new("many 5xx")}))(t)
	}
	set(watchtypes.StateValueAlarm)
	paused := p.await(p.approve(p.plan(spec)), "paused")
	contains(t, text(paused.StateDetail), "the alarm errors is ringing (many 5xx)")
	equal(t, "the old nodes that are untouched", p.nodes()[name], 3)

	// It rings again once the last pod has left.
	set(watchtypes.StateValueOk)
	held := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "patch pods", Object: name + "/", Times: 1})
	p.act(paused, "resume")
	p.awaitHit(held)
	set(watchtypes.StateValueAlarm)
	held.Remove()
	p.await(paused, "paused")
	equal(t, "the old group", p.groups()[0], name)

	set(watchtypes.StateValueOk)
	p.await(p.act(paused, "resume"), "succeeded")
	p.settled(spec)
}

// keepAtOne undoes any scaling of a Deployment, as a GitOps controller that heals does.
func (p pool) keepAtOne(name string) (stop func()) {
	ctx, cancel := context.WithCancel(p.t.Context())
	deployments := p.client().AppsV1().Deployments(p.name)
	changes := must(deployments.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name}))(p.t)
	var healing sync.WaitGroup
	healing.Go(func() {
		for change := range changes.ResultChan() {
			if live, ok := change.Object.(*appsv1.Deployment); ok && *live.Spec.Replicas != 1 {
				_, _ = deployments.Patch(ctx, name, types.MergePatchType, []byte(`{"spec": {"replicas": 1}}`), metav1.PatchOptions{FieldManager: "argocd-controller"})
			}
		}
	})
	return func() {
		cancel()
		healing.Wait()
	}
}

func pausesForAControllerThatReverts(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "single", replicas: 1, metadata: "labels: {argocd.argoproj.io/instance: shop}"})
	p.demandReady(map[string]int{"single": 1})
	slow := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodDelay, NodeGroup: name + "-", Pod: "single", Delay: time.Hour})
	stopHealing := p.keepAtOne("single")
	planned := p.plan(p.spec())
	contains(t, p.finding(planned, "warning", "surge_may_be_undone"), "Argo CD (application shop)")

	paused := p.await(p.approve(planned), "paused")
	contains(t, text(paused.StateDetail), "Deployment/revert/single was scaled back", "Argo CD")
	lacks(t, strings.Join(p.writesOf(paused), " "), "eviction")
	stopHealing()
	slow.Remove()

	p.kubectl("uncordon -l eks.amazonaws.com/nodegroup=" + name + ",kubernetes.io/hostname=" + p.readyPods()[0].Spec.NodeName)
	contains(t, text(p.await(p.act(paused, "resume"), "paused").StateDetail), "someone has uncordoned the node")
	p.await(p.act(paused, "resume"), "succeeded")
}

func stopsBetweenNodes(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "web", replicas: 3, pod: onePerNode("web")}, app{name: "api", replicas: 3, pod: onePerNode("api")})
	p.demandReady(map[string]int{"web": 2, "api": 2})
	held := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.HoldResponse, Operation: "create pods/eviction", Object: name + "/", Times: 1})
	request := p.approve(p.plan(p.spec()))
	p.awaitHit(held)
	p.act(request, "pause")
	held.Remove()

	paused := p.await(request, "paused")
	var states []string
	for _, node := range p.step(paused, "move of the pods").Drain.Nodes {
		states = append(states, string(node.State))
	}
	equal(t, "the old nodes", states, []string{"drained", "cordoned", "cordoned"})
	contains(t, text(p.act(paused, "cancel").StateDetail), "cancelled by orders-developer", "Left cordoned, with 4 pods yet to move: ip-",
		"autoscaler does not see stop")

	contains(t, p.blocked("replacement_unfinished", removal), "abort it to go back")
	contains(t, p.finding(p.await(p.releasing(), "blocked"), "blocker", "replacement_unfinished"), "Apply the pool again")

	// A request for yet another shape empties both groups.
	third := *p.outputs(p.apply(p.spec(`"instance_types": ["m5.large"]`))).NodeGroup
	equal(t, "the groups", p.groups(), []string{third, third + " template"})
	equal(t, "the nodes", p.nodes(), map[string]int{third: 3})
}

func retriesNodesThatDidNotJoin(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.deploy(app{name: "web", replicas: 2})
	fault := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupFailure, NodeGroup: name + "-", Reason: "InstanceLimitExceeded", Message: "No more vCPUs"})
	failed := p.await(p.approve(p.plan(p.spec())), "failed")
	contains(t, text(failed.StateDetail), "InstanceLimitExceeded: No more vCPUs")
	equal(t, "the nodes", p.nodes(), map[string]int{name: 3})

	fault.Remove()
	p.server.sql(t, "UPDATE writes SET finished_at = finished_at - interval '15 seconds'")
	deleting := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupPending, NodeGroup: name, Status: "DELETING"})
	p.awaitWaiting(p.act(failed, "retry"), "deleting the group that failed")
	deleting.Remove()
	p.await(failed, "succeeded")
	p.settled(p.spec())
}

func drainsBeforeRemoval(t *testing.T, w *world, name string) {
	p := w.pool(name)
	p.apply(p.spec(`"create_node_role": true`))
	contains(t, p.roles(), "Nodes-"+name)
	p.deploy(app{name: "web", replicas: 2}, app{name: "single", replicas: 1})
	p.demandReady(map[string]int{"web": 1, "single": 1})
	contains(t, p.blocked("cannot_schedule", removal), "pool=drain")

	w.pool("spare", func(in *eks.CreateNodegroupInput) { in.Labels["pool"] = name })
	deleting := p.aws.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupPending, NodeGroup: name, Status: "DELETING"})
	request := p.awaitWaiting(p.approve(p.plan(removal)), "EKS is deleting it")
	contains(t, p.requester.post("/v1/requests/"+request.ID+"/abort", nil).refused(409, "conflict").Detail, "has begun")
	deleting.Remove()
	p.await(request, "succeeded")
	equal(t, "the groups", p.groups(), nil)
	lacks(t, p.roles(), "Nodes-"+name)
	equal(t, "the ready pods", len(p.readyPods()), 3)
}

func tellsWhatIsLeftUntilItIsDone(t *testing.T, w *world, name string) {
	p := w.pool(name, ofSize(1), withOlderRelease)
	p.deploy(app{name: "web", replicas: 2, budget: "minAvailable: 2"})
	spec := p.spec(`"drain_timeout": "1s", "waivers": [{"code": "budget_allows_no_eviction", "object": "PodDisruptionBudget/left/web", "reason": "It will be eased"}]`)
	visitor := newFormVisitor(p.requester)
	visitor.signIn()
	tells := func(request api.Request, remedy string) {
		t.Helper()
		const left = "Left cordoned, with 2 pods yet to move: ip-"
		contains(t, text(request.StateDetail), left)
		contains(t, asJSON(p.enablement(request).Unfinished), left, remedy)
		contains(t, p.requester.command("enablement", "show", request.EnablementID).out, left, remedy)
		for _, page := range []string{"/", "/enablements/" + request.EnablementID} {
			contains(t, string(visitor.send("GET", page, "").body), left, remedy)
		}
	}
	isWhole := func(request api.Request) {
		t.Helper()
		equal(t, "the nodes", p.nodes(), map[string]int{name: 1})
		equal(t, "what is left", p.enablement(request).Unfinished, nil)
		lacks(t, string(visitor.send("GET", "/", "").body), "Left unfinished")
	}

	// A new plan keeps the rollback of the one that ran.
	paused := p.await(p.approve(p.plan(spec)), "paused")
	tells(paused, "To finish, resume the request "+paused.ID+". To go back, abort it.")
	replanned := p.await(p.act(paused, "replan"), "awaiting_approval")
	tells(replanned, "approved. To go back, abort it.")

	// So does a third, where the second goes stale before its first write.
	p.resize(p.successor(paused), 1, 1, 9)
	p.approve(replanned)
	p.until(&paused, "has been planned again", func() bool { return paused.State == "awaiting_approval" && paused.Plan.Digest != replanned.Plan.Digest })
	tells(paused, "approved. To go back, abort it.")
	isWhole(p.await(p.act(replanned, "abort"), "aborted"))
	contains(t, string(p.admin.get("/v1/requests/"+paused.ID+"/evidence").body), "move of the pods back")

	// Once the request has ended, a new one goes back.
	paused = p.await(p.approve(p.plan(spec)), "paused")
	replanned = p.await(p.act(paused, "replan"), "awaiting_approval")
	rejected := decode[api.Request](p.approver.post("/v1/requests/"+replanned.ID+"/reject", api.Comment{Comment: new("Not today")}))
	tells(rejected, "To go back, ask for this spec")
	p.requester.post("/v1/requests/"+rejected.ID+"/abort", nil).refused(409, "conflict")
	_, back, _ := strings.Cut(p.enablement(rejected).Unfinished.Remedy, "this spec: ")

	// The migration finds it in a database from before the column.
	_, backfill, _ := strings.Cut(string(must(migrations.Files.ReadFile("00004_unfinished.sql"))(t)), "IS NOT NULL;")
	p.server.sql(t, "UPDATE enablements SET unfinished = NULL;"+backfill)
	tells(rejected, "To finish, make a new request like "+rejected.ID)

	contains(t, p.blocked("replacement_unfinished", p.spec(toNewerRelease, `"keep_launch_template": true`)), "Go back first")
	isWhole(p.apply(back))
	equal(t, "the groups", p.groups(), []string{name})
}
