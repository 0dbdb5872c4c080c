package state

import (
	"context"
	"slices"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// Object is what access is decided on: its own team, and the other teams that have a part in it. All of them see it.
// One with only a name belongs to no team, and is for admins and auditors.
type Object struct {
	// Name is such as "request req_1".
	Name    string
	Subject audit.Subject
	// Requesters may do what a requester may, and Approvers what an approver may.
	Requesters, Approvers []string
}

// ClusterObject lets the teams with a grant request. The reference is the caller's word for the cluster.
func ClusterObject(cluster store.Cluster, reference string) Object {
	teams := lo.Map(cluster.Grants, func(grant store.Grant, _ int) string { return grant.Team })
	return Object{Name: "cluster " + reference, Subject: ClusterSubject(cluster), Requesters: teams}
}

// EnablementObject lets the team that holds an enablement request.
func EnablementObject(enablement store.Enablement) Object {
	subject := audit.Subject{Team: enablement.Team, ClusterID: enablement.ClusterID}
	name := "enablement " + enablement.ClusterName + "/" + enablement.Kind + "/" + enablement.Name
	return Object{Name: name, Subject: subject, Requesters: []string{enablement.Holder}}
}

// RequestObject lets the team that asked request, and those that the rules name approve.
func RequestObject(request store.Request) Object {
	return Object{Name: "request " + request.ID, Subject: RequestSubject(request), Requesters: []string{request.RequesterTeam}, Approvers: request.ApproverTeams}
}

// TeamObject belongs to one team alone.
func TeamObject(team string) Object { return Object{Subject: audit.Subject{Team: team}} }

// ClusterSubject is that of a cluster's audit events.
func ClusterSubject(cluster store.Cluster) audit.Subject {
	return audit.Subject{Team: cluster.Team, ClusterID: cluster.ID}
}

// RequestSubject is that of a request's audit events.
func RequestSubject(request store.Request) audit.Subject {
	return audit.Subject{Team: request.Team, ClusterID: request.ClusterID, RequestID: request.ID}
}

// VisibleTeams are those whose objects, and whose share in other teams' objects, a list shows. Nil is every team.
func VisibleTeams(caller auth.Caller) []string {
	if caller.SeesAll() {
		return nil
	}
	return caller.Teams()
}

// IsVisibleTo tells whether a caller may know that the object exists.
func (o Object) IsVisibleTo(caller auth.Caller) bool {
	return caller.SeesAll() || caller.Within(slices.Concat([]string{o.Subject.Team}, o.Requesters, o.Approvers), auth.Viewer)
}

// Allows decides whether a caller has a role for the object, for every route and page.
func (o Object) Allows(caller auth.Caller, needs auth.Role) bool {
	teams := []string{o.Subject.Team}
	switch needs {
	case auth.Viewer:
		return o.IsVisibleTo(caller)
	case auth.Auditor:
		return caller.SeesAll()
	case auth.Requester:
		teams = append(teams, o.Requesters...)
	case auth.Approver:
		teams = append(teams, o.Approvers...)
	}
	return caller.IsAdmin() || caller.Within(teams, needs)
}

// ShowsTextTo tells whether a caller reads the object's free-form text. That is for those who may request or approve a change to it.
func (o Object) ShowsTextTo(caller auth.Caller) bool {
	return o.Allows(caller, auth.Requester) || o.Allows(caller, auth.Approver)
}

// Authorize lets an attempt on an existing object through, or audits and returns its refusal.
// Another team's object gets the same answer as one that does not exist.
func (db *DB) Authorize(ctx context.Context, caller auth.Caller, verb string, object Object, needs auth.Role) error {
	if !object.IsVisibleTo(caller) {
		return db.Deny(ctx, caller, verb, object, "it is another team's", problem.NoSuch(object.Name))
	}
	return db.RequireRole(ctx, caller, verb, object, needs)
}

// RequireRole is Authorize for an object whose existence is no secret.
func (db *DB) RequireRole(ctx context.Context, caller auth.Caller, verb string, object Object, needs auth.Role) error {
	if object.Allows(caller, needs) {
		return nil
	}
	var where string
	if object.Subject.Team != "" && (needs == auth.Requester || needs == auth.Approver) {
		// A guest needs it only in their own.
		others := lo.Ternary(needs == auth.Requester, object.Requesters, object.Approvers)
		where = " in the team " + lo.FirstOr(lo.Intersect(caller.Teams(), others), object.Subject.Team)
	}
	refusal := problem.New(problem.Forbidden, "You may not %s %s; that needs the role %s%s.", verb, object.Name, needs, where)
	return db.Deny(ctx, caller, verb, object, "it needs the role "+string(needs), refusal)
}

// RequireRequester is for an attempt on many clusters at once, each of which is then authorised by itself.
func (db *DB) RequireRequester(ctx context.Context, caller auth.Caller, verb, what string) error {
	return db.RequireRole(ctx, caller, verb, Object{Name: what, Requesters: caller.Teams()}, auth.Requester)
}

// Deny audits a refusal, and returns it only once it is on record.
func (db *DB) Deny(ctx context.Context, caller auth.Caller, verb string, object Object, why string, refusal *problem.Error) error {
	if err := db.Update(ctx, caller, func(tx *Tx) error {
		return tx.Audit(ctx, "access.denied", object.Subject, audit.Details{"attempt": verb + " " + object.Name, "why": why})
	}); err != nil {
		return err
	}
	return refusal
}
