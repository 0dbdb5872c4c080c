package request

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/withhold"
	"github.com/fitout-eks/fitout/internal/store"
)

const managedElsewhere = "managed_elsewhere"

func isManagedElsewhere(finding plan.Finding) bool { return finding.Code == managedElsewhere }

// sourceOf takes the caller's word only where its credential says nothing.
func sourceOf(caller auth.Caller, claimed *auth.Source) auth.Source {
	switch {
	case caller.Source != nil:
		return *caller.Source
	case claimed != nil:
		source := *claimed
		source.Type, source.Claimed, source.PersonUnknown = auth.FromPipeline, true, true
		return source
	}
	return auth.Source{Type: auth.Direct}
}

// SourceOf says where a caller's requests come from. It refuses a portal or a pipeline that has to name a person, and has not.
func (s *Service) SourceOf(ctx context.Context, caller auth.Caller) (auth.Source, error) {
	source := sourceOf(caller, nil)
	return source, s.requirePerson(ctx, caller, source)
}

func (s *Service) requirePerson(ctx context.Context, caller auth.Caller, source auth.Source) error {
	why, refusal := "it named nobody", problem.New(problem.Forbidden, "A portal asks on behalf of a person. Name them in the header Fitout-On-Behalf-Of.")
	switch {
	case source.Type == auth.FromPortal && source.TriggeredBy == "":
	case source.PersonUnknown && s.db.Config.RefuseUnknownPeople:
		why, refusal = "its person is unknown", problem.New(problem.Forbidden, "Fitout does not know who %s is, and the operator refuses such requests. %s", accountOf(source), howToLink(source))
	default:
		return nil
	}
	return s.db.Deny(ctx, caller, "make", state.Object{Name: "a request"}, why, refusal)
}

func accountOf(source auth.Source) string {
	return cmp.Or(source.TriggeredBy, "whoever started the run")
}

func howToLink(source auth.Source) string {
	if source.Claimed {
		return "Have the pipeline use its OIDC token in place of a stored one."
	}
	return fmt.Sprintf("An admin can link the account: `fitout identity link --principal NAME --issuer %s --subject %s`", shellWord(source.Issuer), shellWord(source.Subject))
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// sourceWarnings tell the approver what follows from where a request came from.
func (tx *Tx) sourceWarnings(ctx context.Context, request store.Request) (warnings []plan.Finding, err error) {
	if source := request.Source; source.PersonUnknown {
		warnings = append(warnings,
			plan.Warning("person_unknown", source.TriggeredBy, "This comes from %s, and Fitout does not know who %s is, so it cannot keep them from approving.", source.Place(), accountOf(source)).
				WithRemedy("If that is you, leave the approval to someone else. %s", howToLink(source)))
	}
	enablement, err := tx.GetEnablement(ctx, request.EnablementID)
	if err != nil {
		return nil, fmt.Errorf("reading the enablement: %w", err)
	}
	manager, undone := enablement.ManagedFrom, whatIsUndone(enablement, request)
	// The spec of a stage is in no file, even where the same pipeline has asked for its parent.
	if manager == nil || undone == "" || manager.IsSamePlace(request.Source) && (manager.Type != auth.FromPipeline || !isStaged(request)) {
		return warnings, nil
	}
	remedy := "Make sure that the last change is no longer wanted."
	if manager.Type == auth.FromPipeline {
		remedy = "Make the change in that repository too, or its next run will ask to undo this one."
		if isStaged(request) {
			remedy += " In its spec there, " + specEdits(enablement, request) + "."
		}
	}
	return append(warnings, plan.Warning(managedElsewhere, request.Name, "The enablement is managed from %s, and this request from %s would %s.", manager.Place(), request.Source.Place(), undone).
		WithRemedy("%s", remedy)), nil
}

// specEdits says how to make a request's spec of its enablement's, such as `set version to "1.2"`. It quotes no free-form text.
func specEdits(enablement store.Enablement, request store.Request) string {
	var whole, shown map[string]json.RawMessage
	quotable, _ := withhold.Spec(request.Kind, "", request.Spec)
	_, _ = json.Unmarshal(request.Spec, &whole), json.Unmarshal(quotable, &shown) // A stored spec is an object.
	return strings.Join(lo.Map(differingFields(enablement.Spec, request.Spec), func(field string, _ int) string {
		switch {
		case whole[field] == nil:
			return "remove " + field
		case slices.Contains(differingFields(quotable, request.Spec), field):
			return "copy " + field + " from this request's spec"
		}
		return "set " + field + " to " + string(shown[field])
	}), ", and ")
}

// whatIsUndone completes "would", and is empty for a request that leaves the enablement's spec as it is.
func whatIsUndone(enablement store.Enablement, request store.Request) string {
	removes, removed := request.Action != kind.ActionApply, enablement.Spec == nil
	switch fields := differingFields(enablement.Spec, request.Spec); {
	case removes && !removed:
		return request.Action + " it"
	case removed && !removes:
		return "undo its removal"
	case removes || len(fields) == 0:
		return ""
	default:
		return "undo what was set there for " + strings.Join(fields, ", ")
	}
}

// managerAfter is where an enablement is managed from once a request has succeeded. One that changes nothing takes
// nothing from a pipeline or a portal, since it has needed no approval.
func managerAfter(enablement store.Enablement, request store.Request) *auth.Source {
	manager := enablement.ManagedFrom
	if manager == nil && request.Action != kind.ActionApply {
		return nil
	}
	hasRun := request.State != store.Planning
	if manager == nil || manager.Type == auth.Direct || manager.IsSamePlace(request.Source) || hasRun && whatIsUndone(enablement, request) != "" {
		return &request.Source
	}
	return manager
}

func differingFields(a, b json.RawMessage) []string {
	var ours, theirs map[string]any
	_, _ = json.Unmarshal(a, &ours), json.Unmarshal(b, &theirs) // No spec has no fields.
	names := slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return reflect.DeepEqual(ours[name], theirs[name]) })
}
