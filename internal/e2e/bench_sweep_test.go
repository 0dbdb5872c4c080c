package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

// Every cluster has a workload identity, and one in twenty has Karpenter too. The server is a new process for each sweep.
func BenchmarkDriftSweep(b *testing.B) {
	server := startMeasured(b, `approvals: [{name: all, when: "true", automatic: true}]`)
	admin := server.newUser(b, "platform-admin", "admin", "platform")
	accounts := make([]*sandboxtest.Account, 20)
	for i := range accounts {
		accounts[i] = sandboxtest.NewAccount(b, sandbox.DefaultRegion)
	}
	var made int
	for _, clusters := range []int{100, 1000} {
		for ; made < clusters; made += 100 {
			addHundredClusters(admin, accounts, made/100)
		}
		b.Run(fmt.Sprint(clusters, "_clusters"), func(b *testing.B) {
			for b.Loop() {
				server.crash(b)
				for _, account := range accounts {
					account.ForgetCalls()
				}
				sandboxBefore, cpuBefore, began := sandboxCPU(b), server.cpu(b), time.Now()
				sweep := decode[api.Sweep](admin.post("/v1/sweeps", `{"check": "drift", "selector": {"names": ["*"]}}`))
				ended, inSync := server.awaitSweep(b, sweep)
				wall, serverUsed, sandboxUsed := ended.Sub(began), server.cpu(b)-cpuBefore, sandboxCPU(b)-sandboxBefore
				equal(b, "the enablements in sync", inSync, clusters+clusters/20)
				calls, limited := 0, 0.0
				for _, account := range accounts {
					equal(b, "the writes", account.Writes(), nil)
					calls, limited = calls+len(account.Calls()), max(limited, secondsAtDefaultRates(account.Calls()))
				}
				report(b, map[string]float64{
					"seconds": wall.Seconds(), "server-cpu-seconds": serverUsed.Seconds(), "peak-MB": float64(server.kilobytes(b, "VmHWM")) / 1024,
					"calls": float64(calls), "calls/s": float64(calls) / wall.Seconds(), "rate-limit-seconds": limited, "sandbox-cpu-seconds": sandboxUsed.Seconds(),
				})
			}
		})
	}
}

func addHundredClusters(admin user, accounts []*sandboxtest.Account, batch int) {
	for i, account := range accounts {
		for n := range 100 / len(accounts) {
			cluster := account.Cluster(admin.t, fmt.Sprintf("shop-%d-%02d-%d", batch, i, n))
			decode[api.Cluster](admin.post("/v1/clusters", api.NewCluster{Name: *cluster.Name, Region: account.Region, Team: "orders", Environment: "dev", RoleARN: &account.RoleARN}))
		}
	}
	for _, fields := range []string{
		fmt.Sprintf(`"kind": "workload-identity", "selector": {"names": ["shop-%d-*"]}, "patch": %s`, batch, identityIn("shop")),
		fmt.Sprintf(`"kind": "karpenter", "selector": {"names": ["shop-%d-%02d-*"]}, "patch": {}`, batch, batch),
	} {
		admin.awaitRollout(decode[api.Rollout](admin.post("/v1/rollouts", `{"create": true, "waves": [], "concurrency": 50, `+fields+`}`)), "succeeded")
	}
}

// secondsAtDefaultRates is how long one account's calls would take if only the limits held them up.
// A sweep has half of each service's rate, and a tenth of its burst.
func secondsAtDefaultRates(calls []sandbox.Call) (seconds float64) {
	for service, rate := range cloud.DefaultRates() {
		made := len(lo.Filter(calls, func(call sandbox.Call, _ int) bool { return call.Service == service }))
		seconds = max(seconds, float64(made-rate.Burst/10)/(rate.PerSecond/2))
	}
	return seconds
}

// awaitSweep asks the database, so that the server does nothing but the sweep.
// The end is that of the last check's job, since an enablement's checked_at is when its check began.
func (f *fitout) awaitSweep(b *testing.B, sweep api.Sweep) (ended time.Time, inSync int) {
	conn := must(pgx.Connect(b.Context(), f.databaseURL))(b)
	defer func() { _ = conn.Close(b.Context()) }()
	for checked, before := 0, 0; checked < len(sweep.Subjects); before = checked {
		eventually(b, "the sweep goes on", func() bool {
			check(b, conn.QueryRow(b.Context(), `SELECT count(*), coalesce(max(finalized_at), $1) FROM river_job
				WHERE kind = 'check' AND finalized_at > $1`, sweep.StartedAt).Scan(&checked, &ended))
			return checked >= min(before+100, len(sweep.Subjects))
		})
	}
	check(b, conn.QueryRow(b.Context(), `SELECT count(*) FROM enablements
		WHERE drift ->> 'state' = 'in_sync' AND (drift ->> 'checked_at')::timestamptz > $1`, sweep.StartedAt).Scan(&inSync))
	return ended, inSync
}
