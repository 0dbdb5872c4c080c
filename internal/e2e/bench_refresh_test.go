package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"
)

// It plans on 200 nodes with 5,000 pods, and on a tenth of both. The server is a new process for each plan, so that the rise of its
// peak resident memory is that plan's.
func BenchmarkRefreshPlan(b *testing.B) {
	p := newWorldWith(b, setting{server: startMeasured(b, ""), noNodes: true}).pool("large", func(in *eks.CreateNodegroupInput) {
		in.InstanceTypes, in.ScalingConfig.DesiredSize, in.ScalingConfig.MaxSize = []string{"m5.2xlarge"}, new(int32(20)), new(int32(250))
	})
	var made int
	var tenth time.Duration
	for _, pods := range []int{500, 5000} {
		nodes := pods / 25
		p.resize("large", 1, int32(nodes), 250)
		eventually(b, "the nodes have joined", func() bool { return p.nodes()["large"] == nodes })
		p.fill(made, pods)
		made = pods
		b.Run(fmt.Sprint(pods, "_pods"), func(b *testing.B) {
			calls, mostKB := map[bool]int{}, 0
			for b.Loop() {
				b.StopTimer()
				p.server.crash(b)
				p.aws.ForgetCalls()
				before := p.server.kilobytes(b, "VmRSS")
				b.StartTimer()
				planned := p.promptly(p.submit(p.spec()), "awaiting_approval")
				contains(b, p.finding(planned, "info", "change_replace"), fmt.Sprintf("moves %d pods off %d nodes", pods, nodes))
				mostKB = max(mostKB, p.server.kilobytes(b, "VmHWM")-before)
				for _, call := range p.aws.Calls() {
					calls[call.Service == "kubernetes"]++
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "seconds")
			b.ReportMetric(float64(calls[false])/float64(b.N), "aws-calls")
			b.ReportMetric(float64(calls[true])/float64(b.N), "kubernetes-calls")
			b.ReportMetric(float64(mostKB)/1024, "extra-MB")
			if pages := pods / 500; mostKB > 100<<10 || calls[true]/b.N > pages+15 {
				b.Errorf("a plan took %d MB and %d calls to Kubernetes, for %d pages of pods", mostKB>>10, calls[true]/b.N, pages)
			}
			took := b.Elapsed() / time.Duration(b.N)
			if tenth = cmp.Or(tenth, took); took > min(3*time.Second, 12*tenth) {
				b.Errorf("a plan took %s, and that of a tenth of the cluster %s", took, tenth)
			}
		})
	}
}

// ruleFor gives every fifth Deployment one of four rules about its own pods.
func ruleFor(number int, name string) string {
	const byHost, byZone = "topologyKey: kubernetes.io/hostname", "topologyKey: topology.kubernetes.io/zone"
	own := "labelSelector: {matchLabels: {app: " + name + "}}"
	return map[int]string{
		0:  "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + byHost + ", " + own + "}]",
		5:  "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + byZone + ", " + own + "}]",
		10: onePerNode(name),
		15: "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + byZone + ", " + own + "}]}}",
	}[number%20]
}

// fill makes Deployments of ten pods, each with a budget, and with twenty variables so that a pod is of a usual size.
func (p pool) fill(from, to int) {
	var variables []string
	for i := range 20 {
		variables = append(variables, fmt.Sprintf("{name: SETTING_%d, value: some-value-of-an-ordinary-length}", i))
	}
	container := "resources: {requests: {cpu: 100m, memory: 256Mi}}, env: [" + strings.Join(variables, ", ") + "]"
	for ; from < to; from += 500 {
		var apps []app
		for i := from; i < from+500; i += 10 {
			name := fmt.Sprint("app-", i)
			apps = append(apps, app{name: name, pod: ruleFor(i/10, name), replicas: 10, budget: "maxUnavailable: 1", container: container})
		}
		p.deploy(apps...)
	}
}
