package rollout

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// readTimeout makes a look at a dead endpoint give its worker back.
const readTimeout = 4 * time.Minute

// sight is what one look at a cluster has found.
type sight struct {
	// left is what is left to do. A read that failed is a blocker in it.
	left plan.Upgrade
	// specs are those that left was made from, and approved the requests that an upgrade has listed for the way back.
	specs    specs
	approved []plan.Proposal
	health   planner.Health
	sighting planner.Sighting
	// baseline is set by the look that has taken it.
	baseline json.RawMessage
}

// Look outlines an upgrade of one cluster, or judges the gate that it stands at.
func (u *Upgrades) Look(ctx context.Context, job LookJob) error {
	return u.withLook(ctx, job, func(parent store.Rollout, t *track) (answer, error) {
		seen, err := u.see(ctx, parent, t)
		return func(r *transaction, t *track) error {
			if r.State == store.RolloutPlanning {
				return r.storeOutline(ctx, t, seen)
			}
			return r.passGate(ctx, t, seen)
		}, err
	})
}

func (u *Upgrades) see(ctx context.Context, parent store.Rollout, t *track) (seen sight, err error) {
	cluster, err := u.db.Queries.GetCluster(ctx, t.ClusterID)
	if err != nil {
		return seen, fmt.Errorf("reading the cluster: %w", err)
	}
	stored, err := u.db.Queries.GetTrack(ctx, parent.ID, t.ClusterID)
	if err != nil {
		return seen, fmt.Errorf("reading the cluster's outline: %w", err)
	}
	asked := planner.Upgrade{Hop: t.Standing.Hop, Options: parent.Upgrade.Options, Underway: parent.State != store.RolloutPlanning}
	if parent.Aborts {
		asked.Hop = asked.Hop.Back()
	}
	seen.left.Hop = asked.Hop
	if cluster.UnregisteredAt != nil { // Only a preview lets that happen.
		seen.left.Findings = []plan.Advice{{Finding: plan.Blocker("cluster_gone", cluster.Name, "The cluster has been unregistered.")}}
		return seen, nil
	}
	if asked.Assessment, err = u.targets.LoadAssessment(ctx, cluster, targets.Session{Name: parent.ID, Background: true}); err != nil {
		return seen, err
	}
	seen.specs = specsOf(asked.Assessment)
	if seen.approved, err = u.listedWayBack(ctx, parent, stored, seen.specs); err != nil {
		return seen, err
	}
	asked.Approved = seen.approved

	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	// Health comes first: an update that ended between the two reads would otherwise show in neither.
	if asked.Underway {
		seen.readHealth(reading, planner.Gate{Assessment: asked.Assessment, Alarms: asked.Options.Alarms}, stored.Baseline, parent.Aborts)
	}
	left, sighting, err := asked.Run(reading, all.WithUpgradeOnly())
	if ctx.Err() != nil {
		return seen, ctx.Err()
	} else if err != nil {
		failed := planner.ReadFailed(resource.Explain(err))
		failed.Message = audit.Storable(failed.Message)
		left.Findings = []plan.Advice{{Finding: failed}}
	}
	seen.left, seen.sighting = left, sighting
	return seen, u.targets.RecordSighting(ctx, cluster, sighting)
}

// readHealth takes the baseline at the first gate. An abort needs none, since it only waits for updates.
func (s *sight) readHealth(ctx context.Context, gate planner.Gate, baseline json.RawMessage, aborts bool) {
	var unread []string
	note := func(err error) {
		if err != nil {
			unread = append(unread, "Fitout could not check the cluster's health: "+resource.Explain(err).Describe())
		}
	}
	var err error
	if baseline != nil {
		note(json.Unmarshal(baseline, &gate.Since))
	} else if !aborts {
		if gate.Since, err = gate.Baseline(ctx); err == nil {
			s.baseline, err = json.Marshal(gate.Since)
		}
		note(err)
	}
	s.health, _, err = gate.Run(ctx)
	note(err)
	s.health.Unread = append(s.health.Unread, unread...)
}

func specsOf(assessment planner.Assessment) specs {
	found := specs{}
	for kindName, byName := range assessment.Specs {
		for name, spec := range byName {
			if spec != nil {
				found[specKey(plan.Proposal{Kind: kindName, Name: name})] = spec
			}
		}
	}
	return found
}

// listedWayBack gives an abort its upgrade's list, and a rollback that of the upgrade which it undoes, if Fitout has made that.
func (u *Upgrades) listedWayBack(ctx context.Context, parent store.Rollout, stored store.Track, current specs) (_ []plan.Proposal, err error) {
	outline, hop := stored.Outline, stored.Standing.Hop
	if hop.Rollback {
		if outline, err = u.db.Queries.GetLastOutline(ctx, stored.ClusterID, hop.To, eks.MinorAfter(hop.To, 1)); err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return nil, fmt.Errorf("reading the upgrade that is to be undone: %w", err)
		}
	}
	if outline == nil || !hop.Rollback && !parent.Aborts {
		return nil, nil
	}
	return wayBack(*outline, current), nil
}

