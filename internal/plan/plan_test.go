package plan

import "testing"

func TestSummarise(t *testing.T) {
	steps := []Step{{Action: ActionUpdate, Purpose: "role"}, {Action: ActionCreate, Purpose: "rule"}, {Action: ActionCreate, Purpose: "rule"}}
	equal(t, "the summary", Summarise(steps), []string{"create rule (2)", "update role"})
}

func TestOnlyAwaits(t *testing.T) {
	for name, c := range map[string]struct {
		steps []Step
		want  bool
	}{
		"no change":          {[]Step{{Action: ActionNone}}, false},
		"a wait":             {[]Step{{Action: ActionNone}, {Action: ActionAwait}}, true},
		"a wait and a write": {[]Step{{Action: ActionUpdate}, {Action: ActionAwait}}, false},
	} {
		t.Run(name, func(t *testing.T) { equal(t, "whether it only waits", Plan{Steps: c.steps}.OnlyAwaits(), c.want) })
	}
}

func TestFindingsAreSortedWithNoRepeats(t *testing.T) {
	planned := Plan{}.With(Info("a", "", ""), Warning("c", "", ""), Warning("b", "", "")).With(Blocker("d", "", ""), Warning("c", "", ""))
	equal(t, "the findings", codesOf(planned.Findings), []string{"blocker d", "warning b", "warning c", "info a"})
}

func TestAWithheldChangeShowsNoValue(t *testing.T) {
	for name, c := range map[string]struct{ change, want Change }{
		"set":     {Change{After: new("secret")}, Change{After: new("(withheld)")}},
		"removed": {Change{Before: new("secret")}, Change{Before: new("(withheld)")}},
		"changed": {Change{Before: new("old"), After: new("new")}, Change{Before: new("(withheld)"), After: new("(withheld, and changed)")}},
	} {
		t.Run(name, func(t *testing.T) { equal(t, "the change", c.change.Withheld(), c.want) })
	}
}

func TestOwnershipTagsKeepTheirStoredNames(t *testing.T) {
	tags := map[string]string{"fitout:installation": "ins_1", "fitout:cluster": "clu_1", "fitout:enablement": "test/ours"}
	equal(t, "the tags", us.Tags(), tags)
	equal(t, "their owner", OwnerOf(tags), us)
}
