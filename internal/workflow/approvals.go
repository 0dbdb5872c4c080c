package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// counts tells whether someone's approval goes towards a requirement. A rule that names teams means them, and not any admin.
func counts(requirement rules.Requirement, rights auth.Memberships) bool {
	return rights.Within(requirement.Teams, auth.Approver) || requirement.Rule == "" && rights.Has(auth.Admin)
}

// Standing is how far one requirement has been met.
type Standing struct {
	rules.Requirement
	// Given and Candidates are names. Candidates are the people known to Fitout who could still approve.
	Given, Candidates []string
}

// IsMet tells whether it needs no more approvals.
func (s Standing) IsMet() bool { return len(s.Given) >= s.Approvals }

// Standings has one for each requirement of the current plan.
func (v RequestView) Standings() []Standing {
	if v.Plan == nil {
		return nil
	}
	var standings []Standing
	for _, requirement := range v.Plan.Verdict.Requirements {
		standing := Standing{Requirement: requirement}
		for _, approval := range v.Approvals {
			if counts(requirement, approval.Rights) {
				standing.Given = append(standing.Given, approval.ApproverName)
			}
		}
		for _, person := range v.people {
			if !standing.IsMet() && counts(requirement, person.Memberships) && v.bars(person) == nil && !slices.Contains(standing.Candidates, person.Name) {
				standing.Candidates = append(standing.Candidates, person.Name)
			}
		}
		standings = append(standings, standing)
	}
	return standings
}

func (v RequestView) isMet() bool {
	return !slices.ContainsFunc(v.Standings(), func(standing Standing) bool { return !standing.IsMet() })
}

// askerBar refuses the approval of anyone who has asked for a request, by whatever way.
func askerBar(request store.Request, caller auth.Caller) *Refusal {
	switch {
	case caller.ActsFor(request.RequesterID):
		return Refuse(SelfApproval, "Nobody approves their own request, nor does a token that they made. Ask another approver.")
	case caller.ActsFor(request.PersonID):
		return Refuse(SelfApproval, "It was asked for on your behalf, from %s. Ask another approver.", request.Source.Place())
	case slices.ContainsFunc(request.Joiners, caller.ActsFor):
		return Refuse(SelfApproval, "You have joined this request, and so have asked for it too. Ask another approver.")
	case caller.HasProvider && slices.Contains(request.Makers, caller.ID):
		return Refuse(SelfApproval, "It was asked for with a token that you made. Ask another approver.")
	}
	return nil
}

// bars keeps one person from acting as two.
func (v RequestView) bars(caller auth.Caller) *Refusal {
	if refusal := askerBar(v.Request, caller); refusal != nil {
		return refusal
	}
	if caller.NeedsPerson() {
		return Refuse(Forbidden, "An approval needs a person. Sign in, and approve there, or with a token for the command line from your account's page.")
	}
	for _, approval := range v.Approvals {
		if caller.ActsFor(approval.ApproverID) || slices.Contains(approval.Makers, caller.ID) {
			return Refuse(Conflict, "%s has approved this plan, and a second token is no second approver.", approval.ApproverName)
		}
	}
	return nil
}

// WhyNotApprove is nil where a caller's approval would bring a plan that awaits approval nearer to its run.
func (v RequestView) WhyNotApprove(caller auth.Caller) *Refusal {
	switch {
	case !guardedRequest(v.Request).allows(caller, auth.Approver):
		return Refuse(Forbidden, "Approving it needs the role approver.")
	case askerBar(v.Request, caller) != nil:
	case v.State != store.AwaitingApproval:
		return wrongState(v.Request, "approved")
	}
	if refusal := v.bars(caller); refusal != nil {
		return refusal
	}
	var wanted []string
	for _, standing := range v.Standings() {
		if !standing.IsMet() {
			if counts(standing.Requirement, caller.Memberships) {
				return nil
			}
			wanted = append(wanted, strings.Join(standing.Teams, " or "))
		}
	}
	if len(wanted) == 0 { // The rules have been eased since the plan was made.
		return nil
	}
	return Refuse(Forbidden, "It still needs approval from %s.", strings.Join(wanted, ", and from "))
}

var errPlanChanged = Refuse(PlanChanged, "The request now has another plan than the one with that digest, so nothing was done. Read the plan again.")

// Approve counts towards exactly the plan that has the digest, and queues its run once every requirement is met.
func (s *Service) Approve(ctx context.Context, caller auth.Caller, id, digest, comment string) (RequestView, error) {
	request, err := s.openRequest(ctx, caller, id, "approve", auth.Approver)
	if err != nil {
		return RequestView{}, err
	}
	view, err := s.editAndView(ctx, caller, id, func(t *txn, request *store.Request) error { return t.approve(ctx, request, digest, comment) })
	if refusal, refused := errors.AsType[*Refusal](err); refused && (refusal.Reason == SelfApproval || refusal.Reason == Forbidden) {
		return view, s.deny(ctx, caller, "approve", guardedRequest(request), refusal.Message, refusal)
	}
	return view, err
}

