package notify

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/english"
)

// Slack takes 2,000 characters in a field, and escaping can make five of one.
const longestQuote = 300

type slackMessage struct {
	// Text is what a notification shows.
	Text        string       `json:"text"`
	Blocks      []slackBlock `json:"blocks,omitempty"`
	UnfurlLinks bool         `json:"unfurl_links"`
}

type slackBlock struct {
	Type   string      `json:"type"`
	Text   *slackText  `json:"text,omitempty"`
	Fields []slackText `json:"fields,omitempty"`
}

type slackText struct {
	Type string `json:"type"`
	Text string `json:"text"`
	// Verbatim keeps Slack from making links and mentions of bare addresses and names.
	Verbatim bool `json:"verbatim"`
}

func markdown(format string, args ...any) slackText {
	return slackText{Type: "mrkdwn", Text: fmt.Sprintf(format, args...), Verbatim: true}
}

func section(format string, args ...any) slackBlock {
	return slackBlock{Type: "section", Text: new(markdown(format, args...))}
}

func slackMessageOf(event api.Event) slackMessage {
	request, cluster := event.Data.Request, event.Data.Cluster
	if request == nil {
		return fleetMessageOf(event)
	}
	headline, link := "Request "+string(request.State), "Open the request"
	switch event.Type {
	case api.EventTypeRequestAwaitingApproval:
		headline, link = "Approval needed", "Review the plan"
	case api.EventTypeRequestCreated:
		headline = "Request created"
	case api.EventTypeRequestApproved:
		headline = "Approval given"
	}

	fields := []slackText{
		markdown("*Cluster*\n%s in %s", quote(cluster.Name), quote(cluster.AccountID+" "+cluster.Region)),
		markdown("*Environment*\n%s", quote(cluster.Environment)),
		markdown("*Asked by*\n%s of %s", quote(whoAsked(*request)), quote(request.RequesterTeam)),
	}
	if plan := request.Plan; plan != nil {
		fields = append(fields, markdown("*Risk*\n%s, with %s and %s", plan.Risk, english.Count(plan.Changes, "change"), english.Count(plan.Warnings, "warning")))
		if wanted := approvalsWanted(*plan); wanted != "" && request.State == api.RequestStateAwaitingApproval {
			fields = append(fields, markdown("*Needs*\n%s", quote(wanted)))
		}
	}
	if event.Type == api.EventTypeRequestApproved {
		fields = append(fields, markdown("*Approved by*\n%s", quote(event.Data.Actor.Name)))
	}
	blocks := []slackBlock{
		section("*%s:* %s %s %s on %s", headline, request.Action, request.Kind, quote(request.Name), quote(cluster.Name)),
		{Type: "section", Fields: fields},
	}
	if request.Reason != nil {
		blocks = append(blocks, section("*Reason*\n%s", quote(*request.Reason)))
	}
	if request.StateDetail != nil {
		blocks = append(blocks, section("*Detail*\n%s", quote(*request.StateDetail)))
	}
	return slackMessage{
		// This text cannot be verbatim, so it has nothing that a requester wrote.
		Text:   fmt.Sprintf("%s: %s %s on %s", headline, request.Action, request.Kind, slackEscapes.Replace(cluster.Name)),
		Blocks: append(blocks, section("<%s|%s>", slackEscapes.Replace(request.URL), link)),
	}
}

func whoAsked(request api.EventRequest) string {
	if request.OnBehalfOf != nil {
		return request.OnBehalfOf.Name + " through " + request.Requester.Name
	}
	return request.Requester.Name
}

func approvalsWanted(plan api.EventPlan) string {
	var wanted []string
	for _, requirement := range plan.Requirements {
		if !requirement.Met {
			wanted = append(wanted, english.Count(requirement.Approvals-len(requirement.ApprovedBy), "approval")+" from "+strings.Join(requirement.Teams, " or "))
		}
	}
	return strings.Join(wanted, ", and ")
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// quote sets people's text as code on one line, where it can neither mention, link, nor pass for Fitout's own words.
func quote(text string) string {
	shown := []rune(strings.Join(strings.FieldsFunc(text, func(character rune) bool { return unicode.IsSpace(character) || !unicode.IsGraphic(character) }), " "))
	if len(shown) == 0 {
		return "-"
	} else if len(shown) > longestQuote {
		shown = append(shown[:longestQuote], '…')
	}
	return "`" + slackEscapes.Replace(strings.ReplaceAll(string(shown), "`", "'")) + "`"
}
