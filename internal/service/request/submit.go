package request

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// NewRequest has passed validate.Request.
type NewRequest struct {
	Cluster, Kind, Name, Action, Reason string
	Spec                                json.RawMessage
	Adopt                               bool
	// Version is that of the enablement as the caller read it, or 0.
	Version int64
}

// admission is a new request that its caller may make, with its defaults filled in.
type admission struct {
	NewRequest
	requester auth.Caller
	cluster   store.Cluster
	// team is the one for which it is made.
	team string
	// named says that the caller chose its name.
	named   bool
	source  auth.Source
	preview bool
	// child and turn are set where it has a parent.
	child Child
	turn  store.Turn
}

// Submit stores a request and queues its planning. With a key, the same body gives the same request again.
func (s *Service) Submit(ctx context.Context, caller auth.Caller, asked NewRequest, idempotencyKey string) (View, error) {
	return s.submit(ctx, caller, asked, idempotencyKey, false)
}

// Preview is Submit for a request that is only planned.
func (s *Service) Preview(ctx context.Context, caller auth.Caller, asked NewRequest) (View, error) {
	return s.submit(ctx, caller, asked, "", true)
}

func (s *Service) submit(ctx context.Context, caller auth.Caller, asked NewRequest, idempotencyKey string, preview bool) (View, error) {
	source, err := s.SourceOf(ctx, caller)
	if err != nil {
		return View{}, err
	}
	params, err := s.admit(ctx, caller, asked, source)
	if err != nil {
		return View{}, err
	}
	params.preview = preview
	var stored snapshot
	err = s.update(ctx, caller, func(tx *Tx) error {
		request, replayed, err := tx.replay(ctx, idempotencyKey, params.NewRequest)
		if err == nil && !replayed {
			request, err = tx.create(ctx, params, idempotencyKey)
		}
		if err != nil {
			return err
		}
		stored, err = readSnapshot(ctx, tx.Queries, request)
		return err
	})
	return s.view(caller, stored), err
}

func (s *Service) admit(ctx context.Context, caller auth.Caller, params NewRequest, source auth.Source) (admission, error) {
	cluster, err := s.targets.Resolve(ctx, caller, params.Cluster, "make a request for", auth.Requester)
	if err != nil {
		return admission{}, err
	}
	named := params.Name != ""
	params.Cluster, params.Name, params.Action = cluster.ID, params.EnablementName(), cmp.Or(params.Action, kind.ActionApply)
	team, err := s.teamFor(ctx, caller, cluster, params)
	return admission{NewRequest: params, requester: caller, cluster: cluster, team: team, named: named, source: source}, err
}

// EnablementName is the name that it gives, or else the one that follows from its spec.
func (r NewRequest) EnablementName() string { return cmp.Or(r.Name, all.DefaultName(r.Kind, r.Spec)) }

