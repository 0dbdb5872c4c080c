package history

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/store"
)

// EventTypes lists all that the history can hold, in order. docs/reference/audit.md says what each means.
func EventTypes() []string {
	verbs := map[string][]string{
		"access":     {"denied"},
		"audit":      {"pruned"},
		"cluster":    {"assessed", "found", "gone", "registered", "unregistered", "updated"},
		"delivery":   {"redelivered"},
		"enablement": {"checked"},
		"identity":   {"linked", "unlinked"},
		"principal":  {"revoked"},
		"request":    {"approval_voided", "approved", "commented", "created", "interrupted", "joined", "stop_requested", "window_overridden"},
		"resource":   {"recorded", "write", "write_found"},
		"rollout":    {"approved", "awaiting_approval", "cancelled", "created", "halted", "paused", "running", "succeeded", "wave_started"},
		"runs":       {"paused", "resumed"},
		"secret":     {"forgotten"},
		"session":    {"ended", "started"},
		"sweep":      {"started"},
		"token":      {"created", "revoked", "rotated", "taken_over"},
		"upgrade": {
			"aborted", "aborting", "approved", "awaiting_approval", "blocked", "cancelled", "created", "halted", "paused", "planning", "previewed", "running",
			"stage_ended", "succeeded", "wave_started",
		},
		"webhook": {"created", "disabled", "removed", "rotated", "tested", "updated"},
	}
	var types []string
	for subject, its := range verbs {
		for _, verb := range its {
			types = append(types, subject+"."+verb)
		}
	}
	for _, state := range store.States {
		types = append(types, "request."+string(state))
	}
	slices.Sort(types)
	return slices.Compact(types)
}
