package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/rollout"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

// maxComment is the API's limit for a comment or a reason.
const maxComment = 2000

func (v review) offersApproval(caller auth.Caller) bool {
	return !v.isOutdated() && v.WhyNotApprove(caller) == nil && len(v.Plan.Verdict.Denials) == 0
}

// whyNoApproval is for someone who may wonder where the button is.
func (v review) whyNoApproval(caller auth.Caller) string {
	if v.State != store.AwaitingApproval || v.isOutdated() {
		return ""
	}
	if denials := v.Plan.Verdict.Denials; len(denials) > 0 {
		return "The rules now deny the plan: " + denials[0].Message
	}
	if slices.ContainsFunc(v.Approvals, func(approval request.Approval) bool { return approval.ApproverID == caller.ID }) {
		return "You have approved this plan."
	}
	if refusal := v.WhyNotApprove(caller); refusal != nil && caller.Highest().Role.Includes(auth.Approver) {
		return refusal.Message
	}
	return ""
}

// offers leaves out a pause while the run is already on its way to a stop.
func (v review) offers(caller auth.Caller, action request.Action) bool {
	stopping := v.StopIn != "" && v.StopIn != store.Queued
	return v.Allows(caller, action) && (!stopping || action.Verb() != request.Pause.Verb())
}

// offersEditing is for a request that ended, or stands, without what was asked for.
func (v review) offersEditing(caller auth.Caller) bool {
	fellShort := slices.Contains([]store.State{store.Blocked, store.Rejected, store.Cancelled, store.Aborted, store.Expired}, v.State)
	return fellShort && v.mayAskAgain(caller)
}

// mayAskAgain is false for a request of an upgrade, which makes sense only in its stage.
func (v review) mayAskAgain(caller auth.Caller) bool {
	return !rollout.IsUpgrade(v.ParentID) && v.Cluster.MayRequest(caller, v.Kind) && v.Withheld == nil && (v.enablement.Visible || !endsEnablement(v.Action))
}

// voids says what a replan or a rejection does to the approvals.
func (v review) voids() string {
	if len(v.Approvals) == 0 {
		return "Nobody's approval is lost."
	}
	names := lo.Map(v.Approvals, func(approval request.Approval, _ int) string { return approval.ApproverName })
	return "That voids the approval by " + listed(names, "and") + "."
}

func (v review) replanConsequence() string {
	text := "A new plan takes the place of this one, and runs once a person or a rule has approved it. " + v.voids()
	if v.WindowOverridden {
		text += " It is no longer let past the change window."
	}
	return text
}

func (v review) rejectConsequence() string {
	return "It ends for good, and any comment that you have typed is kept as the reason. " + v.voids()
}

func ruleText(status request.Requirement) string {
	from := english.Count(status.Approvals, "approval") + " from " + listed(status.Teams, "or")
	if status.Rule == "" {
		return from + ", or from an admin"
	}
	return from
}

// eventText says what someone did, after their name, or what became of the request.
func eventText(event audit.Event) string {
	name, details := strings.TrimPrefix(event.Type, "request."), event.Details
	switch {
	case name == "approved" && details["rules"] != "":
		return "Approved by the rule " + details["rules"]
	case name == "approval_voided":
		return "The approval by " + details["approver"] + " no longer counts"
	case name == "stop_requested":
		return "Asked to " + details["action"]
	case name == string(store.Planning):
		return "Planned again"
	case name == string(store.Queued) && details["from"] == string(store.Paused):
		return "Resumed"
	case name == string(store.Queued) && details["from"] == string(store.Failed):
		return "Retried"
	}
	return cmp.Or(map[string]string{
		"created": "Requested", "interrupted": "Taken over by another worker", "window_overridden": "Let past the change window",
	}[name], label(name))
}

// eventRemark is what a person wrote. The reason for the request itself is in the summary.
func eventRemark(event audit.Event) string {
	if event.Type == "request.created" {
		return ""
	}
	return cmp.Or(event.Details["comment"], event.Details["reason"])
}
