package request

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// countsTowards tells whether someone's approval goes towards a requirement. A rule that names teams means them, and not any admin.
func countsTowards(requirement rules.Requirement, rights auth.Memberships) bool {
	return rights.Within(requirement.Teams, auth.Approver) || requirement.Rule == "" && rights.Has(auth.Admin)
}

// Requirement is what one rule asks for, and how far that has been met.
type Requirement struct {
	rules.Requirement
	// Given and Candidates are names. Candidates are the people known to Fitout who could still approve.
	Given, Candidates []string
}

// IsMet tells whether it needs no more approvals.
func (r Requirement) IsMet() bool { return len(r.Given) >= r.Approvals }

// requirements has one for each requirement of the current plan.
func (s snapshot) requirements() []Requirement {
	if s.Plan == nil {
		return nil
	}
	var statuses []Requirement
	for _, requirement := range s.Plan.Verdict.Requirements {
		status := Requirement{Requirement: requirement}
		for _, approval := range s.Approvals {
			if countsTowards(requirement, approval.Rights) {
				status.Given = append(status.Given, approval.ApproverName)
			}
		}
		for _, person := range s.approvers {
			if !status.IsMet() && countsTowards(requirement, person.Memberships) && s.whyNotAnotherPerson(person) == nil && !slices.Contains(status.Candidates, person.Name) {
				status.Candidates = append(status.Candidates, person.Name)
			}
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (s snapshot) isMet() bool {
	return !slices.ContainsFunc(s.requirements(), func(status Requirement) bool { return !status.IsMet() })
}

// WhySelfApproval refuses the approval of anyone who has asked for a request, by whatever way.
func WhySelfApproval(request store.Request, caller auth.Caller) *problem.Error {
	switch {
	case caller.ActsFor(request.RequesterID):
		return problem.New(problem.SelfApproval, "Nobody approves their own request, nor does a token that they made. Ask another approver.")
	case caller.ActsFor(request.PersonID):
		return problem.New(problem.SelfApproval, "It was asked for on your behalf, from %s. Ask another approver.", request.Source.Place())
	case slices.ContainsFunc(request.Joiners, caller.ActsFor):
		return problem.New(problem.SelfApproval, "You have joined this request, and so have asked for it too. Ask another approver.")
	case caller.HasProvider && slices.Contains(request.Makers, caller.ID):
		return problem.New(problem.SelfApproval, "It was asked for with a token that you made. Ask another approver.")
	}
	return nil
}

// whyNotAnotherPerson refuses a caller who is no person, or who has asked for or approved the request already. That keeps one person from acting as two.
func (s snapshot) whyNotAnotherPerson(caller auth.Caller) *problem.Error {
	if refusal := WhySelfApproval(s.Request, caller); refusal != nil {
		return refusal
	}
	if caller.NeedsPerson() {
		return problem.New(problem.Forbidden, "An approval needs a person. Sign in, and approve there, or with a token for the command line from your account's page.")
	}
	for _, approval := range s.Approvals {
		if caller.ActsFor(approval.ApproverID) || slices.Contains(approval.Makers, caller.ID) {
			return problem.New(problem.Conflict, "%s has approved this plan, and a second token is no second approver.", approval.ApproverName)
		}
	}
	return nil
}

// whyNotApprove is nil where a caller's approval would bring a plan that awaits approval nearer to its run.
func (s snapshot) whyNotApprove(caller auth.Caller) *problem.Error {
	switch {
	case !state.RequestObject(s.Request).Allows(caller, auth.Approver):
		return problem.New(problem.Forbidden, "Approving it needs the role approver.")
	case WhySelfApproval(s.Request, caller) != nil:
	case s.State != store.AwaitingApproval:
		return wrongState(s.Request, "approved")
	}
	if refusal := s.whyNotAnotherPerson(caller); refusal != nil {
		return refusal
	}
	var wanted []string
	for _, status := range s.requirements() {
		if !status.IsMet() {
			if countsTowards(status.Requirement, caller.Memberships) {
				return nil
			}
			wanted = append(wanted, strings.Join(status.Teams, " or "))
		}
	}
	if len(wanted) == 0 { // The rules have been eased since the plan was made.
		return nil
	}
	return problem.New(problem.Forbidden, "It still needs approval from %s.", strings.Join(wanted, ", and from "))
}
