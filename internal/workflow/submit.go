package workflow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

const idempotencyKeyLifetime = input.Day

// NewRequest has passed CheckRequest.
type NewRequest struct {
	Cluster, Kind, Name, Action, Reason string
	Spec                                json.RawMessage
	Adopt                               bool
	// Version is that of the enablement as the caller read it, or 0.
	Version int64
}

// admitted is a wish that its caller may make, with its defaults filled in.
type admitted struct {
	NewRequest
	cluster store.Cluster
	// team is the one for which it is made.
	team string
	// named says that the caller chose its name.
	named     bool
	source    auth.Source
	preview   bool
	rolloutID string
}

// Submit stores a request and queues its planning. With a key, the same wish gives the same request again.
func (s *Service) Submit(ctx context.Context, caller auth.Caller, asked NewRequest, idempotencyKey string) (RequestView, error) {
	source := sourceOf(caller, nil)
	if err := s.requirePerson(ctx, caller, source); err != nil {
		return RequestView{}, err
	}
	wish, err := s.admit(ctx, caller, asked, source)
	if err != nil {
		return RequestView{}, err
	}
	var view RequestView
	err = s.inTxn(ctx, caller, func(t *txn) error {
		request, replayed, err := t.replay(ctx, idempotencyKey, wish.NewRequest)
		if err == nil && !replayed {
			request, err = t.createRequest(ctx, wish, idempotencyKey)
		}
		if err != nil {
			return err
		}
		view, err = viewRequest(ctx, t.Queries, request)
		return err
	})
	return view.shownTo(caller), err
}

func (s *Service) admit(ctx context.Context, caller auth.Caller, wish NewRequest, source auth.Source) (admitted, error) {
	cluster, err := s.resolveCluster(ctx, caller, wish.Cluster, "make a request for", auth.Requester)
	if err != nil {
		return admitted{}, err
	}
	named := wish.Name != ""
	wish.Cluster, wish.Name, wish.Action = cluster.ID, wish.EnablementName(), cmp.Or(wish.Action, kind.ActionApply)
	team, err := s.teamFor(ctx, caller, cluster, wish)
	return admitted{NewRequest: wish, cluster: cluster, team: team, named: named, source: source}, err
}

// EnablementName is the name that it gives, or else the one that follows from its spec.
func (w NewRequest) EnablementName() string { return cmp.Or(w.Name, all.DefaultName(w.Kind, w.Spec)) }

// replay finds the request that a key made before. A duplicate that arrives at the same moment waits for the first.
func (t *txn) replay(ctx context.Context, key string, wish NewRequest) (request store.Request, found bool, err error) {
	if key == "" {
		return request, false, nil
	}
	if err := t.LockName(ctx, "idempotency "+t.actor.ID+" "+key); err != nil {
		return request, false, fmt.Errorf("locking the idempotency key: %w", err)
	}
	used, err := t.FindIdempotencyKey(ctx, t.actor.ID, key)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return request, false, nil
	case err != nil:
		return request, false, fmt.Errorf("looking up the idempotency key: %w", err)
	case used.Fingerprint != wish.fingerprint():
		return request, false, Refuse(IdempotencyKeyReused, "This Idempotency-Key made the request %s, from another body. Use a new key.", used.RequestID)
	}
	if request, err = t.GetRequest(ctx, used.RequestID); err != nil {
		return request, false, fmt.Errorf("reading the key's request: %w", err)
	}
	return request, true, nil
}

func (w NewRequest) fingerprint() string {
	parts := []any{w.Cluster, w.Kind, w.Name, w.Action, w.Reason, w.Spec}
	if w.Adopt { // Stored fingerprints without it must still match.
		parts = append(parts, "adopt")
	}
	return fingerprint(parts...)
}

