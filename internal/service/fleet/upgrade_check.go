package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// UpgradeQuestion is what to check a cluster for. See NewUpgradeCheck in api/openapi.yaml.
type UpgradeQuestion struct {
	To       string
	Rollback bool
	Images   map[string]string
}

// UpgradeCheck is a preflight as a caller sees it. It is not stored.
type UpgradeCheck struct {
	Cluster targets.Cluster
	plan.Hop
	Advice    []plan.Advice
	CheckedAt time.Time
}

// UpgradeCheckState has the values of that schema.
type UpgradeCheckState string

// The states. A check that could not run is a warning, so on a cluster that is ready all have run.
const (
	UpgradeReady    UpgradeCheckState = "ready"
	UpgradeWarnings UpgradeCheckState = "warnings"
	UpgradeBlocked  UpgradeCheckState = "blocked"
)

// State goes by the most severe finding.
func (c UpgradeCheck) State() UpgradeCheckState {
	has := func(severity plan.Severity) bool {
		return slices.ContainsFunc(c.Advice, func(advice plan.Advice) bool { return advice.Severity == severity })
	}
	switch {
	case has(plan.SeverityBlocker):
		return UpgradeBlocked
	case has(plan.SeverityWarning):
		return UpgradeWarnings
	}
	return UpgradeReady
}

// CheckUpgrade says what stands in the way of an upgrade, and what that would do. It is for those who could have the cluster assessed.
func (s *Service) CheckUpgrade(ctx context.Context, caller auth.Caller, reference string, question UpgradeQuestion) (check UpgradeCheck, _ error) {
	cluster, err := s.openAssessed(ctx, caller, reference, "make an", auth.Requester)
	if err != nil {
		return check, err
	}
	reading, cancel := withReadTimeout(ctx)
	defer cancel()
	session := targets.Session{Name: cluster.ID}
	check = UpgradeCheck{Cluster: targets.View(cluster).ShownTo(caller), CheckedAt: time.Now()}
	if check.Hop, err = s.targets.FindHop(reading, cluster, session, question.To, question.Rollback); err != nil {
		return check, err
	}
	assessment, err := s.targets.LoadAssessment(ctx, cluster, session)
	if err != nil {
		return check, err
	}
	asked := planner.Upgrade{Assessment: assessment, Hop: check.Hop, Options: kind.UpgradeOptions{Images: question.Images}}
	upgrade, sighting, err := asked.Run(reading, all.WithUpgradeOnly())
	if ctx.Err() != nil {
		return check, ctx.Err()
	} else if err != nil {
		upgrade.Findings = []plan.Advice{{Finding: readFailed(reading, err)}}
	}
	check.Advice = planner.Preflight(upgrade, sighting.KubernetesVersion)
	if !assessmentObject(cluster).ShowsTextTo(caller) {
		check.Advice = withhold.Advice(check.Advice)
	}
	return check, s.db.Update(ctx, caller, func(tx *state.Tx) error {
		return tx.Audit(ctx, "cluster.upgrade_checked", state.ClusterSubject(cluster), audit.Details{"from": check.From, "to": check.To, "state": string(check.State())})
	})
}
