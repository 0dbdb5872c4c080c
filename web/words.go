package web

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/store"
)

// tone is a CSS class that colours something by what it means.
type tone = string

const (
	tonePlain tone = "tone-plain"
	toneInfo  tone = "tone-info"
	toneGood  tone = "tone-good"
	toneWarn  tone = "tone-warn"
	toneBad   tone = "tone-bad"
)

// What is not listed in these is plain.
var (
	stateTones = map[store.State]tone{
		store.Planning: toneInfo, store.Queued: toneInfo, store.Applying: toneInfo, store.Succeeded: toneGood,
		store.AwaitingApproval: toneWarn, store.Paused: toneWarn, store.Aborting: toneWarn, store.Blocked: toneBad, store.Failed: toneBad,
	}
	riskTones     = map[plan.Risk]tone{plan.RiskLow: toneGood, plan.RiskMedium: toneWarn, plan.RiskHigh: toneBad}
	severityTones = map[plan.Severity]tone{plan.SeverityBlocker: toneBad, plan.SeverityWarning: toneWarn, plan.SeverityInfo: toneInfo}
	actionTones   = map[plan.Action]tone{
		plan.ActionCreate: toneGood, plan.ActionUpdate: toneWarn, plan.ActionAdopt: toneInfo, plan.ActionRelease: toneInfo, plan.ActionReplace: toneBad, plan.ActionDelete: toneBad,
	}
)

// label turns a name such as awaiting_approval into "Awaiting approval".
func label[Name ~string](name Name) string {
	text := strings.ReplaceAll(string(name), "_", " ")
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func timeText(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }

// ageText is such as "5 min ago" or "in 2 days".
func ageText(at time.Time) string {
	var span string
	switch distance := time.Since(at).Abs(); {
	case distance < time.Minute && at.After(time.Now().Add(time.Second)):
		span = "under a minute"
	case distance < time.Minute:
		return "just now"
	case distance < time.Hour:
		span = fmt.Sprintf("%d min", int(distance.Minutes()))
	case distance < 2*input.Day:
		span = fmt.Sprintf("%d h", int(distance.Round(time.Hour).Hours()))
	default:
		span = english.Count(int(distance.Round(input.Day)/input.Day), "day")
	}
	if at.After(time.Now()) {
		return "in " + span
	}
	return span + " ago"
}

// kindText is a kind as a sentence names it.
func kindText(name string) string { return all.Describe(name).Title }

// requestTitle is such as "Node pool legacy" or "Remove Karpenter".
func requestTitle(request request.View) string {
	title := label(kindText(request.Kind))
	if endsEnablement(request.Action) {
		title = label(request.Action) + " " + kindText(request.Kind)
	} else if request.Adopt {
		title = "Adopt " + kindText(request.Kind)
	}
	if request.Name == "default" {
		return title
	}
	return title + " " + request.Name
}

func endsEnablement(action string) bool {
	return action == kind.ActionRemove || action == kind.ActionRelease
}

// actionNouns name what a request does to its enablement.
var actionNouns = map[string]string{kind.ActionApply: "Change", kind.ActionRemove: "Removal", kind.ActionRelease: "Release"}

func requestPath(id string) string { return "/requests/" + id }

// listed is such as "a, b or c".
func listed(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// asYAML shows plain data as someone would type it.
func asYAML(value any) string { return input.AsYAML(asParsed(value)) }

// asParsed is plain data in maps and lists.
func asParsed(value any) (parsed any) {
	text, _ := json.Marshal(value) // Plain data always encodes, and what is encoded decodes.
	_ = json.Unmarshal(text, &parsed)
	return parsed
}

// digestOf hashes plain data.
func digestOf(values ...any) string {
	text, _ := json.Marshal(values) // Plain data always encodes.
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}
