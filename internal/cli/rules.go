package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/config"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/rules"
)

func (a *app) rulesCommand() *cobra.Command {
	var path, at string
	test := &cobra.Command{
		Use:   "test ID",
		Short: "Show what a config would decide for a stored request",
		Long: "Show what a config would decide for a stored request's plan, and change nothing. It needs an admin's or an auditor's token.\n" +
			"The exit code is 3 if the plan would be blocked.",
		Example: "  fitout rules test --config next.yaml req_q7vw3hrtx6bd4na5k2mz",
		Args:    oneArgument(requestID),
	}
	test.Flags().StringVar(&path, "config", "", "the YAML file to try")
	test.Flags().StringVar(&at, "at", "", "the time at which to try the windows, such as 2026-12-24T09:00:00+01:00; now when unset")
	require(test, "config")
	test.RunE = a.remote(func(ctx context.Context, client *api.Client, args []string) error {
		when, err := time.Parse(time.RFC3339, cmp.Or(at, time.Now().Format(time.RFC3339)))
		if err != nil {
			return errors.New("--at must be a time with its offset, such as 2026-12-24T09:00:00+01:00")
		}
		tried, err := config.LoadRules(path)
		if err != nil {
			return err
		}
		facts, err := read[rules.Facts](client.GetRequestFacts(ctx, args[0]))
		if err != nil {
			return err
		}
		window := tried.Window(facts.Cluster.Environment, when)
		result := rulesResult{Verdict: tried.Judge(facts), WindowOpen: window.Open, WindowReason: window.Why, WindowOpensAt: window.Opens}
		if blocker, blocked := plan.FirstBlocker(facts.Plan.Findings); blocked {
			result.Verdict = rules.Verdict{Denials: append(result.Denials, blocker)}
		}
		if err := show(a, result, printRulesResult); err != nil || len(result.Denials) == 0 {
			return err
		}
		return exitStatus{exitBlocked, "the plan would be blocked"}
	})
	return group("rules", "Try the operator's rules", test)
}

type rulesResult struct {
	rules.Verdict
	WindowOpen    bool      `json:"window_open"`
	WindowReason  string    `json:"window_reason,omitempty"`
	WindowOpensAt time.Time `json:"window_opens_at,omitzero"`
}

func printRulesResult(p *printer, r rulesResult) {
	for _, denial := range r.Denials {
		p.line(0, red, "Blocked, %s: %s", denial.Code, denial.Message)
	}
	if len(r.Denials) > 0 {
		return
	}
	for _, warning := range r.Warnings {
		p.line(0, yellow, "%s", warning.Message)
	}
	for _, requirement := range r.Requirements {
		p.line(0, plain, "It needs %s.", describeRequirement(requirement.Rule, requirement.Approvals, requirement.Teams))
	}
	if len(r.Requirements) == 0 {
		p.line(0, green, "It is approved automatically, by %s.", strings.Join(r.Automatic, " and "))
	}
	switch {
	case r.WindowOpen:
		p.line(0, plain, "Its window is open.")
	case r.WindowOpensAt.IsZero():
		p.line(0, yellow, "It would wait, since %s.", r.WindowReason)
	default:
		p.line(0, yellow, "It would wait until %s, since %s.", formatTime(r.WindowOpensAt), r.WindowReason)
	}
}

func describeRequirement(rule string, approvals int, teams []string) string {
	needed := english.Count(approvals, "approval")
	if rule == "" {
		return fmt.Sprintf("%s from %s or an admin", needed, strings.Join(teams, " or "))
	}
	return fmt.Sprintf("%s from %s, by the rule %s", needed, strings.Join(teams, " or "), rule)
}

func requirementFields(request api.Request) (fields [][2]string) {
	for _, requirement := range request.Requirements {
		text := describeRequirement(lo.FromPtr(requirement.Rule), requirement.Approvals, requirement.Teams)
		if len(requirement.ApprovedBy) > 0 {
			text += "; given by " + strings.Join(requirement.ApprovedBy, ", ")
		}
		text += whomToAsk(requirement)
		fields = append(fields, [2]string{"Needs", text})
	}
	if len(request.ApprovedByRules) > 0 {
		fields = append(fields, [2]string{"Needs", "no person, by the rule " + strings.Join(request.ApprovedByRules, ", ")})
	}
	return fields
}

func whomToAsk(requirement api.Requirement) string {
	if len(requirement.Candidates) == 0 {
		return ""
	}
	return "; ask " + english.Some(requirement.Candidates)
}
