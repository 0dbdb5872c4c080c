package iam

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/plan"
)

// policyReader reads each managed policy at most once for one observation.
type policyReader struct {
	target cloud.Target
	// A missing policy is nil.
	documents map[string]*policydoc.Document
}

func newPolicyReader(target cloud.Target) policyReader {
	return policyReader{target: target, documents: map[string]*policydoc.Document{}}
}

func (p policyReader) load(ctx context.Context, arns []string) error {
	arns = slices.DeleteFunc(sets.List(sets.New(arns...)), func(arn string) bool {
		_, loaded := p.documents[arn]
		return loaded
	})
	read := make([]*livePolicy, len(arns))
	if err := cloud.Each(arns, func(i int, arn string) (err error) {
		read[i], err = readPolicy(ctx, p.target, arn)
		return err
	}); err != nil {
		return err
	}
	for i, arn := range arns {
		p.documents[arn] = nil
		if read[i] != nil {
			p.documents[arn] = &read[i].document
		}
	}
	return nil
}

// documentsOf needs the role's attached policies to be loaded.
func (p policyReader) documentsOf(live LiveRole) []policydoc.Document {
	var documents []policydoc.Document
	for _, inline := range live.inline {
		documents = append(documents, inline.document)
	}
	for _, attached := range live.Attached {
		if document := p.documents[attached]; document != nil {
			documents = append(documents, *document)
		}
	}
	return documents
}

// pinNewPolicies puts the content of each outside policy that is about to take effect into the wanted fields.
// An edit to one after approval then makes the plan stale, like any other difference.
func (r Role) pinNewPolicies(ctx context.Context, seen *plan.Observation, live LiveRole, known policyReader) error {
	type pin struct{ arn, field, format string }
	var pins []pin
	var arns []string
	for _, policy := range r.Policies {
		if policy.Document == nil && !slices.Contains(live.Attached, policy.ARN) {
			pins = append(pins, pin{policy.ARN, policyField(policy.ARN), attached + " (content %x)"})
		}
	}
	if r.Boundary != "" && r.Boundary != live.Boundary() {
		pins = append(pins, pin{r.Boundary, "permissions_boundary.content", "%x"})
	}
	for _, pin := range pins {
		arns = append(arns, pin.arn)
	}
	if err := known.load(ctx, arns); err != nil {
		return err
	}
	for _, pin := range pins {
		document := known.documents[pin.arn]
		if document == nil {
			seen.Findings = append(seen.Findings,
				plan.Blocker("policy_not_found", pin.arn, "The role %s is to use the policy %s, which does not exist.", r.Name, pin.arn).
					WithRemedy("Correct the ARN, path included, or create the policy."))
			continue
		}
		sum := sha256.Sum256([]byte(document.Canonical()))
		seen.Want[pin.field] = fmt.Sprintf(pin.format, sum[:16])
	}
	return nil
}

// wantedDocuments also loads those that the role has.
func (r Role) wantedDocuments(ctx context.Context, live LiveRole, known policyReader) ([]policydoc.Document, error) {
	arns := slices.Clone(live.Attached)
	for _, policy := range r.Policies {
		if policy.Document == nil {
			arns = append(arns, policy.ARN)
		}
	}
	if err := known.load(ctx, arns); err != nil {
		return nil, err
	}
	after := slices.Collect(maps.Values(r.Inline))
	for _, policy := range r.Policies {
		if policy.Document != nil {
			after = append(after, *policy.Document)
		} else if document := known.documents[policy.ARN]; document != nil {
			after = append(after, *document)
		}
	}
	return after, nil
}

func (r Role) access(ctx context.Context, arn string, live LiveRole, known policyReader, adopted bool) ([]plan.RoleAccess, error) {
	after, err := r.wantedDocuments(ctx, live, known)
	if err != nil {
		return nil, err
	}
	before := known.documentsOf(live)
	access := plan.RoleAccess{
		Role:        arn,
		TrustGained: lo.Without(r.Trust.Trustees(), live.Trust.Trustees()...),
		TrustLost:   lo.Without(live.Trust.Trustees(), r.Trust.Trustees()...),
		Gained:      policydoc.GrantsOnlyIn(after, before),
		Lost:        policydoc.GrantsOnlyIn(before, after),
		Held:        policydoc.GrantsInBoth(before, after),
		Requested:   r.Requested.gainedOver(before, known),
		Detached:    lo.Without(live.Attached, lo.Map(r.Policies, func(policy Attachment, _ int) string { return policy.ARN })...),

		PassedOrAdopted: adopted,
	}
	if live.Boundary() != r.Boundary {
		access.BoundaryBefore, access.BoundaryAfter = live.Boundary(), r.Boundary
	}
	return known.withReachableRoles(ctx, access)
}

// accessLost is that of a role which is deleted. Its boundary and its denials go with it, which lets nobody do more.
func (r Role) accessLost(ctx context.Context, live LiveRole) ([]plan.RoleAccess, error) {
	known := newPolicyReader(r.AWS)
	if _, err := r.wantedDocuments(ctx, live, known); err != nil {
		return nil, err
	}
	return []plan.RoleAccess{{
		Role:     *live.Arn,
		Detached: live.Attached,
		TrustLost: lo.Reject(live.Trust.Trustees(), func(line string, _ int) bool {
			_, denied := policydoc.CutDenial(line)
			return denied
		}),
		Lost: lo.Filter(policydoc.GrantsOnlyIn(known.documentsOf(live), nil), func(grant policydoc.Grant, _ int) bool { return grant.Effect == policydoc.Allow }),
	}}, nil
}

// Requested are permissions that a spec asks for.
type Requested struct {
	// Policies are ARNs.
	Policies []string
	// Statements are by the part of the spec that has them.
	Statements map[string][]policydoc.Statement
}

// gainedOver leaves out what some documents grant already. The policies have to be loaded.
func (r Requested) gainedOver(before []policydoc.Document, known policyReader) (gained []plan.RequestedPolicy) {
	documents := lo.MapValues(r.Statements, func(statements []policydoc.Statement, _ string) policydoc.Document {
		return policydoc.New(statements...)
	})
	for _, arn := range r.Policies {
		documents[arn] = lo.FromPtr(known.documents[arn])
	}
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		if grants := policydoc.GrantsOnlyIn([]policydoc.Document{documents[name]}, before); len(grants) > 0 {
			gained = append(gained, plan.RequestedPolicy{Name: name, Gained: grants})
		}
	}
	return gained
}

// checkPrincipalTags finds the changed tags that the role's policies or its boundary go by. Those move its access, though no policy changes.
func (r Role) checkPrincipalTags(live LiveRole, known policyReader, changes []plan.Change) []plan.Finding {
	if !live.Exists() || !(plan.Step{Changes: changes}).Touches(plan.TagField) {
		return nil
	}
	documents := known.documentsOf(live)
	if boundary := known.documents[r.Boundary]; boundary != nil {
		documents = append(documents, *boundary)
	}
	var text strings.Builder
	for _, document := range documents {
		text.WriteString(strings.ToLower(document.JSON()))
	}
	var keys []string
	for _, change := range changes {
		if key, isTag := strings.CutPrefix(change.Field, plan.TagField); isTag && strings.Contains(text.String(), "aws:principaltag/"+strings.ToLower(key)) {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return nil
	}
	return []plan.Finding{
		plan.Info("access_follows_tags", string(r.Key()),
			"What the role %s may do changes with its tags, since its policies go by %s.", r.Name, english.Some(keys)).
			WithEffects(plan.WidensAccess, plan.NarrowsAccess),
	}
}