func (t *txn) createRequest(ctx context.Context, wish admitted, idempotencyKey string) (store.Request, error) {
	cluster, team := wish.cluster, wish.team
	if locked, err := t.lockCluster(ctx, cluster.ID); err != nil {
		return store.Request{}, err
	} else if locked.Team != cluster.Team {
		return store.Request{}, Refuse(Conflict, "The cluster has just moved to another team.")
	}
	enablement, err := t.EnsureEnablement(ctx, store.EnsureEnablementParams{
		ID: newID("enb"), ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cluster.Team, Kind: wish.Kind, Name: wish.Name, Holder: team, Preview: wish.preview,
	})
	if err != nil {
		return store.Request{}, fmt.Errorf("storing the enablement: %w", err)
	}
	if err := t.refuseAnothersName(ctx, enablement, team); err != nil {
		return store.Request{}, err
	}
	if err := t.refuseNamesake(ctx, enablement, wish); err != nil {
		return store.Request{}, err
	}
	if err := checkVersion("enablement", wish.Version, enablement.Changes); err != nil {
		return store.Request{}, err
	}
	request, err := t.CreateRequest(ctx, store.CreateRequestParams{
		ID: newID("req"), EnablementID: enablement.ID, ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cluster.Team,
		Kind: wish.Kind, Name: wish.Name, Action: wish.Action, Spec: wish.Spec, Reason: wish.Reason,
		RequesterID: t.actor.ID, RequesterName: t.actor.Name, RequesterTeam: team, RequesterRights: t.actor.Memberships,
		PersonID: t.actor.PersonID, PersonName: t.actor.PersonName, Source: wish.source, Preview: wish.preview,
		Adopt: wish.Adopt, RolloutID: wish.rolloutID, Turn: wish.firstTurn(), Makers: append([]string{}, t.actor.Makers...),
		TraceParent: t.service.observer.TraceParent(ctx),
	})
	if err != nil {
		return request, fmt.Errorf("storing the request: %w", err)
	}
	t.now = request.CreatedAt
	if idempotencyKey != "" {
		if err := t.CreateIdempotencyKey(ctx, store.CreateIdempotencyKeyParams{
			PrincipalID: t.actor.ID, Key: idempotencyKey, Fingerprint: wish.fingerprint(), RequestID: request.ID,
		}); err != nil {
			return request, fmt.Errorf("storing the idempotency key: %w", err)
		}
	}
	// A spec may come to hold secrets, so the history has only its hash.
	if err := t.audit(ctx, "request.created", requestSubject(request), wish.withSource(audit.Details{
		"kind": wish.Kind, "name": wish.Name, "for_team": team, "action": wish.Action, "reason": wish.Reason, "to": string(request.State),
		"rollout": wish.rolloutID, "spec_sha256": fmt.Sprintf("%x", sha256.Sum256(wish.Spec)),
	})); err != nil {
		return request, err
	}
	if err := t.announce(ctx, "request.created", request, ""); err != nil {
		return request, err
	}
	if !wish.preview {
		if err := t.supersedeEarlier(ctx, request); err != nil {
			return request, err
		}
		if err := t.noteChange(ctx, enablement, request); err != nil {
			return request, err
		}
	}
	if err := t.enqueue(ctx, &request); err != nil {
		return request, err
	}
	return request, t.save(ctx, &request)
}

func (w admitted) withSource(details audit.Details) audit.Details {
	details["source"], details["repository"], details["commit"], details["run_url"] = string(w.source.Type), w.source.Repository, w.source.Commit, w.source.RunURL
	if w.source.Claimed {
		details["source_verified"] = "false"
	}
	if w.preview {
		details["preview"] = "true"
	}
	if w.Adopt {
		details["adopt"] = "true"
	}
	return details
}

func (w admitted) firstTurn() store.Turn {
	if w.rolloutID == "" {
		return ""
	}
	return store.TurnAwaited
}

func (t *txn) supersedeEarlier(ctx context.Context, newer store.Request) error {
	unfinished, err := t.unfinishedOn(ctx, newer.ClusterID)
	if err != nil {
		return err
	}
	for _, earlier := range unfinished {
		if earlier.EnablementID == newer.EnablementID && earlier.Seq < newer.Seq && givesWay(earlier) {
			if err := t.move(ctx, &earlier, store.Superseded, "A newer request, "+newer.ID+", takes its place.", nil); err != nil {
				return err
			}
		}
	}
	return nil
}
