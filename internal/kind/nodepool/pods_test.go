package nodepool

import (
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

// The package podcheck has the checks themselves. These cases show that it is told the right nodes, settings and hints.
func TestPods(t *testing.T) {
	both := []string{"workers-1", "workers-2"}
	web := func(container, pod string) edit {
		return running(wt.App{Name: "web", On: both, Container: container, Pod: pod})
	}
	strict := running(wt.App{Name: "web", On: both, Budget: "minAvailable: 2"})
	zonal := running(
		wt.App{Name: "zonal", On: both[1:], Pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"},
		wt.Parse(corev1.PersistentVolumeClaim{}, "metadata: {namespace: shop, name: data}, spec: {volumeName: data}"),
		wt.Parse(corev1.PersistentVolume{}, `metadata: {name: data},
			spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}}`),
	)
	handLabelled := running(
		wt.Node("workers-0", "a", "metadata: {labels: {door: front}}"),
		wt.App{Name: "web", On: []string{"workers-0", "workers-0"}, Pod: "nodeSelector: {door: front}"},
	)
	usesAWS, openIMDS := web("image: amazon/aws-cli", ""), func(x *fixture) { x.oldInstances = []ec2types.Instance{{}} }
	const (
		spot          = "capacity_type: SPOT"
		unschedulable = "blocker cannot_schedule, "
		gap           = "warning moves_with_gap, "
		memory        = "resources: {requests: {memory: 5Gi}}"
	)
	runBuildCases(t, map[string]buildCase{
		"they fit": {given: edits{managed, web(memory, "")}, spec: spot, want: replaced, has: has("It moves 2 pods off 2 nodes", "Grows:true")},
		"not on fewer nodes": {
			given: edits{managed, web(memory, "")}, spec: spot + ", max_size: 1", want: "blocker no_room, " + replaced, has: has("With 1 new node", "Grows:false"),
		},
		"nor on none": {given: edits{managed, web("", "")}, spec: remove, want: "blocker no_room, change_removal", has: has("Add nodes elsewhere")},
		"it selects the group's name": {
			given: edits{managed, running(selectsWorkers)}, spec: spot, want: unschedulable + replaced, has: has("A replacement has another name"),
		},
		"so does an idle one, of an empty group": {
			given: edits{applied("desired_size: 0"), running(wt.App{Name: "asleep", Pod: selectsWorkers.Pod})}, spec: spot, want: unschedulable + replaced,
		},
		"it selects a label that a person put on": {
			given: edits{managed, handLabelled}, spec: spot, want: unschedulable + replaced, has: has("Someone put the label door"),
		},
		"it selects a label that goes": {
			given: edits{applied("labels: {a: b}"), web("", "nodeSelector: {a: b}")}, want: unschedulable + "change_in_place", has: has("or the pool's instance types"),
		},
		"a new taint": {
			given: edits{managed, web("", "")}, spec: "taints: [{key: only, effect: NoSchedule}]", want: unschedulable + "change_in_place",
			has: has("taint only:NoSchedule"),
		},
		"a volume's zone stays": {given: edits{managed, zonal}, spec: spot, want: gap + replaced, has: has("Disrupts:[Deployment/shop/zonal]")},
		"a volume's zone is left": {
			given: edits{managed, zonal}, spec: "subnet_ids: [subnet-a]", want: unschedulable + gap + replaced,
			has: has("its volume data can be reached only from topology.kubernetes.io/zone In b"),
		},
		"or may get no node": {given: edits{managed, zonal}, spec: spot + ", max_size: 1", want: unschedulable + gap + replaced, has: has("Set min_size to 2")},
		"a budget":           {given: edits{managed, strict}, spec: spot, want: "blocker budget_allows_no_eviction, " + replaced},
		"a forced one": {
			given: edits{managed, strict}, spec: spot + ", force_evictions: true", want: "warning budget_allows_no_eviction, " + replaced,
			has: has("With force_evictions"),
		},
		"a Job is waited for": {
			given: edits{managed, running(wt.App{Kind: workload.Job, Name: "once", On: both, Spec: "backoffLimit: 0"})}, spec: spot,
			want: "warning unfinished_work, " + replaced, has: has("pauses after 15m", "or raise drain_timeout", "Disrupts:[]"),
		},
		"its loss is waived": {
			given: edits{managed, running(wt.App{Kind: workload.Job, Name: "once", On: both, Spec: "backoffLimit: 0"})},
			spec:  spot + ", waivers: [{code: unfinished_work, object: Job/shop/once, reason: It hangs}]",
			want:  "warning unfinished_work, " + replaced, has: has("ended for good", "It hangs", "Disrupts:[Job/shop/once]"),
		},
		"EKS's own roll": {
			given: edits{managed, web("", "")}, spec: toLatest + ", strategy: rolling", want: rolled + ", warning moves_with_gap",
			has: has("Leave strategy out, or give it a budget."),
		},
		"IMDS closes":      {given: edits{legacy, openIMDS, usesAWS}, want: "blocker loses_credentials, " + takenOverAndReplaced},
		"IMDS was closed":  {given: edits{legacy, usesAWS}, want: takenOverAndReplaced},
		"IMDS stays open":  {given: edits{legacy, openIMDS, usesAWS}, spec: "imds_hop_limit: 2", want: takenOverAndReplaced},
		"a template stays": {given: edits{legacy, openIMDS, usesAWS}, spec: toLatest + ", keep_launch_template: true", want: rolled + ", warning taken_over"},
		"the role's grants go": {
			given: edits{legacy, openIMDS, usesAWS, grantsSQS}, spec: "imds_hop_limit: 2, create_node_role: true",
			want: "blocker grants_uncovered, blocker loses_credentials, warning application_grants, " + takenOverAndReplaced,
		},
		"the new role denies Pod Identity": {
			given: edits{managed, web("env: [{name: AWS_CONTAINER_CREDENTIALS_FULL_URI, value: x}]", ""), func(x *fixture) { x.podIdentityDenied = true }},
			spec:  "node_role_arn: '" + otherRole + "'", want: "blocker pod_identity_denied, " + replaced, has: has("to Deployment/shop/web."),
		},
	})
}
