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
		t.Run(name, func(t *testing.T) {
			now := read.With(c.added)
			equal(t, "whether the digest stays", now.WithDigest().Digest == read.WithDigest().Digest, c.covered)
			wantCovered(t, read.CoversWarnings(now.Findings), c.covered)
		})
	}
}

func TestATransientWarningDoesNotStopARunsStart(t *testing.T) {
	read, job := Plan{Digest: "writes"}, Warning("unfinished_work", "Job/ci/build-x7k2", "").TransientIf(true)
	if err := read.CoversWarnings([]Finding{job}); err != nil {
		t.Error(err)
	}
	if read.With(job).WithDigest().Digest == read.WithDigest().Digest {
		t.Error("a plan that shows it has the digest of one that does not")
	}
}

// digestInput is a plan with one of everything that a digest covers.
type digestInput struct {
	owner    Owner
	resource fake
	purpose  string
	finding  Finding
	rollback *Rollback
}

func digestOf(t *testing.T, edit func(*digestInput)) string {
	in := digestInput{
		owner: us, purpose: "thing", finding: Warning("not_ready", "a", "It starts."),
		resource: fake{want: large, effects: Effects{Adds}, extra: changing(RoleAccess{Role: "a", TrustGained: pods, Gained: reading})},
		rollback: NewRollback(wanting(thing("undo")), nil),
	}
	edit(&in)
	desired := wanting(DesiredResource{Resource: in.resource, Purpose: in.purpose})
	desired.Findings, desired.Rollback = []Finding{in.finding}, in.rollback
	return planOf(t, desired, Inventory{Owner: in.owner}).WithDigest().Digest
}

// Approvals quote digests that earlier versions of Fitout have stored.
const storedDigest = "sha256:9effde6a67aaea18e24a682064848e59992bb1a616a3ed519981ba524d7d7fb5"

func TestTheDigestCoversWhatIsApprovedAndNothingElse(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*digestInput)
		same bool
	}{
		"the same plan":       {func(*digestInput) {}, true},
		"a purpose":           {func(in *digestInput) { in.purpose = "reworded" }, true},
		"a note":              {func(in *digestInput) { in.resource.extra.Note = "a note" }, true},
		"a warning's message": {func(in *digestInput) { in.finding.Message = "Reworded." }, true},
		"a warning's code":    {func(in *digestInput) { in.finding.Code = "in_use" }, false},
		"the cluster":         {func(in *digestInput) { in.owner.Cluster = "clu_2" }, false},
		"a field":             {func(in *digestInput) { in.resource.want = small }, false},
		"an effect":           {func(in *digestInput) { in.resource.effects = Effects{MovesPods} }, false},
		"the rollback":        {func(in *digestInput) { in.rollback = nil }, false},
		"a trustee": {func(in *digestInput) {
			in.resource.extra = changing(RoleAccess{Role: "a", TrustGained: []string{"everyone"}, Gained: reading})
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := digestOf(t, c.edit); (got == storedDigest) != c.same {
				t.Errorf("the digest is %s, want it to be the stored one: %t", got, c.same)
			}
		})
	}
}
