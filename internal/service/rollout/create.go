package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/validate"
)

// maxRequests is how many requests one can have, all of which are made in one transaction.
const maxRequests = 1000

// Create makes a request for each cluster that the selector matches, or none. Its input has passed validate.Rollout.
func (s *Service) Create(ctx context.Context, caller auth.Caller, spec waves.Rollout) (View, error) {
	spec = spec.WithDefaults()
	spec.Name = cmp.Or(spec.Name, all.DefaultName(spec.Kind, spec.Patch))
	if spec.Name == "" {
		return View{}, input.Errors{{Pointer: "/name", Detail: "is needed for this kind: the enablement's name, or * for each that a cluster has"}}
	}
	if err := s.db.RequireRequester(ctx, caller, "make", "a rollout"); err != nil {
		return View{}, err
	}
	source, err := s.requests.SourceOf(ctx, caller)
	if err != nil {
		return View{}, err
	}
	clusters, err := s.selectClusters(ctx, caller, spec)
	if err != nil {
		return View{}, err
	}
	id := state.NewID("rol")
	if err := s.db.Update(ctx, caller, func(tx *state.Tx) error { return create(ctx, s.requests.In(tx), id, spec, source, clusters) }); err != nil {
		return View{}, err
	}
	return s.Get(ctx, caller, id)
}

func (s *Service) selectClusters(ctx context.Context, caller auth.Caller, spec waves.Rollout) ([]store.Cluster, error) {
	visible, err := s.targets.Visible(ctx, caller)
	if err != nil {
		return nil, err
	}
	clusters, err := targets.Select(visible, spec.Selector)
	if err != nil {
		return nil, err
	}
	return clusters, spec.ValidateNames(lo.Map(visible, func(c store.Cluster, _ int) waves.Cluster { return targets.Selectable(c) })).OrNil()
}

func onlySkipped(skipped []store.Skipped) error {
	return input.Errors{{Pointer: "/selector", Detail: fmt.Sprintf("matches only clusters that would be skipped, such as %s: %s", skipped[0].ClusterName, skipped[0].Why)}}
}

// skip is why a cluster, or one of its enablements, gets no request.
type skip string

func (s skip) Error() string { return string(s) }

func create(ctx context.Context, tx *request.Tx, id string, spec waves.Rollout, source auth.Source, clusters []store.Cluster) error {
	// Locked before their specs are read, so that no other change can come between that and the request.
	if err := tx.LockClusters(ctx, targets.IDs(clusters)); err != nil {
		return fmt.Errorf("locking the clusters: %w", err)
	}
	held, err := tx.ListEnablementsOn(ctx, targets.IDs(clusters))
	if err != nil {
		return fmt.Errorf("listing the clusters' enablements: %w", err)
	}
	var requested []waves.Cluster
	skipped := []store.Skipped{}
	for _, cluster := range clusters {
		for _, enablement := range enablementsOn(cluster, spec, held, tx.Actor) {
			member, err := childFor(ctx, tx.Tx, spec, cluster, enablement)
			if why, skips := errors.AsType[skip](err); skips {
				skipped = append(skipped, store.Skipped{ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cmp.Or(member.Team, cluster.Team), Why: string(why)})
				continue
			} else if err != nil {
				return err
			}
			requested = append(requested, targets.Selectable(cluster))
			if len(requested) > maxRequests {
				return input.Errors{{Pointer: "/selector", Detail: fmt.Sprintf("would make over %d requests; narrow it", maxRequests)}}
			}
			member.Requester, member.Source, member.ParentID = tx.Actor, source, id
			if err := tx.CreateChild(ctx, member); err != nil {
				return err
			}
		}
	}
	if len(requested) == 0 {
		return onlySkipped(skipped)
	}
	if err := spec.ValidateWaves(requested).OrNil(); err != nil {
		return err
	}
	if _, err := tx.CreateRollout(ctx, store.CreateRolloutParams{ID: id, Spec: spec, Skipped: skipped, RequesterID: tx.Actor.ID, RequesterName: tx.Actor.Name}); err != nil {
		return fmt.Errorf("storing the rollout: %w", err)
	}
	selector, _ := json.Marshal(spec.Selector) // Strings always encode.
	return tx.Audit(ctx, "rollout.created", audit.Subject{}, audit.Details{
		"rollout": id, "kind": spec.Kind, "name": spec.Name, "selector": string(selector), "reason": spec.Reason,
		"requests": strconv.Itoa(len(requested)), "skipped": strconv.Itoa(len(skipped)),
	})
}

