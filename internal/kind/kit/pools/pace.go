package pools

import (
	"fmt"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kube/karpenter"
)

// UsualBudget is how many of some nodes may go at once for a reason, while no schedule holds.
func UsualBudget(budgets karpenter.Budgets, reason string, nodes int, now time.Time) int {
	return lo.Filter(budgets, func(budget karpenter.Budget, _ int) bool { return budget.Schedule == "" }).Allowed(now, reason, nodes)
}

// Pace says in sentences how many of some nodes the budgets let Karpenter replace at once.
func Pace(budgets karpenter.Budgets, nodes int, now time.Time) string {
	if _, opens := budgets.NextOpening(now, karpenter.Drifted); !opens {
		return "The pool's budgets let it replace none, so the nodes change only as they expire or go for other reasons."
	}
	usual := UsualBudget(budgets, karpenter.Drifted, nodes, now)
	text := fmt.Sprintf("The pool's budgets let it replace %d at a time", usual)
	for _, budget := range budgets.For(karpenter.Drifted) {
		if allowed := budget.Of(nodes); allowed < usual {
			text += fmt.Sprintf(", and %s for %s from each `%s` in UTC", lo.Ternary(allowed == 0, "none", fmt.Sprint(allowed)), budget.Duration, budget.Schedule)
		}
	}
	return text + "."
}
