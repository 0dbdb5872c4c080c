package kind

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
)

// Assessment collects one kind's advice on a cluster, whether or not Fitout set the cluster up. It is not for concurrent use.
type Assessment struct {
	// Input has only the cluster, its clients, and an Owner with no enablement.
	Input
	Kind     Kind
	KindName string
	// Specs are those of the cluster's enablements of the kind that hold something, by name. One is nil until a run has succeeded.
	Specs map[string]json.RawMessage

	Advice []plan.Advice
}

// CheckRan tells whether a read succeeded, and reports a skipped check if not. About completes "Fitout could not check".
func (a *Assessment) CheckRan(object, about string, err error) bool {
	if err == nil {
		return true
	}
	failure := resource.Explain(err)
	a.Skip(object, about, failure.Message, failure.Remedy)
	return false
}

// Skip says that a check could not run.
func (a *Assessment) Skip(object, about, why, remedy string) {
	a.Advise(Offer{}, plan.Skipped(object, about, why).WithRemedy("%s", remedy))
	a.Advice[len(a.Advice)-1].WhySkipped = why
}

// Offer is the request that would fix some findings, or the reason why there is none.
type Offer struct {
	Name  string
	Adopt bool
	// Spec is nil where there is no request. It is untyped, so that what it leaves unset stays so.
	Spec map[string]any
	// Pins are for a request that an upgrade makes. See plan.Proposal.
	Pins plan.Pins
	// WhyNot is in whole sentences.
	WhyNot string
}

// NoOffer gives the reason why no request would do.
func NoOffer(format string, args ...any) Offer { return Offer{WhyNot: fmt.Sprintf(format, args...)} }

// OfferFor starts the request that may change a resource: its enablement's with the spec last applied, or one that adopts it
// under the first of the names that is free.
func (a *Assessment) OfferFor(owner plan.Owner, names ...string) Offer {
	if owner == (plan.Owner{}) {
		for _, name := range names {
			if _, taken := a.Specs[name]; !taken {
				return Offer{Name: name, Adopt: true, Spec: map[string]any{}}
			}
		}
		return NoOffer("No request is offered, since it is not part of the enablement %s/%s, which has the name that it would get.", a.KindName, names[0])
	}
	name, isOfKind := strings.CutPrefix(owner.Enablement, a.KindName+"/")
	if !isOfKind || !owner.Within(a.Owner) {
		return NoOffer("No request is offered, since it %s.", owner.Describe(a.Owner, false))
	}
	offer := Offer{Name: name}
	if json.Unmarshal(a.Specs[name], &offer.Spec) != nil || offer.Spec == nil {
		return NoOffer("No request is offered, since no request of its enablement %s has succeeded yet.", owner.Enablement)
	}
	return offer
}

// Advise adds the findings on one object, each with the one request that fixes them all.
func (a *Assessment) Advise(offer Offer, findings ...plan.Finding) {
	if len(findings) == 0 {
		return
	}
	var request *plan.Proposal
	if offer.Spec != nil {
		spec, err := a.validated(offer.Spec)
		if err == nil {
			request = &plan.Proposal{Kind: a.KindName, Name: offer.Name, Adopt: offer.Adopt, Spec: spec}
		} else {
			offer = NoOffer("No request is offered, since a spec cannot say what is there: %v.", err)
		}
	}
	for _, finding := range findings {
		finding.Remedy = strings.TrimSpace(finding.Remedy + " " + offer.WhyNot)
		a.Advice = append(a.Advice, plan.Advice{Finding: finding, Request: request})
	}
}

// Suggest is Advise for a request that someone may want, though nothing is wrong.
func (a *Assessment) Suggest(offer Offer, finding plan.Finding) {
	a.Advise(offer, finding)
	a.Advice[len(a.Advice)-1].Optional = true
}

// validated is the spec as a request would store it.
func (a *Assessment) validated(spec map[string]any) (json.RawMessage, error) {
	text, _ := json.Marshal(spec) // Plain data always encodes.
	parsed, err := input.Parse(text)
	if err != nil {
		return nil, err
	}
	errs := a.Kind.Describe().Spec.Validate(parsed)
	text, _ = json.Marshal(parsed) // It was parsed from JSON.
	errs.Merge("", a.Kind.Validate(text))
	return text, errs.OrNil()
}

// Section is an object within the spec, which is added if it is not there. Where there is no request, changes to it are discarded.
func (o Offer) Section(field string) map[string]any {
	section, given := o.Spec[field].(map[string]any)
	if !given {
		section = map[string]any{}
		o.Set(field, section)
	}
	return section
}

// Set gives a field of the spec a value, and nil unsets it. It does nothing where there is no request.
func (o Offer) Set(field string, value any) {
	if value == nil {
		delete(o.Spec, field)
	} else if o.Spec != nil {
		o.Spec[field] = value
	}
}