// enablementsOn gives the enablements that a rollout is for on a cluster. Where there is none, it gives one with no ID.
func enablementsOn(cluster store.Cluster, spec waves.Rollout, held []store.Enablement, caller auth.Caller) (found []store.Enablement) {
	for _, enablement := range held {
		isNamed := enablement.Name == spec.Name || spec.Name == waves.EveryName && state.EnablementObject(enablement).IsVisibleTo(caller)
		if enablement.ClusterID == cluster.ID && enablement.Kind == spec.Kind && isNamed {
			found = append(found, enablement)
		}
	}
	if len(found) == 0 {
		return []store.Enablement{{Name: spec.Name}}
	}
	return found
}

// childFor makes the request for one enablement, or returns a skip.
func childFor(ctx context.Context, tx *state.Tx, spec waves.Rollout, cluster store.Cluster, enablement store.Enablement) (member request.Child, err error) {
	member.Cluster = cluster
	member.NewRequest = request.NewRequest{Cluster: cluster.ID, Kind: spec.Kind, Name: enablement.Name, Action: kind.ActionApply, Reason: spec.Reason}
	member.Team = targets.GrantedTeam(tx.Actor, cluster, spec.Kind, nil)
	switch exists := enablement.ID != ""; {
	case member.Team == "" || exists && !state.EnablementObject(enablement).Allows(tx.Actor, auth.Requester):
		return member, skip("The requester may not ask for this there.")
	case !exists && spec.Name == waves.EveryName:
		return member, skip("It has no " + spec.Kind + " enablement.")
	case !exists && !spec.Create:
		return member, skip("It has no " + spec.Kind + " enablement named " + spec.Name + ", and the rollout does not have `create`.")
	}
	unfinished, err := tx.UnfinishedRequests(ctx, cluster.ID)
	if err != nil {
		return member, err
	}
	// The patch is for the spec as it stands, and would undo whatever such a request is for.
	if i := slices.IndexFunc(unfinished, func(other store.Request) bool { return other.Kind == spec.Kind && other.Name == enablement.Name }); i >= 0 {
		return member, skip("Its enablement " + enablement.Name + " has an unfinished request, " + unfinished[i].ID + ofRollout(unfinished[i]) + ".")
	} else if err := skipIfHalfDone(ctx, tx, spec, enablement); err != nil {
		return member, err
	}
	if member.Spec, err = patchedSpec(spec, cluster, enablement); err != nil {
		return member, err
	}
	team := targets.GrantedTeam(tx.Actor, cluster, spec.Kind, member.Spec)
	if team == "" || team != cluster.Team && enablement.ID != "" && team != enablement.Holder {
		return member, skip("The cluster does not grant this to the requester's team.")
	}
	member.Team = team
	return member, nil
}

// skipIfHalfDone lets a rollout finish or undo what a rollout has left. Half of anyone else's change is theirs to decide on.
func skipIfHalfDone(ctx context.Context, tx *state.Tx, spec waves.Rollout, enablement store.Enablement) error {
	if enablement.ID != "" && enablement.Spec == nil && !spec.Create {
		return skip("Its enablement " + enablement.Name + " has no spec to patch, since its first run did not finish.")
	} else if enablement.Unfinished == nil {
		return nil
	}
	stopped, err := tx.GetRequest(ctx, enablement.Unfinished.RequestID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("reading the request that left the enablement unfinished: %w", err)
	} else if stopped.ParentID == "" || IsUpgrade(stopped.ParentID) {
		return skip("Its enablement " + enablement.Name + " was left half changed by the request " + enablement.Unfinished.RequestID + ". Finish or undo that first.")
	}
	return nil
}

// ofRollout tells someone who sends a rollout twice where the first one is.
func ofRollout(request store.Request) string {
	if request.ParentID == "" {
		return ""
	}
	return ", of the " + store.ParentNoun(request.ParentID) + " " + request.ParentID
}

// patchedSpec is checked and normalised as if it had come in a request.
func patchedSpec(spec waves.Rollout, cluster store.Cluster, enablement store.Enablement) (json.RawMessage, error) {
	patched, err := spec.Patched(enablement.Spec)
	if err != nil {
		return nil, err
	}
	parsed, err := input.Parse(patched)
	if err != nil {
		return nil, input.Errors{{Pointer: "/patch", Detail: fmt.Sprintf("gives a spec that cannot be used on %s: %v", cluster.Name, err)}}
	}
	var errs input.Errors
	for _, invalid := range validate.Spec(all.Named(spec.Kind), parsed) {
		errs.Add("/patch"+invalid.Pointer, "%s (in the spec that %s would get)", invalid.Detail, cluster.Name)
	}
	if err := errs.OrNil(); err != nil {
		return nil, err
	}
	return json.Marshal(parsed)
}
