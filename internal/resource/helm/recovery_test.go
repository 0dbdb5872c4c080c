package helm_test

import (
	"testing"

	status "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kube"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

// write makes so many of the writes that a release needs, or all of them for -1, and stops there.
func (s scene) write(wanted helm.Release, count int) {
	s.Helper()
	decision := s.Decide(wanted)
	s.Remember(decision)
	for i, write := range decision.Writes {
		if i == count {
			return
		}
		kt.Must(write.Do(s.Context()))(s)
	}
}

// Every write lands and loses its answer, so the run starts over from each state that a crash could leave.
func testCrashAfterEveryWrite(s scene) {
	problem := s.Fault(sandbox.Fault{Effect: sandbox.LoseResponse, WritesOnly: true})
	s.Apply(s.release)
	s.token()
	s.wantContents("keys, leaflet, server, settings, v1 deployed")
	if problem.Hits() != 6 {
		s.Errorf("four objects and one revision took %d writes", problem.Hits())
	}

	s.release.Version = "1.1.0"
	s.Apply(s.with(helm.Values{"size": "large", "leaflet": false, "group": s.group()}))
	s.token()
	s.wantContents("keys, server, settings, v1 superseded, v2 deployed")
	s.Apply()
	s.wantContents("")
}

// A read that fails must never pass for an object that is missing.
func testFailureOfEveryRead(s scene) {
	s.Apply(s.release)
	claim := plan.Claim{Owner: s.Owner}
	for _, observe := range []func() (plan.Observation, error){
		func() (plan.Observation, error) {
			return s.with(helm.Values{"leaflet": false}).Observe(s.Context(), claim)
		},
		func() (plan.Observation, error) { return s.release.ObserveRemoval(s.Context(), claim) },
	} {
		want := kt.Must(observe())(s)
		for skip, hit := 0, true; hit; skip++ {
			problem := s.Fault(sandbox.Fault{Effect: sandbox.ServerError, Skip: skip, Times: 1})
			got, err := observe()
			problem.Remove()
			hit = problem.Hits() > 0
			if _, known := kube.Classify(err); !known && (err != nil || len(got.Writes) != len(want.Writes) || len(plan.Diff(got.Have, want.Have)) > 0) {
				s.Errorf("a failure of call %d gave %v and %+v", skip, err, got)
			}
		}
	}
}

func (s scene) setStatus(revision int, to status.Status) {
	s.Helper()
	store := storage.Init(driver.NewSecrets(s.env.Admin.CoreV1().Secrets(s.release.Namespace)))
	record := kt.Must(store.Get(s.release.Name, revision))(s).(*release.Release)
	record.SetStatus(to, "")
	kt.Check(s, store.Update(record))
}

func testUnfinishedStatuses(outer scene) {
	for _, left := range []status.Status{status.StatusPendingInstall, status.StatusPendingUpgrade, status.StatusPendingRollback, status.StatusFailed} {
		outer.T.Run(left.String(), func(t *testing.T) {
			s := outer
			s.T, s.Enablement = t, kindtest.New(t, s.env)
			s.release.Kube, s.release.Namespace = s.Kube, s.env.Namespace(t)
			s.Apply(s.release)

			larger := s.with(helm.Values{"size": "large"})
			approved := s.Plan(larger)
			s.write(larger, 2)
			s.setStatus(2, left)
			kt.Check(s, s.Execute(approved, larger))
			s.token()
			s.wantContents("keys, leaflet, server, settings, v1 superseded, v2 deployed")

			// With every object in place, a new plan must still finish the job.
			s.setStatus(2, left)
			s.Apply(larger)
			s.wantContents("keys, leaflet, server, settings, v1 superseded, v2 deployed")
		})
	}
}

func testAbandonedAttempt(s scene) {
	abandoned := s.with(extraConfigMap("orphan"))
	s.write(abandoned, len(s.Decide(abandoned).Writes)-1)
	s.wantContents("keys, leaflet, orphan, server, settings, v1 pending-install")
	s.Apply(s.release)
	s.wantContents("keys, leaflet, server, settings, v1 failed, v2 deployed")
}

func testRemovalCalledOff(s scene) {
	s.Apply(s.release)
	for _, write := range kt.Must(s.release.ObserveRemoval(s.Context(), plan.Claim{Owner: s.Owner}))(s).Writes[:3] {
		kt.Must(write.Do(s.Context()))(s)
	}
	kt.WantText(s, s.contents(), "v1 uninstalling")
	s.Apply(s.release)
	s.token()
	s.wantContents("keys, leaflet, server, settings, v1 failed, v2 deployed")
}
