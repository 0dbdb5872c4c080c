package planner

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func TestWhatAGateLetsPass(t *testing.T) {
	type edit = func(*vitals)
	const churn = GateUnhealthy + " for longer"
	running := func(items ...any) edit {
		return func(v *vitals) {
			snapshot := wt.Snapshot(append(items, wt.Node("a-1", "a", ""))...)
			v.nodes, v.workloads = snapshot.Nodes, snapshot.Workloads
			for _, w := range v.workloads {
				for _, pod := range w.Pods {
					pod.Created = wt.Now.Add(-time.Hour)
				}
			}
		}
	}
	app := func(kind string, on ...string) wt.App { return wt.App{Kind: kind, Name: "web", On: on} }
	web := func(on ...string) edit { return running(app(workload.Deployment, on...)) }
	crash := &corev1.ContainerStateTerminated{FinishedAt: metav1.NewTime(wt.Now.Add(-31 * time.Minute))} // Just before the baseline.
	made := func(ago time.Duration, base edit, lastExit *corev1.ContainerStateTerminated) edit {
		return func(v *vitals) {
			base(v)
			for _, pod := range v.workloads[0].Pods {
				pod.Created, pod.LastExit = v.at.Add(-ago), lastExit
			}
		}
	}
	deadNode := func(age time.Duration, fields string) *corev1.Node {
		node := wt.Node("a-2", "a", fields)
		node.CreationTimestamp, node.Status.Conditions = metav1.NewTime(wt.Now.Add(-age)), nil
		return node
	}
	alarm := func(state watchtypes.StateValue) edit {
		return func(v *vitals) { v.alarms = []cloudwatch.Alarm{{Name: "errors", State: state, Reason: "too many"}} }
	}
	addon := func(status ekstypes.AddonStatus) edit {
		return func(v *vitals) { v.addons = []*ekstypes.Addon{{AddonName: new("coredns"), Status: status}} }
	}
	issue := func(v *vitals) {
		v.cluster.Health = &ekstypes.ClusterHealth{Issues: []ekstypes.ClusterIssue{{Code: ekstypes.ClusterIssueCodeKmsKeyDisabled}}}
	}
	metricsDown := func(v *vitals) {
		v.apiServices = []*apiService{wt.Parse(apiService{}, `metadata: {name: v1beta1.metrics.k8s.io}, status: {conditions: [{type: Available, status: "False"}]}`)}
	}
	unread := func(v *vitals) { v.unread = []failedRead{{"the add-ons", errors.New("no answer")}} }
	updating := func(v *vitals) {
		v.updates = eks.ClusterUpdates{{Update: ekstypes.Update{Id: new("u1"), Status: ekstypes.UpdateStatusInProgress, Type: ekstypes.UpdateTypeLoggingUpdate}}}
	}
	both := func(a, b edit) edit { return func(v *vitals) { a(v); b(v) } }

	for name, test := range map[string]struct {
		before, now edit
		want        Verdict
		detail      string
	}{
		"no change":                     {web("a-1", "a-1"), web("a-1", "a-1"), GateOpen, ""},
		"a pod is no longer ready":      {web("a-1", "a-1"), web("a-1", "a-1!"), GateUnhealthy, "Deployment/shop/web has 1 of 2 pods ready"},
		"it was not before either":      {web("a-1", "a-1!"), web("a-1", "a-1!"), GateOpen, ""},
		"scale-out":                     {web("a-1"), web("a-1", "", ""), GateOpen, ""},
		"scale-in":                      {web("a-1", "a-1"), web("a-1"), GateOpen, ""},
		"a workload is deleted":         {web("a-1"), running(), GateOpen, ""},
		"a new workload":                {running(), web(""), GateOpen, ""},
		"a pod is being replaced":       {web("a-1", "a-1"), made(time.Second, web("a-1", "a-1!"), nil), GateOpen, ""},
		"its replacement crashes":       {web("a-1", "a-1"), made(time.Second, web("a-1", "a-1!"), crash), GateUnhealthy, "1 of 2"},
		"its replacement is slow":       {web("a-1", "a-1"), made(3*time.Minute, web("a-1", "a-1!"), nil), churn, "1 of 2"},
		"slow, beside a health issue":   {web("a-1", "a-1"), both(made(3*time.Minute, web("a-1", "a-1!"), nil), issue), GateUnhealthy, "1 of 2"},
		"its replacement is stuck":      {web("a-1", "a-1"), made(6*time.Minute, web("a-1", "a-1!"), nil), GateUnhealthy, "1 of 2"},
		"it was between two crashes":    {made(time.Hour, web("a-1"), crash), web("a-1!"), GateOpen, ""},
		"it had crashed long before":    {made(time.Hour, web("a-1"), &corev1.ContainerStateTerminated{}), web("a-1!"), GateUnhealthy, "0 of 1"},
		"the only pod is starting":      {web("a-1"), made(time.Second, web("a-1!"), nil), churn, "0 of 1"},
		"a Job":                         {running(app(workload.Job, "a-1")), running(app(workload.Job, "a-1!")), GateOpen, ""},
		"a DaemonSet's pod":             {running(app(workload.DaemonSet, "a-1")), running(app(workload.DaemonSet, "a-1!")), GateUnhealthy, "DaemonSet/shop/web"},
		"a node fails":                  {nil, running(deadNode(2*time.Hour, "")), GateUnhealthy, "The node a-2 is not ready."},
		"a Fargate pod has ended":       {nil, running(deadNode(2*time.Hour, "metadata: {labels: {eks.amazonaws.com/compute-type: fargate}}")), GateOpen, ""},
		"it had failed before":          {running(deadNode(2*time.Hour, "")), running(deadNode(2*time.Hour, "")), GateOpen, ""},
		"a node is starting":            {nil, running(deadNode(time.Minute, "")), GateOpen, ""},
		"a node never starts":           {nil, running(deadNode(10*time.Minute, "")), GateUnhealthy, "a-2"},
		"a health issue":                {nil, issue, GateUnhealthy, "KmsKeyDisabled"},
		"an old health issue":           {issue, issue, GateOpen, ""},
		"an add-on is degraded":         {nil, addon(ekstypes.AddonStatusDegraded), GateUnhealthy, "coredns is DEGRADED"},
		"an add-on is being updated":    {nil, addon(ekstypes.AddonStatusUpdating), GateOpen, ""},
		"an API service":                {nil, metricsDown, GateUnhealthy, "v1beta1.metrics.k8s.io"},
		"an alarm fires":                {nil, both(alarm(watchtypes.StateValueAlarm), updating), GateHalt, "errors is firing: too many."},
		"an alarm is gone":              {nil, alarm(""), GateHalt, "does not exist"},
		"an alarm lacks data":           {nil, alarm(watchtypes.StateValueInsufficientData), GateOpen, ""},
		"a read fails":                  {nil, unread, GateUnread, "could not check the add-ons"},
		"an update, and what it causes": {nil, both(updating, both(unread, metricsDown)), GateBusy, "u1 (LoggingUpdate)"},
		"scale-in of nodes": {
			running(wt.Node("a-2", "a", ""), app(workload.DaemonSet, "a-1", "a-2")),
			running(deadNode(2*time.Hour, "spec: {taints: [{key: karpenter.sh/disrupted}]}"), app(workload.DaemonSet, "a-1", "a-2!")), GateOpen, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, now := vitals{at: wt.Now.Add(-30 * time.Minute), cluster: &ekstypes.Cluster{}}, vitals{at: wt.Now, cluster: &ekstypes.Cluster{}}
			if test.before != nil {
				test.before(&before)
			}
			test.now(&now)
			var stored Baseline
			lo.Must0(json.Unmarshal(lo.Must(json.Marshal(before.baseline())), &stored))
			health := now.judge(stored)
			got := health.Verdict() + lo.Ternary[Verdict](health.Patience() > GatePatience, " for longer", "")
			if got != test.want || !strings.Contains(health.Detail(), test.detail) {
				t.Errorf("it is %s: %s\nwant %s: %s", got, health.Detail(), test.want, test.detail)
			}
		})
	}
}
