package kindtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Outline gives a line for each request of an upgrade, with its spec, and then one for each wait.
func Outline(requests []plan.StagedRequest, waits []plan.StageWait) (lines []string) {
	for _, request := range requests {
		lines = append(lines, fmt.Sprintf("%s %s %s%s", request.Stage, request.Name, lo.Ternary(request.Adopt, "adopt ", ""), request.Spec))
	}
	for _, wait := range waits {
		lines = append(lines, fmt.Sprintf("%s waits for %s", wait.Stage, wait.Object))
	}
	return lines
}

// FindingsOf leaves out the requests that are offered.
func FindingsOf(advice []plan.Advice) []plan.Finding {
	return lo.Map(advice, func(item plan.Advice, _ int) plan.Finding { return item.Finding })
}

// WantApproved fails for each request of a rollback that the upgrade has not listed for its abort.
func WantApproved(t testing.TB, upgrade, back plan.Upgrade) {
	t.Helper()
	for _, request := range back.Requests {
		if !slices.ContainsFunc(upgrade.Abort, func(listed plan.Proposal) bool {
			return listed.Kind == request.Kind && listed.Name == request.Name && string(listed.Spec) == string(request.Spec)
		}) {
			t.Errorf("the abort has not listed %s/%s with %s", request.Kind, request.Name, request.Spec)
		}
	}
}

// NewUpgrade is what a kind is told of a hop, on a cluster that has its first version.
func NewUpgrade(in kind.Input, of kind.Kind, hop plan.Hop, specs map[string]json.RawMessage) *kind.Upgrade {
	in.Cluster.Version, in.Owner.Enablement = &hop.From, ""
	return &kind.Upgrade{Assessment: &kind.Assessment{Input: in, Kind: of, KindName: of.Describe().Name, Specs: specs}, Hop: hop}
}
