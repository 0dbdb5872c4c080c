package addon

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/chartvalues"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// edit is a field in the cluster that is not as the add-on would have it.
type edit struct {
	// name has the object and the field. A waiver goes by it.
	name    string
	manager string
	value   any
	// pointer is that of the value which sets the field, if there could be one.
	pointer string
	verdict verdict
}

type verdict int

const (
	// toCarry has to go into the values, or be waived.
	toCarry verdict = iota
	// toTry goes into the values if they can have it. It may be a default that Fitout does not know, or a field that EKS leaves alone.
	toTry
	// toUndo contradicts what the enablement has asked for.
	toUndo
	// toWaive contradicts what an adoption is to keep, so one of the two is lost.
	toWaive
)

func (e edit) isUndone() bool { return e.verdict == toUndo || e.verdict == toWaive }

// fits tells whether a version has a value that the edit can be carried into.
func (e edit) fits(config eks.AddonConfig) bool {
	_, fits := asValue(config, e)
	return e.pointer != "" && fits
}

func undoneEdits(edits []edit) []string {
	return lo.FilterMap(edits, func(e edit, _ int) (string, bool) { return e.name, e.isUndone() })
}

// findEdits compares the add-on's objects with the values that it is to have.
func findEdits(r *request, values map[string]any) (edits []edit) {
	installers := r.installers()
	for _, o := range r.facts.objects {
		var addedItem string
		fields := fieldsOf(r, o)
		for _, f := range fields {
			managers := lo.Without(f.Managers, controllers...)
			if len(managers) == 0 || r.facts.live != nil && slices.Contains(managers, kit.AddonManager) {
				continue
			}
			byHand := !lo.Some(managers, installers)
			found := edit{name: o.String() + ": " + f.Path, manager: managers[0], value: f.Value, pointer: f.pointer}
			if item, isName := strings.CutSuffix(f.Path, "].name"); isName {
				// An item that was added, such as a container, is one edit. Its fields come in order, so some are there already.
				if byHand && !isVariable(f.HeldField) && !isWithin(found.name, addedItem, ".[") {
					addedItem = o.String() + ": " + item + "]"
					edits = slices.DeleteFunc(edits, func(e edit) bool { return isWithin(e.name, addedItem, ".[") })
					edits = append(edits, edit{name: addedItem, manager: found.manager, value: f.Value})
				}
				continue
			}
			if container, isImage := strings.CutSuffix(f.Path, "].image"); isImage { // Whoever has set it, the container is EKS's.
				byHand = byHand || slices.ContainsFunc(fields, func(other field) bool {
					return other.Path == container+"].name" && slices.Contains(other.Managers, kit.AddonManager)
				})
			}
			var isEdit bool
			if found.verdict, isEdit = judge(r, f, byHand, values); isEdit && !isWithin(found.name, addedItem, ".[") && !isEcho(r, f, fields) {
				edits = append(edits, found)
			}
		}
	}
	return edits
}

// isEcho finds a variable that `kubectl set env` has put on every container, where the add-on has a value for it on another.
// That one stands for the edit. Once EKS writes it the two may differ, since EKS leaves alone a variable that it does not have.
func isEcho(r *request, f field, fields []field) bool {
	name := variableOf(f)
	if name == "" || hasValue(r, f) {
		return false
	}
	isFromEKS := func(variable field) bool {
		path := strings.TrimSuffix(variable.Path, "value") + "name"
		return slices.ContainsFunc(fields, func(other field) bool { return other.Path == path && slices.Contains(other.Managers, kit.AddonManager) })
	}
	return slices.ContainsFunc(fields, func(sibling field) bool {
		return variableOf(sibling) == name && hasValue(r, sibling) && (isSame(sibling.Value, f.Value) || isFromEKS(sibling) && !isFromEKS(f))
	})
}

// variableOf names the variable whose value a field is, if it is one.
func variableOf(f field) string {
	if !isVariable(f.HeldField) || f.Keys[len(f.Keys)-1] != "value" {
		return ""
	}
	return f.Keys[len(f.Keys)-2]
}

// hasValue tells whether the add-on has a value that sets a field, or could be given one.
func hasValue(r *request, f field) bool {
	if f.pointer == "" {
		return false
	}
	_, wasSent := chartvalues.Get(r.facts.have.Values, f.pointer)
	_, fits := asValue(r.facts.config, edit{pointer: f.pointer, value: f.Value})
	return wasSent || fits
}

