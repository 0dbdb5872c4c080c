package plan

import "testing"

func TestAnApprovalCoversEachWarningsCodeAndWorkload(t *testing.T) {
	approved := []Finding{
		Warning("moves_with_gap", "StatefulSet/shop/db", "It has 1 pod, on node a."),
		Warning("moves_with_gap", "Pod/shop/debug-x7", ""), Warning("static_keys", "Pod shop/debug-x7", ""),
		Warning("unfinished_work", "Job/shop/backup-29012345", ""),
	}
	read := Plan{Digest: "writes"}.With(approved...)
	for name, c := range map[string]struct {
		added   Finding
		covered bool
	}{
		"other words and counts":    {Warning("moves_with_gap", "StatefulSet/shop/db", "It has 2 pods, on node b."), true},
		"another bare pod":          {Warning("moves_with_gap", "Pod/shop/debug-k2", ""), true},
		"another, as Ref spells it": {Warning("static_keys", "Pod shop/debug-k2", ""), true},
		"a CronJob's next Job":      {Warning("unfinished_work", "Job/shop/backup-29012350", ""), true},
		"a note":                    {Info("pods_moved", "pool", ""), true},
		"another workload":          {Warning("moves_with_gap", "StatefulSet/shop/cache", ""), false},
		"another code":              {Warning("local_data_lost", "StatefulSet/shop/db", ""), false},
		"another namespace's pod":   {Warning("moves_with_gap", "Pod/billing/debug-x7", ""), false},
		"another Job":               {Warning("unfinished_work", "Job/shop/backup-2", ""), false},
	} {
		now := read.With(c.added)
		if same := now.WithDigest().Digest == read.WithDigest().Digest; same != c.covered {
			t.Errorf("with %s, the digest stays: %v", name, same)
		}
		if err := read.CoversWarnings(now.Findings); (err == nil) != c.covered {
			t.Errorf("with %s, a run finds: %v", name, err)
		}
	}
}

func TestAPassingWarningDoesNotStopARunsStart(t *testing.T) {
	read, job := Plan{Digest: "writes"}, Warning("unfinished_work", "Job/ci/build-x7k2", "").TransientIf(true)
	if err := read.CoversWarnings([]Finding{job}); err != nil {
		t.Error(err)
	}
	if read.With(job).WithDigest().Digest == read.WithDigest().Digest {
		t.Error("a plan that shows it has the digest of one that does not")
	}
}
