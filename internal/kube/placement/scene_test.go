package placement_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

var namespaces = []string{"first", "second"}

// scene is a generated cluster. Its nodes and labels have its name, so that many can share a scheduler.
type scene struct {
	name                 string
	old, staying, coming []*corev1.Node
	// apps have an empty node for each replica.
	apps []wt.App
	// daemon is nil where it has none.
	daemon *wt.App
}

func oneOf[Item any](random *rand.Rand, items ...Item) Item { return items[random.IntN(len(items))] }

func generate(seed uint64) scene {
	random := rand.New(rand.NewPCG(seed, 13))
	s := scene{name: fmt.Sprint("s", seed)}
	zones := 1 + random.IntN(3)
	nodes := func(group string, count, zones int, fields string) (made []*corev1.Node) {
		for i := range count {
			node := wt.Node(fmt.Sprint(group, "-", s.name, "-", i), fmt.Sprint(s.name, "-", i%zones), fields)
			node.Labels["scene"] = s.name
			made = append(made, node)
		}
		return made
	}
	size := func() string {
		return fmt.Sprintf("status: {allocatable: {%s, pods: %d, example.com/gpu: %d}}",
			oneOf(random, "cpu: 2, memory: 4Gi", "cpu: 4, memory: 8Gi", "cpu: 4, memory: 16Gi", "cpu: 8, memory: 16Gi"), oneOf(random, 6, 17, 29, 110),
			oneOf(random, 0, 1, 2, 4))
	}
	oldSize, count := size(), 2+random.IntN(4)
	s.old = nodes("old", count, zones, oldSize)
	s.coming = nodes("new", count+oneOf(random, -1, 0, 0, 0, 1), oneOf(random, zones, zones, zones, 1+random.IntN(3)), oneOf(random, oldSize, oldSize, size()))
	s.staying = nodes("other", oneOf(random, 0, 0, 1, 2), zones, size()+oneOf(random, "", ", spec: {taints: [{key: special, effect: NoSchedule}]}"))
	if random.IntN(2) == 0 {
		s.daemon = &wt.App{
			Kind: workload.DaemonSet, Namespace: namespaces[0], Name: s.name + "-agent", Pod: "tolerations: [{operator: Exists}]",
			Container: cpu("200m") + ", ports: [{containerPort: 9100, hostPort: 9100}]",
		}
	}
	for i := range 2 + random.IntN(5) {
		s.apps = append(s.apps, s.generateApp(random, fmt.Sprint(s.name, "-", i)))
	}
	return s
}

func (s scene) generateApp(random *rand.Rand, name string) wt.App {
	app := wt.App{Namespace: oneOf(random, namespaces[0], namespaces[0], namespaces[1]), Name: name, On: make([]string, 1+random.IntN(6))}
	gpus := oneOf(random, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1)
	app.Container = fmt.Sprintf("resources: {requests: {cpu: %dm, memory: %dMi, example.com/gpu: %d}, limits: {example.com/gpu: %[3]d}}",
		oneOf(random, 50, 100, 100, 250, 250, 500, 1000, 1500), oneOf(random, 128, 256, 512, 1024, 3072), gpus)
	if random.IntN(8) == 0 {
		app.Container += fmt.Sprintf(", ports: [{containerPort: 80, hostPort: %d, protocol: %s}]", oneOf(random, 80, 443), oneOf(random, "TCP", "TCP", "UDP"))
	}
	fields := []string{"nodeSelector: {scene: " + s.name + oneOf(random, "", "", "", "", "", "", "", ", "+byZone+": "+s.name+"-0") + "}"}
	if random.IntN(4) == 0 {
		fields = append(fields, "tolerations: [{key: special, operator: Exists}]")
	}
	key, other, scope := oneOf(random, byHost, byZone), name, ""
	if len(s.apps) > 0 && random.IntN(2) == 0 {
		other, scope = oneOf(random, s.apps...).Name, oneOf(random, "", "namespaceSelector: {}", "namespaces: [first, second]")
	}
	switch random.IntN(7) {
	case 0:
		fields = append(fields, term("podAntiAffinity", key, other, scope))
	case 1:
		fields = append(fields, term("podAffinity", key, other, scope))
	}
	if random.IntN(4) == 0 {
		rule := spread(oneOf(random, byHost, byZone), oneOf(random, name, name, name, other), oneOf(random, "", "", "", "minDomains: 3", "nodeTaintsPolicy: Honor"))
		fields = append(fields, strings.Replace(rule, "maxSkew: 1", oneOf(random, "maxSkew: 1", "maxSkew: 1", "maxSkew: 2"), 1))
	} else { // What the scheduler gives a controller's pods by default.
		soft := "{whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: " + name + "}}, "
		fields = append(fields, fmt.Sprintf("topologySpreadConstraints: [%s maxSkew: 3, topologyKey: %s}, %[1]s maxSkew: 5, topologyKey: %[3]s}]", soft,
			byHost, byZone))
	}
	app.Pod = strings.Join(fields, ", ")
	return app
}