// judge goes by EKS's defaults for what an installer holds, since a person's `kubectl apply` has the same manager as EKS's own.
func judge(r *request, f field, byHand bool, values map[string]any) (_ verdict, isEdit bool) {
	k, isCopy := r.spec.known(), r.facts.live == nil
	wanted, isWanted := chartvalues.Get(values, f.pointer)
	_, isAsked := chartvalues.Get(r.spec.Values, f.pointer)
	_, wasSent := chartvalues.Get(r.facts.have.Values, f.pointer)
	contradiction := lo.Ternary(r.adopts() && !isAsked, toWaive, toUndo)
	isDefault, hasDefault := k.isDefault(f.pointer, f.Value)
	if former, found := chartvalues.Get(k.Former, f.pointer); found && !byHand && isStandard(f.Value, former) {
		isDefault = true
	}
	// A document lists all its keys. A flag without a value, or a zero that a person has set, says something.
	isUnset := isZero(f.Value) && (f.in == inDocument || f.in == alone && !byHand)
	switch {
	case strings.HasSuffix(f.Path, "].image"): // A copy's image is its version, which the plan shows.
		return contradiction, byHand && !isCopy
	case f.pointer == "":
		return toCarry, byHand
	case isWanted && isSame(wanted, f.Value), isDefault && (!isWanted || !wasSent), !hasDefault && isUnset:
		return toTry, false
	case isWanted:
		return contradiction, byHand || hasDefault
	case isAsked: // A null in the spec asks for the default, and EKS takes away no field that is someone else's.
		return toUndo, hasDefault
	}
	isMetadata := strings.HasPrefix(f.Path, "spec.template.metadata.")
	switch {
	case byHand && !isMetadata, hasDefault, f.in != alone:
		return toCarry, true
	case byHand:
		return toTry, true
	}
	return toTry, isCopy && !isMetadata && !k.varies(f.pointer)
}

// isSame takes numbers of any type, and texts that differ only in their spaces, for the same.
func isSame(a, b any) bool {
	canonical := func(value any) string {
		if text, isText := value.(string); isText {
			return strings.Join(strings.Fields(text), " ")
		}
		return asJSON(value)
	}
	return canonical(a) == canonical(b)
}

func isZero(value any) bool { return value == nil || reflect.ValueOf(value).IsZero() }

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Plain data always encodes.
	return string(text)
}

// carryEdits gives the values that keep the edits, and reports each. An edit's value may be a secret, so only a detail has it.
func carryEdits(b *kit.Builder, r *request, edits []edit) (carried map[string]any) {
	for _, e := range edits {
		value, fits := asValue(r.facts.config, e)
		var finding plan.Finding
		switch {
		case e.verdict == toUndo:
			finding = plan.Warning("hand_edit_undone", e.name, "%s was set by %s, and is set back to what the enablement has.", e.name, e.manager).
				WithRemedy("To keep it, put it into the spec.")
		case e.verdict != toWaive && e.pointer != "" && fits:
			carried = chartvalues.With(carried, e.pointer, value)
			finding = plan.Info("hand_edit_carried", e.name, "%s was set by %s, and is carried into the value %s.", e.name, e.manager, e.pointer)
		case e.verdict == toTry:
			continue
		default:
			why := lo.Ternary(e.verdict == toWaive, "the add-on's own settings say otherwise", "the add-on has no value for it")
			finding = b.Waivable(plan.Blocker("hand_edit_lost", e.name, "%s was set by %s, and EKS may overwrite it, since %s.", e.name, e.manager, why).
				WithRemedy("Undo the edit if nothing needs it, or else leave the add-on as it is."))
		}
		b.Report(finding.WithDetail(fmt.Sprintf("It is %s.", asJSON(value))))
	}
	return carried
}

// asValue gives an edit as the schema would have it. A ConfigMap or a flag has only text, where that may want a number or a boolean.
func asValue(config eks.AddonConfig, e edit) (_ any, fits bool) {
	text, _ := e.value.(string)
	for _, form := range []string{asJSON(e.value), text} {
		var value any
		if json.Unmarshal([]byte(form), &value) == nil { // Numbers become those of the spec.
			if _, fits := chartvalues.Get(config.Accepted(chartvalues.With(nil, e.pointer, value)), e.pointer); fits {
				return value, true
			}
		}
	}
	return e.value, false
}

// checkDroppedValues finds a value that would stay in force, since whoever first set its field still holds that beside EKS.
func checkDroppedValues(r *request, values map[string]any) (findings []plan.Finding) {
	k := r.spec.known()
	for _, o := range r.facts.objects {
		for _, f := range fieldsOf(r, o) {
			_, had := chartvalues.Get(r.facts.have.Values, f.pointer)
			_, stays := chartvalues.Get(values, f.pointer)
			_, hasDefault := k.isDefault(f.pointer, nil)
			others := lo.Without(f.Managers, append([]string{kit.AddonManager}, controllers...)...)
			if !had || stays || hasDefault || len(others) == 0 || f.in != alone || strings.HasPrefix(f.Path, "data.") {
				continue
			}
			name := o.String() + ": " + f.Path
			finding := plan.Warning("value_stays", name, "The value %s is dropped, and %s also holds %s, which EKS therefore does not take away.", f.pointer, others[0], name).
				WithRemedy("Take the field out by hand, then replan.")
			if k.Core && !k.varies(f.pointer) { // Then EKS surely has no default to put there.
				finding.Severity = plan.SeverityBlocker
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// describeEdits is for a plan that has EKS write nothing, and so leaves the edits as they are.
func describeEdits(edits []edit) []plan.Finding {
	names := lo.FilterMap(edits, func(e edit, _ int) (string, bool) { return e.name, e.verdict == toCarry })
	if len(names) == 0 {
		return nil
	}
	return []plan.Finding{
		plan.Warning("hand_edits", "", "These were set by hand, and stay as they are: %s.", english.Some(names)).
			WithRemedy("The next change to the add-on carries them into its values, and is blocked by one that has no value."),
	}
}
