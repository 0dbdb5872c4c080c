package withhold

import (
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/plan"
)

// Advice leaves out the whole of an offered request that has free-form text, since the rest would be sent as it is.
func Advice(found []plan.Advice) []plan.Advice {
	return lo.Map(found, func(advice plan.Advice, _ int) plan.Advice {
		advice.Detail = ""
		if offer := advice.Request; offer != nil {
			if _, withheld := Spec(offer.Kind, "", offer.Spec); withheld != nil {
				advice.Request, advice.RequestWithheld = nil, true
			}
		}
		return advice
	})
}
