package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// HopOf is the hop from the live version to another, or to the next if none is given. One to the live version finishes what lags.
// Offered are the versions that EKS supports. The error is an input.Errors, which names the versions that would do.
func HopOf(live string, offered []string, to string, rollback bool) (plan.Hop, error) {
	next := eks.MinorAfter(live, 1)
	if rollback {
		next = eks.MinorAfter(live, -1)
	}
	hop := plan.Hop{From: live, To: cmp.Or(to, next), Rollback: rollback}
	if hop.To == live || hop.To == next && slices.Contains(offered, next) {
		return hop, nil
	}
	wouldDo := []string{live + ", which finishes what lags behind the control plane"}
	if slices.Contains(offered, next) {
		wouldDo = slices.Insert(wouldDo, 0, next)
	}
	var errs input.Errors
	errs.Add("/to", "%s; use %s", whyNoHop(hop, next, offered), strings.Join(wouldDo, ", or "))
	return plan.Hop{}, errs
}

func whyNoHop(hop plan.Hop, next string, offered []string) string {
	goesDown := kit.Version(hop.To).Before(kit.Version(hop.From))
	switch {
	case goesDown && !hop.Rollback:
		return fmt.Sprintf("the cluster runs %s, and only `rollback` goes to a lower version, by one minor", hop.From)
	case !goesDown && hop.Rollback:
		return fmt.Sprintf("the cluster runs %s, and `rollback` goes to no higher version", hop.From)
	case !slices.Contains(offered, hop.To):
		return fmt.Sprintf("the cluster runs %s, and EKS does not offer %s, only %s", hop.From, hop.To, cmp.Or(strings.Join(offered, ", "), "none"))
	}
	return fmt.Sprintf("the cluster runs %s, and EKS moves it one minor at a time, so not past %s", hop.From, next)
}