func (t *txn) approve(ctx context.Context, request *store.Request, digest, comment string) (err error) {
	view, caller := RequestView{Request: *request}, t.actor
	if request.State == store.AwaitingApproval {
		if view, err = t.judgeAgain(ctx, request); err != nil {
			return err
		}
	}
	switch refusal := view.WhyNotApprove(caller); {
	case refusal != nil:
		return refusal
	case !request.ExpiresAt.After(t.now):
		return Refuse(Conflict, "The plan has expired. Replan the request.")
	case view.Plan.Digest != digest:
		return errPlanChanged
	case len(view.Plan.Verdict.Denials) > 0:
		return Refuse(Conflict, "The rules now deny the plan: %s", view.Plan.Verdict.Denials[0].Message)
	}
	approval, err := t.CreateApproval(ctx, store.CreateApprovalParams{
		PlanID: view.PlanID, ApproverID: caller.ID, ApproverName: caller.Name, TokenID: caller.TokenID, Comment: comment,
		Rights: caller.Memberships, Makers: append([]string{}, caller.Makers...),
	})
	if err != nil {
		return fmt.Errorf("storing the approval: %w", err)
	}
	if err := t.audit(ctx, "request.approved", requestSubject(*request), audit.Details{"plan_digest": digest, "comment": comment, "rights": caller.Describe()}); err != nil {
		return err
	}
	if err := t.announce(ctx, "request.approved", *request, ""); err != nil {
		return err
	}
	if view.Approvals = append(view.Approvals, approval); !view.isMet() {
		return t.save(ctx, request)
	}
	return t.move(ctx, request, store.Queued, "", nil)
}

func (t *txn) approveAutomatically(ctx context.Context, request *store.Request, digest string, byRules []string) error {
	if err := t.audit(ctx, "request.approved", requestSubject(*request), audit.Details{"plan_digest": digest, "rules": strings.Join(byRules, ", ")}); err != nil {
		return err
	}
	if err := t.announce(ctx, "request.approved", *request, ""); err != nil {
		return err
	}
	return t.move(ctx, request, store.Queued, "", nil)
}

// possibleApprovers are the holders of valid tokens, and the people who have signed in, with their rights.
func (s *Service) possibleApprovers(ctx context.Context) ([]auth.Caller, error) {
	tokens, err := s.queries.ListApproverTokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the approvers' tokens: %w", err)
	}
	identities, err := s.identities(ctx)
	if err != nil {
		return nil, err
	}
	var people []auth.Caller
	for _, token := range tokens {
		people = append(people, s.callerFor(token, identityOf(identities, token)))
	}
	for _, person := range identities {
		people = append(people, s.callerFor(store.Token{PrincipalID: person.PrincipalID, PrincipalName: person.PrincipalName, IdentityID: person.ID}, &person))
	}
	slices.SortStableFunc(people, func(a, b auth.Caller) int { return strings.Compare(a.Name, b.Name) })
	return people, nil
}

// Inbox lists the requests that the caller could approve now, the oldest first.
func (s *Service) Inbox(ctx context.Context, caller auth.Caller) ([]RequestView, error) {
	var inbox []RequestView
	for paging := (Paging{Size: maxPageSize}); caller.Highest().Role.Includes(auth.Approver); {
		page, err := s.ListRequests(ctx, caller, RequestFilter{State: string(store.AwaitingApproval)}, paging)
		if err != nil {
			return nil, err
		}
		for _, request := range page.Items {
			if view, err := viewRequest(ctx, s.queries, request.Request); err != nil {
				return nil, err
			} else if view.WhyNotApprove(caller) == nil {
				inbox = append(inbox, view.shownTo(caller))
			}
		}
		if paging.Token = page.NextToken; paging.Token == "" {
			break
		}
	}
	slices.Reverse(inbox)
	return inbox, nil
}

// LastApprovedPlan is the latest earlier plan for the enablement that the caller approved and that has not been applied, or nil.
func (s *Service) LastApprovedPlan(ctx context.Context, caller auth.Caller, view RequestView) (*store.Plan, error) {
	earlier, err := s.queries.GetLastApprovedPlan(ctx, view.EnablementID, caller.ID, view.PlanID)
	if errors.Is(err, pgx.ErrNoRows) || !guardedRequest(view.Request).showsTextTo(caller) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the plan that was approved before: %w", err)
	}
	return &earlier, nil
}