func (tx *Tx) create(ctx context.Context, params admission, idempotencyKey string) (store.Request, error) {
	cluster, team, requester, child := params.cluster, params.team, params.requester, params.child
	if locked, err := tx.LockRegisteredCluster(ctx, cluster.ID); err != nil {
		return store.Request{}, err
	} else if locked.Team != cluster.Team {
		return store.Request{}, problem.New(problem.Conflict, "The cluster has just moved to another team.")
	}
	enablement, err := tx.EnsureEnablement(ctx, store.EnsureEnablementParams{
		ID: state.NewID("enb"), ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cluster.Team, Kind: params.Kind, Name: params.Name, Holder: team, Preview: params.preview,
		OneShot: all.Describe(params.Kind).UpgradeOnly,
	})
	if err != nil {
		return store.Request{}, fmt.Errorf("storing the enablement: %w", err)
	}
	if err := tx.refuseOtherTeamsName(ctx, enablement, team); err != nil {
		return store.Request{}, err
	}
	if err := tx.refuseOtherNamespace(ctx, enablement, params); err != nil {
		return store.Request{}, err
	}
	if err := state.RequireVersion("enablement", params.Version, enablement.Changes); err != nil {
		return store.Request{}, err
	}
	request, err := tx.CreateRequest(ctx, store.CreateRequestParams{
		ID: state.NewID("req"), EnablementID: enablement.ID, ClusterID: cluster.ID, ClusterName: cluster.Name, Team: cluster.Team,
		Kind: params.Kind, Name: params.Name, Action: params.Action, Spec: params.Spec, Reason: params.Reason,
		RequesterID: requester.ID, RequesterName: requester.Name, RequesterTeam: team, RequesterRights: requester.Memberships,
		PersonID: requester.PersonID, PersonName: requester.PersonName, Source: params.source, Preview: params.preview,
		Adopt: params.Adopt, ParentID: child.ParentID, Turn: params.turn, Makers: append([]string{}, requester.Makers...),
		Wave: child.Wave, Stage: child.Stage, Staging: child.Staging, PreviewID: child.PreviewID, TraceParent: tx.service.db.Observer.TraceParent(ctx),
	})
	if err != nil {
		return request, fmt.Errorf("storing the request: %w", err)
	}
	tx.Now = request.CreatedAt
	if idempotencyKey != "" {
		if err := tx.CreateIdempotencyKey(ctx, store.CreateIdempotencyKeyParams{
			PrincipalID: tx.Actor.ID, Key: idempotencyKey, Fingerprint: params.fingerprint(), RequestID: request.ID,
		}); err != nil {
			return request, fmt.Errorf("storing the idempotency key: %w", err)
		}
	}
	// A spec may come to hold secrets, so the history has only its hash.
	if err := tx.Audit(ctx, "request.created", state.RequestSubject(request), params.withSource(audit.Details{
		"kind": params.Kind, "name": params.Name, "for_team": team, "action": params.Action, "reason": params.Reason, "to": string(request.State),
		store.ParentNoun(child.ParentID): child.ParentID, "spec_sha256": fmt.Sprintf("%x", sha256.Sum256(params.Spec)),
	})); err != nil {
		return request, err
	}
	if err := tx.publish(ctx, "request.created", request, ""); err != nil {
		return request, err
	}
	if !params.preview {
		if err := tx.supersedeEarlier(ctx, request); err != nil {
			return request, err
		}
		if err := tx.raiseVersion(ctx, enablement, request); err != nil {
			return request, err
		}
	}
	return request, tx.Wake(ctx, &request)
}

func (a admission) withSource(details audit.Details) audit.Details {
	details["source"], details["repository"], details["commit"], details["run_url"] = string(a.source.Type), a.source.Repository, a.source.Commit, a.source.RunURL
	if a.source.Claimed {
		details["source_verified"] = "false"
	}
	if a.preview {
		details["preview"] = "true"
	}
	if a.Adopt {
		details["adopt"] = "true"
	}
	return details
}

func (s *Service) teamFor(ctx context.Context, caller auth.Caller, cluster store.Cluster, params NewRequest) (string, error) {
	team := targets.GrantedTeam(caller, cluster, params.Kind, params.Spec)
	if team != "" && team != cluster.Team && params.Adopt {
		// An adoption can name any role of the account, and even its blocked plan shows what that may do.
		return "", s.db.Deny(ctx, caller, "adopt on", state.ClusterObject(cluster, cluster.Name), "no grant covers an adoption",
			problem.New(problem.Forbidden, "Only the team %s, to which the cluster %s belongs, can make a request with `adopt`. Leave that out, or ask them to make it.", cluster.Team, cluster.Name))
	} else if team != "" {
		return team, nil
	}
	return "", s.db.Deny(ctx, caller, "ask for "+params.Kind+" on", state.ClusterObject(cluster, cluster.Name), "no grant covers it",
		problem.New(problem.Forbidden, "The cluster %s belongs to the team %s, and grants your team neither %s nor, for a kind that has one, its namespace.", cluster.Name, cluster.Team, params.Kind))
}
