package rollout

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/store"
)

// giveTurns moves on those of a wave's tracks that have room in it. An upgrade's have a gate before each turn, which a worker looks at.
func (r *transaction) giveTurns(ctx context.Context, left []*track) error {
	free := lo.Reject(inTurn(left, r.Spec.Concurrency), func(t *track, _ int) bool { return t.isBusy() })
	for _, t := range free {
		t.Progress.Started = true
	}
	if r.Upgrade != nil {
		return r.askForLooks(ctx, lo.Filter(free, func(t *track, _ int) bool { return t.needsLook(r.Now) }))
	}
	free = lo.Filter(free, func(t *track, _ int) bool {
		next, _ := t.next()
		return next.Turn == store.TurnAwaited
	})
	if err := r.lock(ctx, clustersOf(free)); err != nil {
		return err
	}
	for _, t := range free {
		if _, err := r.giveTurn(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// inTurn picks those of a wave's unfinished tracks that are under way, and those that may start beside them.
func inTurn(left []*track, concurrency int) []*track {
	underway, waiting := lo.FilterReject(left, func(t *track, _ int) bool { return t.isUnderway() })
	waiting = lo.Reject(waiting, func(t *track, _ int) bool { return t.isBusy() })
	return append(underway, waiting[:min(max(0, concurrency-len(underway)), len(waiting))]...)
}

// giveTurn lets a track's next request start, and first makes it if need be. It needs the cluster's lock, and says what the request has to wait for, if anything.
func (r *transaction) giveTurn(ctx context.Context, t *track) (waits string, err error) {
	next, found := t.next()
	if !found {
		stage := t.stage()
		if waits, _, err = r.makeRequest(ctx, t, stage.Unmade[0], ""); waits == "" {
			stage.Unmade = stage.Unmade[1:]
		}
		return waits, err
	}
	member, err := r.GetRequest(ctx, next.ID)
	switch {
	case err != nil:
		return "", fmt.Errorf("reading the request %s: %w", next.ID, err)
	case member.Preview:
		return r.makeFromPreview(ctx, t, member)
	case member.State != store.Queued || member.Turn != store.TurnAwaited:
		return "", nil
	}
	member.Turn = store.TurnGiven
	return "", r.requests.Wake(ctx, &member)
}

// takeTurnBack keeps a request that has not started yet from doing so.
func (r *transaction) takeTurnBack(ctx context.Context, t *track) error {
	given := lo.Filter(t.members, func(member Member, _ int) bool { return member.Turn == store.TurnGiven && member.State == store.Queued })
	return r.editMembers(ctx, given, func(member *store.Request) error {
		awaitTurnAgain(member)
		return r.requests.Save(ctx, member)
	})
}

func awaitTurnAgain(member *store.Request) {
	if member.Turn == store.TurnGiven {
		member.Turn = store.TurnAwaited
	}
}

// unmadeOf asks for what a stage's preview or request did.
func unmadeOf(member store.Request) store.Unmade {
	staging := *member.Staging
	staging.Ahead = nil
	return store.Unmade{Request: plan.Proposal{Kind: member.Kind, Name: member.Name, Action: member.Action, Adopt: member.Adopt, Spec: member.Spec}, Staging: staging}
}

func (r *transaction) makeFromPreview(ctx context.Context, t *track, preview store.Request) (waits string, err error) {
	waits, made, err := r.makeRequest(ctx, t, unmadeOf(preview), preview.ID)
	if err != nil || made || waits != "" {
		return waits, err
	}
	preview.Turn, preview.StateDetail = store.TurnExcused, "It was left out, since its enablement has been removed or changed meanwhile."
	return "", r.requests.Save(ctx, &preview)
}

// makeRequest makes one for the present stage, with whatever others have changed in its enablement's spec. It makes none where it cannot keep that.
func (r *transaction) makeRequest(ctx context.Context, t *track, unmade store.Unmade, previewID string) (waits string, made bool, err error) {
	asked := &unmade.Request
	unfinished, err := r.UnfinishedRequests(ctx, t.ClusterID)
	if err != nil {
		return "", false, err
	}
	// It may yet change the spec. One that has no approval is superseded, as by any newer request.
	if other, found := lo.Find(unfinished, func(other store.Request) bool {
		return other.Kind == asked.Kind && other.Name == asked.Name && (other.State == store.Planning || other.State.IsApproved())
	}); found {
		return fmt.Sprintf("It waits for the request %s, for %s %s, which is %s.", other.ID, other.Kind, other.Name, other.State.Words()), false, nil
	}
	held, err := r.ListEnablementsOn(ctx, []string{t.ClusterID})
	if err != nil {
		return "", false, fmt.Errorf("listing the cluster's enablements: %w", err)
	}
	var current json.RawMessage
	if i := slices.IndexFunc(held, func(e store.Enablement) bool { return e.Kind == asked.Kind && e.Name == asked.Name }); i >= 0 {
		current = held[i].Spec
	}
	if asked.Spec, made = rebased(*asked, unmade.Staging.Base, current); !made {
		return "", false, nil
	}
	return "", true, r.createMember(ctx, t, t.stage().Number, unmade, previewID)
}

// createMember makes the preview or the request of a stage, in the name of whoever has asked for the parent.
func (r *transaction) createMember(ctx context.Context, t *track, stage int32, unmade store.Unmade, previewID string) error {
	cluster, err := r.GetCluster(ctx, t.ClusterID)
	if err != nil {
		return fmt.Errorf("reading the cluster: %w", err)
	}
	asked, by := unmade.Request, r.Requester
	return r.requests.CreateChild(ctx, request.Child{
		NewRequest: request.NewRequest{
			Cluster: cluster.ID, Kind: asked.Kind, Name: asked.Name, Action: lo.CoalesceOrEmpty(asked.Action, kind.ActionApply), Adopt: asked.Adopt, Spec: asked.Spec, Reason: r.Spec.Reason,
		},
		Requester: auth.Caller{ID: r.RequesterID, Name: r.RequesterName, Memberships: by.Rights, Makers: by.Makers, PersonID: by.PersonID, PersonName: by.PersonName},
		ParentID:  r.ID, Cluster: cluster, Team: cluster.Team, Source: by.Source, Wave: t.Wave, Stage: stage, Staging: &unmade.Staging, PreviewID: previewID,
	})
}
