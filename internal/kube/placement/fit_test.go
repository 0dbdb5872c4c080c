package placement_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/placement"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

const (
	byHost = corev1.LabelHostname
	byZone = corev1.LabelTopologyZone
)

func spread(key, app, more string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s}]", key, app, more)
}

func term(sort, key, app, more string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}, %s}]}}", sort, key, app, more)
}

func on(nodes string) []string { return strings.Fields(nodes) }

func cpu(amount string) string { return "resources: {requests: {cpu: " + amount + "}}" }

func describe(misfits []placement.Misfit) string {
	var lines []string
	for _, misfit := range misfits {
		lines = append(lines, fmt.Sprintf("%d of %s: %s", misfit.Pods, misfit.Workload.Name, misfit.Why))
	}
	return strings.Join(lines, "; ")
}

// The old nodes are old-1 and old-2 in the zone a, and old-3 in b.
func TestFit(t *testing.T) {
	const all, port = "old-1 old-2 old-3", "ports: [{containerPort: 80, hostPort: 80}]"
	team := wt.Parse(corev1.Namespace{}, "metadata: {name: other, labels: {team: a}}")
	for name, c := range map[string]struct {
		// zones has one for each new node, and node their other fields.
		zones, node string
		items       []any
		want, tight string
	}{
		"emptied nodes do not cap a spread by host": {zones: "a a b", items: []any{wt.App{Name: "web", On: on(all + " " + all), Pod: spread(byHost, "web", "")}}},
		"a zone that is left does not cap a spread": {zones: "a a", items: []any{wt.App{Name: "web", On: on(all), Pod: spread(byZone, "web", "")}}},
		"a spread wants its minDomains": {
			zones: "a a", items: []any{wt.App{Name: "web", On: on("old-1 old-3"), Pod: spread(byZone, "web", "minDomains: 2")}},
			want: "1 of web: its topology spread allows no node with room",
		},
		"a tainted node counts for a spread": {
			zones: "a", items: []any{wt.App{Name: "web", On: on(all), Pod: spread(byHost, "web", "")},
				wt.Node("gpu-1", "a", "spec: {taints: [{key: gpu, effect: NoSchedule}]}")},
			want: "2 of web: its topology spread allows no node with room",
		},
		"unless the spread honours taints": {
			zones: "a", items: []any{wt.App{Name: "web", On: on(all), Pod: spread(byHost, "web", "nodeTaintsPolicy: Honor")},
				wt.Node("gpu-1", "a", "spec: {taints: [{key: gpu, effect: NoSchedule}]}")},
		},
		"a spread needs its label": {
			zones: "a", items: []any{wt.App{Name: "web", On: on(all), Pod: spread("rack", "web", "")}}, want: "3 of web: its rules need nodes with the label rack",
		},
		"anti-affinity needs a node for each pod": {
			zones: "a b", items: []any{wt.App{Name: "web", On: on(all), Pod: term("podAntiAffinity", byHost, "web", "")}},
			want: "1 of web: pod anti-affinity keeps it off every node with room",
		},
		"anti-affinity holds both ways": {
			items: []any{wt.Node("other-1", "a", ""), wt.App{Name: "db", On: on("other-1"), Pod: term("podAntiAffinity", byHost, "web", "")},
				wt.App{Name: "web", On: on("old-1")}},
			want: "1 of web: pod anti-affinity keeps it off every node with room",
		},
		"anti-affinity stays in its namespace": {
			items: []any{wt.Node("other-1", "a", ""), wt.App{Namespace: "other", Name: "db", On: on("other-1")},
				wt.App{Name: "web", On: on("old-1"), Pod: term("podAntiAffinity", byHost, "db", "")}},
		},
		"unless it selects others": {
			items: []any{team, wt.Node("other-1", "a", ""), wt.App{Namespace: "other", Name: "db", On: on("other-1")},
				wt.App{Name: "web", On: on("old-1"), Pod: term("podAntiAffinity", byHost, "db", "namespaceSelector: {matchLabels: {team: a}}")}},
			want: "1 of web: pod anti-affinity keeps it off every node with room",
		},
		"a pod follows the one that it wants to be near": {
			zones: "a b", items: []any{wt.App{Name: "cache", On: on("old-1"), Pod: term("podAffinity", byHost, "web", "")}, wt.App{Name: "web", On: on("old-1")}},
		},
		"pods that stay together move together": {
			zones: "a b", items: []any{wt.App{Name: "web", On: on("old-1 old-1 old-1"), Pod: term("podAffinity", byHost, "web", "")}},
		},
		"an affinity for what is gone": {
			zones: "a", items: []any{wt.App{Name: "cache", On: on("old-1"), Pod: term("podAffinity", byHost, "web", "")}},
			want: "1 of cache: its pod affinity allows no node with room",
		},
		"a host port": {
			zones: "a b", items: []any{wt.App{Name: "web", On: on(all), Container: port}}, want: "1 of web: its host port is taken on every node with room",
		},
		"the host's network": {
			zones: "a", items: []any{wt.App{Name: "web", On: on("old-1 old-2"), Pod: "hostNetwork: true", Container: "ports: [{containerPort: 80}]"}},
			want: "1 of web: its host port is taken on every node with room",
		},
		"a DaemonSet that comes with the new nodes takes its share": {
			zones: "a", items: []any{wt.App{Kind: workload.DaemonSet, Name: "agent", Container: cpu("1")},
				wt.App{Name: "web", On: on("old-1 old-2"), Container: cpu("2")}},
			want: "1 of web: no node has room for it",
		},
		"an extended resource": {
			zones: "a", items: []any{wt.App{Name: "web", On: on("old-1"), Container: "resources: {requests: {example.com/fpga: 1}}"}},
			want: "1 of web: it asks for example.com/fpga, which no node offers",
		},
		"the limit of pods": {
			zones: "a", node: "status: {allocatable: {pods: 2}}", items: []any{wt.App{Name: "web", On: on(all)}}, want: "1 of web: no node has room for it",
		},
		"a pod too large": {
			zones: "a", items: []any{wt.App{Name: "web", On: on("old-1"), Container: cpu("5")}}, want: "1 of web: it asks for more than a node has",
		},
		"a template that names its node": {
			zones: "a", items: []any{wt.App{Name: "web", On: on("old-1"), Pod: "nodeName: old-1"}}, want: "1 of web: its template names the node old-1",
		},
		"what is waited for needs no room": {
			zones: "a", items: []any{wt.App{Kind: workload.Job, Name: "migrate", On: on("old-1"), Container: cpu("5"), Spec: "backoffLimit: 0"}},
		},
		"small pods that come first leave no node for a large one": {
			zones: "a a", items: []any{wt.App{Name: "small", On: on("old-1 old-1"), Container: cpu("2")}, wt.App{Name: "large", On: on("old-2"), Container: cpu("3")}},
			tight: "1 of large: no node has room for it",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := wt.Snapshot(append(c.items, wt.Node("old-1", "a", ""), wt.Node("old-2", "a", ""), wt.Node("old-3", "b", ""))...)
			var coming []*corev1.Node
			for i, zone := range strings.Fields(c.zones) {
				coming = append(coming, wt.Node(fmt.Sprint("new-", i), zone, c.node))
			}
			fit := placement.New(s, s.NodesOf("old"), coming).Fit()
			if got, tight := describe(fit.Misfits), describe(fit.Tight); got != c.want || tight != c.tight {
				t.Errorf("the misfits are %q, and at worst %q; want %q and %q", got, tight, c.want, c.tight)
			}
		})
	}
}