// storeOutline gives a track its stages, and has each of their requests previewed.
func (r *transaction) storeOutline(ctx context.Context, t *track, seen sight) error {
	left, requests := seen.left, proposalsOf(seen.left.Requests)
	if err := r.SaveTrackOutline(ctx, r.ID, t.ClusterID, &store.Outline{Upgrade: left, Specs: seen.specs.of(slices.Concat(requests, left.Abort))}); err != nil {
		return fmt.Errorf("storing the outline: %w", err)
	}
	findings := lo.Map(left.Findings, func(advice plan.Advice, _ int) plan.Finding { return advice.Finding })
	blocker, _ := plan.FirstBlocker(findings)
	// The digest of a plan covers its warnings as an approval does.
	t.Standing.Digest = plan.Plan{Digest: state.Fingerprint(left.Hop, left.Waits, left.Abort), Findings: findings}.WithDigest().Digest
	t.Standing.Blocker, t.Progress.Outlined = blocker.Message, true
	t.note(seen)

	soaks := left.From != left.To && !left.Rollback
	t.insert(stagesOf(left, seen.specs, soaks))
	var earlier int
	for i, stage := range t.Progress.Stages {
		for _, unmade := range stage.Unmade {
			unmade.Staging.Ahead = new(kind.AheadOf(left, earlier))
			if stage.Name == plan.StageControlPlane { // The preflight is about that step, and has no plan of its own for the rules to judge.
				unmade.Staging.Warnings, unmade.Staging.Waivers = warningsForRules(findings), r.Upgrade.Options.Waivers
			}
			if err := r.createMember(ctx, t, stage.Number, unmade, ""); err != nil {
				return err
			}
			earlier++
		}
		t.Progress.Stages[i].Unmade = nil
	}
	return nil
}

// warningsForRules keeps as much of them as a rule sees.
func warningsForRules(findings []plan.Finding) []plan.Finding {
	return lo.FilterMap(findings, func(found plan.Finding, _ int) (plan.Finding, bool) {
		return plan.Finding{Code: found.Code, Severity: found.Severity, Object: found.Object}, found.Severity == plan.SeverityWarning
	})
}

// stagesOf gives those of a hop that have something to do or to wait for.
func stagesOf(left plan.Upgrade, current specs, soaks bool) (stages []store.Stage) {
	unmade := current.staged(proposalsOf(left.Requests))
	for _, name := range left.Stages() {
		stage := store.Stage{
			Name:   name,
			Unmade: lo.Filter(unmade, func(_ store.Unmade, i int) bool { return left.Requests[i].Stage == name }),
			Waits:  messagesOf(left.Waits, func(wait plan.StageWait) bool { return wait.Stage == name }),
		}
		if len(stage.Unmade)+len(stage.Waits) > 0 || soaks && name == plan.StageSoak {
			stages = append(stages, stage)
		}
	}
	return stages
}

func proposalsOf(requests []plan.StagedRequest) []plan.Proposal {
	return lo.Map(requests, func(request plan.StagedRequest, _ int) plan.Proposal { return request.Proposal })
}

func messagesOf(waits []plan.StageWait, wanted func(plan.StageWait) bool) []string {
	return lo.FilterMap(waits, func(wait plan.StageWait, _ int) (string, bool) { return wait.Message, wanted(wait) })
}

// passGate judges a gate by a look, and gives the next request its turn if it is open.
func (r *transaction) passGate(ctx context.Context, t *track, seen sight) error {
	if seen.baseline != nil {
		if err := r.SaveTrackBaseline(ctx, r.ID, t.ClusterID, seen.baseline); err != nil {
			return fmt.Errorf("storing the cluster's health: %w", err)
		}
	}
	t.note(seen)
	soak, _ := r.soakTime() // It was checked.
	g := gate{track: t, seen: seen, now: r.Now, soak: soak, aborts: r.Aborts}
	closed := g.judge()
	if err := r.auditEndedStages(ctx, t); err != nil {
		return err
	}
	switch {
	case closed != nil:
		g.record(closed)
		return r.takeTurnBack(ctx, t)
	case t.Progress.Done:
		g.record(nil)
		return r.outdateEarlier(ctx, t)
	}
	waits, err := r.giveTurn(ctx, t)
	g.record(lo.Ternary(waits == "", nil, &obstacle{why: waits}))
	return err
}

func (r *transaction) auditEndedStages(ctx context.Context, t *track) error {
	for _, stage := range t.Progress.Stages {
		wasDone := slices.ContainsFunc(t.stored.Progress.Stages, func(before store.Stage) bool { return before.Number == stage.Number && before.Done })
		if stage.Done && !wasDone {
			details := audit.Details{"upgrade": r.ID, "stage": string(stage.Name), "aborts": lo.Ternary(stage.Aborts, "true", "")}
			if err := r.Audit(ctx, "upgrade.stage_ended", audit.Subject{Team: t.Team, ClusterID: t.ClusterID}, details); err != nil {
				return err
			}
		}
	}
	return nil
}

// outdateEarlier keeps a cluster's earlier upgrades from telling of a hold that is gone, or of a way back that this one has given up.
func (r *transaction) outdateEarlier(ctx context.Context, t *track) error {
	fields := []string{"holds"}
	if hop := t.Standing.Hop; hop.From != hop.To && !r.Aborts {
		fields = append(fields, "moved", "rollback_until", "rollback_needs", "no_rollback")
	}
	if err := r.OutdateStandings(ctx, fields, t.ClusterID); err != nil {
		return fmt.Errorf("updating the cluster's earlier upgrades: %w", err)
	}
	return nil
}
