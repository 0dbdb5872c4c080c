package waves

import (
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestASelectorThatMatchesNothingIsRefused(t *testing.T) {
	every := Selector{Names: []string{"*"}}
	for name, c := range map[string]struct {
		rollout Rollout
		want    []string
	}{
		"a misspelt name": {Rollout{Selector: Selector{Names: []string{"cart", "crat"}}}, []string{"/selector/names/1"}},
		"a misspelt environment of a wave": {
			Rollout{Selector: every, Waves: []Wave{{Selector: &Selector{Environments: []string{"dve"}}}}},
			[]string{"/waves/0/selector/environments/0", "/waves/0/selector"},
		},
		"a label that no cluster has": {
			Rollout{Selector: every, Waves: []Wave{{Size: 1}, {Selector: &Selector{Labels: map[string]string{"canary": "yes"}}}}},
			[]string{"/waves/1/selector"},
		},
		"every other list": {
			Rollout{Selector: Selector{Teams: []string{"none"}, Regions: []string{"eu-*", "ap-*"}, Accounts: []string{"1*"}}},
			[]string{"/selector/teams/0", "/selector/regions/1", "/selector/accounts/0"},
		},
		"an exception may match nothing": {Rollout{Selector: Selector{Names: []string{"*"}, Except: []string{"none"}}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			errs := slices.Concat(c.rollout.ValidateNames(fleet), c.rollout.ValidateWaves(fleet))
			if got := lo.Map(errs, func(bad input.FieldError, _ int) string { return bad.Pointer }); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSoakTime(t *testing.T) {
	for soak, want := range map[string]time.Duration{"": 10 * time.Minute, "0s": 0, "2d": 48 * time.Hour} {
		if got, err := (Rollout{Soak: soak}).WithDefaults().SoakTime(); err != nil || got != want {
			t.Errorf("%q gives %v, %v", soak, got, err)
		}
	}
}

func TestPatched(t *testing.T) {
	for name, c := range map[string]struct {
		spec []byte
		want string
	}{
		"no spec": {nil, `{"a":1}`},
		"a spec":  {[]byte(`{"a":0,"b":0,"c":0}`), `{"a":1,"c":0}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := (Rollout{Patch: []byte(`{"a":1,"b":null}`)}).Patched(c.spec); err != nil || string(got) != c.want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}

func TestBlockedAndRarePlansComeFirst(t *testing.T) {
	outlines := map[string]Outline{
		"unchanged": {Likeness: "unchanged"},
		"usual":     {Likeness: "usual", Changes: []string{"a"}, Risk: plan.RiskHigh},
		"rare":      {Likeness: "rare", Changes: []string{"a"}, Risk: plan.RiskLow},
		"risky":     {Likeness: "risky", Changes: []string{"a"}, Risk: plan.RiskHigh},
		"blocked":   {Likeness: "blocked", Blocked: true},
	}
	var groups Groups
	for _, name := range []string{"unchanged", "usual", "rare", "usual", "risky", "blocked"} {
		groups.Add(name, outlines[name])
	}
	got := lo.FlatMap(groups.OutliersFirst(), func(group Group, _ int) []string { return group.RequestIDs })
	if want := []string{"blocked", "risky", "rare", "usual", "usual", "unchanged"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