func TestLabelsToSetAside(t *testing.T) {
	nodes := []any{
		wt.Node("old-1", "a", ""), wt.Node("new-1", "a", ""),
		wt.Node("old-2", "b", "metadata: {labels: {"+corev1.LabelFailureDomainBetaZone+": b}}"),
	}
	for name, c := range map[string]struct {
		apps []any
		want string
	}{
		"no rule, no change":   {[]any{wt.App{Name: "web", On: on("old-1"), Pod: term("podAntiAffinity", byHost, "web", "")}}, "map[]"},
		"a spread with no pod": {[]any{wt.App{Name: "web", Pod: spread(byHost, "web", "")}}, "map[old-1:[" + byHost + "] old-2:[" + byHost + "]]"},
		"only a zone that's left": {
			[]any{wt.App{Name: "web", Pod: spread(byZone, "web", "")}}, "map[old-2:[" + byZone + " " + corev1.LabelFailureDomainBetaZone + "]]",
		},
		"never the group's": {[]any{wt.App{Name: "web", Pod: spread(workload.GroupLabel, "web", "")}}, "map[]"},
		"nor one that a DaemonSet runs by": {
			[]any{wt.App{Name: "web", Pod: spread(byHost, "web", "")}, wt.App{Kind: workload.DaemonSet, Name: "agent", Pod: "nodeSelector: {" + byHost + ": old-1}"}},
			"map[old-2:[" + byHost + "]]",
		},
	} {
		s := wt.Snapshot(append(c.apps, nodes...)...)
		if got := fmt.Sprint(placement.LabelsToSetAside(s, s.NodesOf("old"), nil)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
