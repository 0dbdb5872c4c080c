package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// It checks 200 nodes in five groups, with 5,000 pods. The server is a new process for each check, so that the rise of its peak
// resident memory is that check's. The limit is on that rise, as for a refresh.
func BenchmarkPreflight(b *testing.B) {
	const groups, nodes, pods = 5, 200, 5000
	w := newWorldWith(b, setting{server: startMeasured(b, ""), noNodes: true, edit: sandboxtest.OnVersion("1.33")})
	for i := range groups {
		p := w.pool(fmt.Sprint("large", i), func(in *eks.CreateNodegroupInput) {
			in.InstanceTypes, in.ScalingConfig.DesiredSize, in.ScalingConfig.MaxSize = []string{"m5.2xlarge"}, new(int32(nodes/groups)), new(int32(250))
		})
		eventually(b, "the nodes have joined", func() bool { return p.nodes()[p.name] == nodes/groups })
		p.fill(0, pods/groups)
	}
	calls, peakKB, extraKB, cpu := map[bool]int{}, 0, 0, time.Duration(0)
	for b.Loop() {
		b.StopTimer()
		w.server.crash(b)
		w.aws.ForgetCalls()
		before, cpuBefore := w.server.kilobytes(b, "VmRSS"), w.server.cpu(b)
		b.StartTimer()
		found := asJSON(decode[api.UpgradeCheck](w.checkUpgrade("")).Findings)
		contains(b, found, "large0", fmt.Sprint("large", groups-1))
		lacks(b, found, "check_skipped")
		peak := w.server.kilobytes(b, "VmHWM")
		peakKB, extraKB, cpu = max(peakKB, peak), max(extraKB, peak-before), cpu+w.server.cpu(b)-cpuBefore
		for _, call := range w.aws.Calls() {
			calls[call.Service == "kubernetes"]++
		}
	}
	took := b.Elapsed() / time.Duration(b.N)
	report(b, map[string]float64{
		"seconds": took.Seconds(), "cpu-seconds": cpu.Seconds() / float64(b.N), "peak-MB": float64(peakKB) / 1024, "extra-MB": float64(extraKB) / 1024,
		"aws-calls": float64(calls[false]) / float64(b.N), "kubernetes-calls": float64(calls[true]) / float64(b.N),
	})
	if took > 5*time.Second || extraKB > 150<<10 {
		b.Errorf("a check took %s, with %s of CPU, and %d MB, of which %d MB were extra", took, cpu/time.Duration(b.N), peakKB>>10, extraKB>>10)
	}
}
