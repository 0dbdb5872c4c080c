package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/rules/waves"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
	"github.com/fitout-eks/fitout/internal/validate"
)

// maxRollout is how many requests one can have, all of which are made in one transaction.
const maxRollout = 1000

// CreateRollout makes a request for each cluster that the selector matches, or none. The wish has passed CheckRollout.
func (s *Service) CreateRollout(ctx context.Context, caller auth.Caller, wish waves.Rollout) (RolloutView, error) {
	wish = wish.WithDefaults()
	if wish.Name = cmp.Or(wish.Name, all.DefaultName(wish.Kind, wish.Patch)); wish.Name == "" {
		return RolloutView{}, input.Errors{{Pointer: "/name", Detail: "is needed for this kind: the enablement's name, or * for each that a cluster has"}}
	}
	if err := s.requireRequester(ctx, caller, "make", "a rollout"); err != nil {
		return RolloutView{}, err
	}
	source := sourceOf(caller, nil)
	if err := s.requirePerson(ctx, caller, source); err != nil {
		return RolloutView{}, err
	}
	visible, err := s.visibleClusters(ctx, caller)
	if err != nil {
		return RolloutView{}, err
	}
	clusters, err := selectClusters(visible, wish.Selector)
	if err == nil {
		err = wish.CheckNames(selectables(visible)).OrNil()
	}
	if err != nil {
		return RolloutView{}, err
	}
	id := newID("rol")
	if err := s.inTxn(ctx, caller, func(t *txn) error { return t.createRollout(ctx, id, wish, source, clusters) }); err != nil {
		return RolloutView{}, err
	}
	return s.GetRollout(ctx, caller, id)
}

// skip is why a cluster, or one of its enablements, gets no request.
type skip string

func (s skip) Error() string { return string(s) }

func (t *txn) createRollout(ctx context.Context, id string, wish waves.Rollout, source auth.Source, clusters []store.Cluster) error {
	// Locked before their specs are read, so that no other change can come between that and the request.
	if err := t.LockClusters(ctx, clusterIDs(clusters)); err != nil {
		return fmt.Errorf("locking the clusters: %w", err)
	}
	held, err := t.ListEnablementsOn(ctx, clusterIDs(clusters))
	if err != nil {
		return fmt.Errorf("listing the clusters' enablements: %w", err)
	}
	var requested []waves.Cluster
	skipped := []store.Skipped{}
	for _, cluster := range clusters {
		for _, enablement := range targetsOn(cluster, wish, held, t.actor) {
			member, err := t.admitMember(ctx, wish, cluster, enablement)
			if why, skips := errors.AsType[skip](err); skips {
				skipped = append(skipped, store.Skipped{ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cmp.Or(member.team, cluster.Team), Why: string(why)})
				continue
			} else if err != nil {
				return err
			} else if requested = append(requested, selectable(cluster)); len(requested) > maxRollout {
				return input.Errors{{Pointer: "/selector", Detail: fmt.Sprintf("would make over %d requests; narrow it", maxRollout)}}
			}
			member.source, member.rolloutID = source, id
			if _, err := t.createRequest(ctx, member, ""); err != nil {
				return err
			}
		}
	}
	if len(requested) == 0 {
		return input.Errors{{Pointer: "/selector", Detail: fmt.Sprintf("matches only clusters that would be skipped, such as %s: %s", skipped[0].ClusterName, skipped[0].Why)}}
	}
	if err := wish.CheckWaves(requested).OrNil(); err != nil {
		return err
	}
	if _, err := t.CreateRollout(ctx, store.CreateRolloutParams{ID: id, Wish: wish, Skipped: skipped, RequesterID: t.actor.ID, RequesterName: t.actor.Name}); err != nil {
		return fmt.Errorf("storing the rollout: %w", err)
	}
	selector, _ := json.Marshal(wish.Selector) // Strings always encode.
	return t.audit(ctx, "rollout.created", audit.Subject{}, audit.Details{
		"rollout": id, "kind": wish.Kind, "name": wish.Name, "selector": string(selector), "reason": wish.Reason,
		"requests": strconv.Itoa(len(requested)), "skipped": strconv.Itoa(len(skipped)),
	})
}

