package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const (
	defaultSoak = "30m"
	// The versions of a selector's clusters are read while the caller waits, so many at once, and for only so long.
	versionReaders = 32
	versionTimeout = 40 * time.Second
)

// NewUpgrade has passed validate.Upgrade. It has a cluster or a selector.
type NewUpgrade struct {
	store.Upgrade
	Cluster     string
	Waves       []waves.Wave
	Concurrency int
}

// candidate is a cluster that an upgrade is asked for, with its hop or why it cannot take it.
type candidate struct {
	store.Cluster
	hop     plan.Hop
	refusal error
}

// Create stores an upgrade, and has a worker outline it on each cluster.
func (u *Upgrades) Create(ctx context.Context, caller auth.Caller, asked NewUpgrade) (UpgradeView, error) {
	asked.Soak = cmp.Or(asked.Soak, defaultSoak)
	// Each cluster has its own soak, so the waves have none between them.
	spec := waves.Rollout{Selector: lo.FromPtr(asked.Selector), Waves: asked.Waves, Concurrency: asked.Concurrency, Soak: "0s", Reason: asked.Reason}.WithDefaults()
	candidates, err := u.candidatesFor(ctx, caller, asked, spec)
	if err != nil {
		return UpgradeView{}, err
	}
	source, err := u.requests.SourceOf(ctx, caller)
	if err != nil {
		return UpgradeView{}, err
	}
	params := store.CreateRolloutParams{
		ID: state.NewID(store.UpgradePrefix), Spec: spec, Upgrade: &asked.Upgrade, Skipped: []store.Skipped{}, RequesterID: caller.ID, RequesterName: caller.Name,
		Requester: &store.Requester{Rights: caller.Memberships, Makers: caller.Makers, PersonID: caller.PersonID, PersonName: caller.PersonName, Source: source},
	}
	if err := u.findHops(ctx, params.ID, asked.Upgrade, candidates); err != nil {
		return UpgradeView{}, err
	}
	if err := u.db.Update(ctx, caller, func(tx *state.Tx) error { return createUpgrade(ctx, tx, params, candidates) }); err != nil {
		return UpgradeView{}, err
	}
	return u.advanceAndGet(ctx, caller, params.ID)
}

// candidatesFor leaves an upgrade to a cluster's own team, since it changes all that is on it.
func (u *Upgrades) candidatesFor(ctx context.Context, caller auth.Caller, asked NewUpgrade, spec waves.Rollout) ([]candidate, error) {
	if asked.Selector == nil {
		cluster, err := u.targets.Resolve(ctx, caller, asked.Cluster, "upgrade", auth.Viewer)
		if err != nil {
			return nil, err
		}
		object := state.Object{Name: "the cluster " + cluster.Name, Subject: state.ClusterSubject(cluster)}
		return []candidate{{Cluster: cluster}}, u.db.RequireRole(ctx, caller, "upgrade", object, auth.Requester)
	}
	if err := u.db.RequireRequester(ctx, caller, "make", "an upgrade"); err != nil {
		return nil, err
	}
	clusters, err := u.selectClusters(ctx, caller, spec)
	if len(clusters) > maxRequests {
		return nil, input.Errors{{Pointer: "/selector", Detail: fmt.Sprintf("matches over %d clusters; narrow it", maxRequests)}}
	}
	return lo.Map(clusters, func(cluster store.Cluster, _ int) candidate {
		if !state.TeamObject(cluster.Team).Allows(caller, auth.Requester) {
			return candidate{Cluster: cluster, refusal: skip("The requester may not upgrade it.")}
		}
		return candidate{Cluster: cluster}
	}), err
}

func (u *Upgrades) findHops(ctx context.Context, id string, asked store.Upgrade, candidates []candidate) error {
	reading, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	var readers errgroup.Group
	readers.SetLimit(versionReaders)
	for i := range candidates {
		if c := &candidates[i]; c.refusal == nil {
			readers.Go(func() error {
				c.hop, c.refusal = u.targets.FindHop(reading, c.Cluster, targets.Session{Name: id}, asked.To, asked.Rollback)
				if _, isInput := errors.AsType[input.Errors](c.refusal); isInput || problem.Is(c.refusal) {
					return nil
				}
				return c.refusal
			})
		}
	}
	return readers.Wait()
}

func createUpgrade(ctx context.Context, tx *state.Tx, params store.CreateRolloutParams, candidates []candidate) error {
	if err := admit(ctx, tx, *params.Upgrade, candidates); err != nil {
		return err
	}
	taken, refused := lo.FilterReject(candidates, func(c candidate, _ int) bool { return c.refusal == nil })
	for _, c := range refused {
		params.Skipped = append(params.Skipped, store.Skipped{ClusterID: c.ID, ClusterName: c.Name, Team: c.Team, Why: audit.Storable(c.whyRefused())})
	}
	asked := params.Upgrade
	switch {
	case len(taken) > 0:
	case asked.Selector == nil || lo.EveryBy(refused, func(c candidate) bool { return problem.Is(c.refusal, problem.Conflict) }):
		return refused[0].refusal
	default:
		return onlySkipped(params.Skipped)
	}
	if err := params.Spec.ValidateWaves(lo.Map(taken, func(c candidate, _ int) waves.Cluster { return targets.Selectable(c.Cluster) })).OrNil(); err != nil {
		return err
	}
	if _, err := tx.CreateRollout(ctx, params); err != nil {
		return fmt.Errorf("storing the upgrade: %w", err)
	}
	for _, c := range taken {
		if err := tx.CreateTrack(ctx, params.ID, c.ID, store.Standing{Hop: c.hop}); err != nil {
			return fmt.Errorf("storing the upgrade's clusters: %w", err)
		}
	}
	flag := func(isSet bool) string { return lo.Ternary(isSet, "true", "") }
	subject, details := state.ClusterSubject(taken[0].Cluster), audit.Details{
		"upgrade": params.ID, "version": asked.To, "rollback": flag(asked.Rollback), "adopt": flag(asked.Options.Adopt), "preview": flag(asked.Preview), "reason": asked.Reason,
	}
	if asked.Selector != nil {
		selector, _ := json.Marshal(asked.Selector) // Strings always encode.
		subject, details["selector"], details["clusters"], details["skipped"] = audit.Subject{}, string(selector), strconv.Itoa(len(taken)), strconv.Itoa(len(refused))
	}
	return tx.Audit(ctx, "upgrade.created", subject, details)
}

// admit locks the candidates, and refuses those that have an upgrade already or have changed hands.
func admit(ctx context.Context, tx *state.Tx, asked store.Upgrade, candidates []candidate) error {
	if err := tx.LockClusters(ctx, lo.Map(candidates, func(c candidate, _ int) string { return c.ID })); err != nil {
		return fmt.Errorf("locking the clusters: %w", err)
	}
	for i, c := range candidates {
		locked, err := tx.LockRegisteredCluster(ctx, c.ID)
		if err == nil && locked.Team != c.Team {
			err = problem.New(problem.Conflict, "The cluster has just moved to another team.")
		}
		if _, isSkip := errors.AsType[skip](c.refusal); err == nil && !asked.Preview && !isSkip {
			err = tx.RequireNoUpgrade(ctx, c.ID, "Go on with that one, or cancel it.")
		}
		if problem.Is(err) {
			candidates[i].refusal = err
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c candidate) whyRefused() string {
	if invalid, isInput := errors.AsType[input.Errors](c.refusal); isInput {
		return "For it, `to` " + invalid[0].Detail + "."
	}
	return c.refusal.Error()
}
