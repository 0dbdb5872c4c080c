package workflow

import (
	"context"
	"slices"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// visibleTeams are those whose objects, and whose share in other teams' objects, a list shows. Nil is every team.
func visibleTeams(caller auth.Caller) []string {
	if caller.SeesAll() {
		return nil
	}
	return caller.Teams()
}

// guarded is an object, with the teams that have a part in it beside its own. All of them see it.
type guarded struct {
	// name is such as "request req_1".
	name    string
	subject audit.Subject
	// requesters may do what a requester may, and approvers what an approver may.
	requesters, approvers []string
}

func guardedCluster(cluster store.Cluster, reference string) guarded {
	object := guarded{name: "cluster " + reference, subject: clusterSubject(cluster)}
	for _, grant := range cluster.Grants {
		object.requesters = append(object.requesters, grant.Team)
	}
	return object
}

func guardedEnablement(enablement store.Enablement) guarded {
	return guarded{name: "enablement " + enablement.ID, subject: enablementSubject(enablement), requesters: []string{enablement.Holder}}
}

func guardedRequest(request store.Request) guarded {
	return guarded{name: "request " + request.ID, subject: requestSubject(request), requesters: []string{request.RequesterTeam}, approvers: request.ApproverTeams}
}

func (g guarded) isVisibleTo(caller auth.Caller) bool {
	return caller.SeesAll() || caller.Within(slices.Concat([]string{g.subject.Team}, g.requesters, g.approvers), auth.Viewer)
}

// allows decides what a caller may do to an object, for every route and page.
func (g guarded) allows(caller auth.Caller, needs auth.Role) bool {
	teams := []string{g.subject.Team}
	switch needs {
	case auth.Viewer:
		return g.isVisibleTo(caller)
	case auth.Auditor:
		return caller.SeesAll()
	case auth.Requester:
		teams = append(teams, g.requesters...)
	case auth.Approver:
		teams = append(teams, g.approvers...)
	}
	return caller.IsAdmin() || caller.Within(teams, needs)
}

// authorize lets an attempt on an existing object through, or audits and returns its refusal.
// Another team's object gets the same answer as one that does not exist.
func (s *Service) authorize(ctx context.Context, caller auth.Caller, verb string, object guarded, needs auth.Role) error {
	if !object.isVisibleTo(caller) {
		return s.deny(ctx, caller, verb, object, "it is another team's", notFound(object.name))
	}
	return s.requireRole(ctx, caller, verb, object, needs)
}

func (s *Service) requireRole(ctx context.Context, caller auth.Caller, verb string, object guarded, needs auth.Role) error {
	if object.allows(caller, needs) {
		return nil
	}
	return s.deny(ctx, caller, verb, object, "it needs the role "+string(needs), Refuse(Forbidden, "You may not %s %s; that needs the role %s for it.", verb, object.name, needs))
}

// requireRequester is for an attempt on many clusters at once, each of which is then held to the caller's rights.
func (s *Service) requireRequester(ctx context.Context, caller auth.Caller, verb, what string) error {
	return s.requireRole(ctx, caller, verb, guarded{name: what, requesters: caller.Teams()}, auth.Requester)
}

// RequireRole is for a page that shows nothing of one team's, and is for admins, or for auditors too.
func (s *Service) RequireRole(ctx context.Context, caller auth.Caller, page string, needs auth.Role) error {
	return s.requireRole(ctx, caller, "open", guarded{name: page}, needs)
}

// deny returns the refusal only once it is on record.
func (s *Service) deny(ctx context.Context, caller auth.Caller, verb string, object guarded, why string, refusal *Refusal) error {
	if err := s.inTxn(ctx, caller, func(t *txn) error {
		return t.audit(ctx, "access.denied", object.subject, audit.Details{"attempt": verb + " " + object.name, "why": why})
	}); err != nil {
		return err
	}
	return refusal
}

func clusterSubject(cluster store.Cluster) audit.Subject {
	return audit.Subject{Team: cluster.Team, ClusterID: cluster.ID}
}

func enablementSubject(enablement store.Enablement) audit.Subject {
	return audit.Subject{Team: enablement.Team, ClusterID: enablement.ClusterID}
}

func requestSubject(request store.Request) audit.Subject {
	return audit.Subject{Team: request.Team, ClusterID: request.ClusterID, RequestID: request.ID}
}