// targetsOn gives the enablements that a wish is for on a cluster. Where there is none, it gives one with no ID.
func targetsOn(cluster store.Cluster, wish waves.Rollout, held []store.Enablement, caller auth.Caller) (targets []store.Enablement) {
	for _, enablement := range held {
		isNamed := enablement.Name == wish.Name || wish.Name == waves.EveryName && guardedEnablement(enablement).isVisibleTo(caller)
		if enablement.ClusterID == cluster.ID && enablement.Kind == wish.Kind && isNamed {
			targets = append(targets, enablement)
		}
	}
	if len(targets) == 0 {
		return []store.Enablement{{Name: wish.Name}}
	}
	return targets
}

func (t *txn) admitMember(ctx context.Context, wish waves.Rollout, cluster store.Cluster, enablement store.Enablement) (member admitted, err error) {
	member.cluster, member.named = cluster, true
	member.NewRequest = NewRequest{Cluster: cluster.ID, Kind: wish.Kind, Name: enablement.Name, Action: kind.ActionApply, Reason: wish.Reason}
	member.team = grantedTeam(t.actor, cluster, wish.Kind, nil)
	switch exists := enablement.ID != ""; {
	case member.team == "" || exists && !MayChange(t.actor, enablement):
		return member, skip("The requester may not ask for this there.")
	case !exists && wish.Name == waves.EveryName:
		return member, skip("It has no " + wish.Kind + " enablement.")
	case !exists && !wish.Create:
		return member, skip("It has no " + wish.Kind + " enablement named " + wish.Name + ", and the rollout does not have `create`.")
	}
	unfinished, err := t.unfinishedOn(ctx, cluster.ID)
	if err != nil {
		return member, err
	}
	// The patch is for the spec as it stands, and would undo whatever such a request is for.
	if i := slices.IndexFunc(unfinished, func(other store.Request) bool { return other.Kind == wish.Kind && other.Name == enablement.Name }); i >= 0 {
		return member, skip("Its enablement " + enablement.Name + " has an unfinished request, " + unfinished[i].ID + ofRollout(unfinished[i]) + ".")
	} else if enablement.ID != "" && enablement.State != store.EnablementActive {
		return member, skip("The last run of its enablement " + enablement.Name + " did not finish.")
	}
	if member.Spec, err = patchedSpec(wish, cluster, enablement); err != nil {
		return member, err
	}
	team := grantedTeam(t.actor, cluster, wish.Kind, member.Spec)
	if team == "" || team != cluster.Team && enablement.ID != "" && team != enablement.Holder {
		return member, skip("The cluster does not grant this to the requester's team.")
	}
	member.team = team
	return member, nil
}

// ofRollout tells someone who sends a rollout twice where the first one is.
func ofRollout(request store.Request) string {
	if request.RolloutID == "" {
		return ""
	}
	return ", of the rollout " + request.RolloutID
}

// patchedSpec is checked and normalised as if it had come in a request.
func patchedSpec(wish waves.Rollout, cluster store.Cluster, enablement store.Enablement) (json.RawMessage, error) {
	patched, err := wish.Patched(enablement.Spec)
	if err != nil {
		return nil, err
	}
	spec, err := input.Parse(patched)
	if err != nil {
		return nil, input.Errors{{Pointer: "/patch", Detail: fmt.Sprintf("gives a spec that cannot be used on %s: %v", cluster.Name, err)}}
	}
	var faults input.Errors
	for _, fault := range validate.Spec(all.Named(wish.Kind), spec) {
		faults.Add("/patch"+fault.Pointer, "%s (in the spec that %s would get)", fault.Detail, cluster.Name)
	}
	if err := faults.OrNil(); err != nil {
		return nil, err
	}
	return json.Marshal(spec)
}
