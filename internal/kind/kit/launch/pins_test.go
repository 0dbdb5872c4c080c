package launch

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

type running struct{ plan.NoRun }

func (running) InProgress() bool { return true }

func TestOnlyARunIsBoundByAnApprovedChoice(t *testing.T) {
	for name, c := range map[string]struct {
		run  plan.Run
		want string
	}{
		"a drift check": {plan.NoRun{}, "nodes: private"},
		"a run":         {running{}, "tags: a b"},
	} {
		t.Run(name, func(t *testing.T) {
			b := &kit.Builder{Input: kind.Input{Run: c.run, Pins: plan.Pins{"subnets": "tags: a b"}}}
			chosen := PinChoice(b, Subnets, Choice{FromNodes, []string{"private"}})
			desired, _ := b.DesiredState()
			if pinned := ChoiceIn(desired.Pins, Subnets); describe(chosen) != c.want || describe(pinned) != c.want {
				t.Errorf("chose %v and pinned %v, want %s", chosen, pinned, c.want)
			}
			wantFindings(t, desired.Findings, "info subnets_chosen", sourceTexts[chosen.Source])
		})
	}
}

func TestADroppedChoiceSaysHowToKeepIt(t *testing.T) {
	found := layered().Check(Settings{Subnets: []string{"intra"}, Groups: []string{"node"}})
	wantFindings(t, []plan.Finding{ChoiceChanged(Subnets, found)}, "warning network_changed", "waive no_route_out")
}

func TestARunHasTheProbeOfItsPlan(t *testing.T) {
	charts, err := helm.NewSources(helm.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		run       plan.Run
		pin       string
		due, want bool
	}{
		"a plan in which it is due": {plan.NoRun{}, "", true, true},
		"a plan in which it is not": {plan.NoRun{}, "due", false, false},
		"a run whose plan has one":  {running{}, "due", false, true},
		"a run whose plan does not": {running{}, "", true, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := &kit.Builder{Input: kind.Input{Run: c.run, Charts: charts, Pins: plan.Pins{probePin: c.pin}}}
			probe := NewProbe(b)
			WantProbe(b, c.due, plan.DesiredResource{Resource: probe})
			if got := b.Wants(probe.Key()); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
