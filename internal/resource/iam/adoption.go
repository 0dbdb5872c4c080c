package iam

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkAdoption finds all that the role's users could do before and not afterwards, or not in between, and each limit that they would be rid of.
func (r Role) checkAdoption(ctx context.Context, live LiveRole, known policyReader) ([]plan.Finding, error) {
	wanted, err := r.wantedDocuments(ctx, live, known)
	if err != nil {
		return nil, err
	}
	after := policydoc.NewIndex(wanted...)
	var policies, statements []string
	lose := func(from string, document policydoc.Document) {
		for _, statement := range document.LostTo(after) {
			statements = append(statements, statement.JSON()+" of "+from)
		}
	}
	for _, arn := range live.Attached {
		document := known.documents[arn]
		switch {
		case document == nil:
		case r.attaches(arn):
			lose("the policy "+NameInARN(arn), *document)
		case len(document.LostTo(after)) > 0:
			policies = append(policies, "the policy "+arn)
		}
	}
	for _, inline := range live.inline {
		lose("the inline policy "+inline.name, inline.document)
	}
	if len(policies)+len(statements) == 0 {
		interim := policydoc.NewIndex(r.interimDocuments(live, known)...)
		for _, had := range known.documentsOf(live) {
			for _, statement := range had.LostTo(interim) {
				statements = append(statements, statement.JSON()+" for a moment, as it moves between policies")
			}
		}
	}
	findings := slices.Concat(
		plan.WouldLose(r.Key(), policies, "Add each to the role's policies in the spec."),
		plan.WouldLose(r.Key(), statements,
			"Add each to the role's statements in the spec, or first attach a managed policy that has them, and name that in the spec."),
		plan.WouldLose(r.Key(), prefixed("its trust in ", live.Trust.TrusteesBeyond(r.Trust)),
			"Have the spec trust the same: see enable_pod_identity, enable_irsa and irsa_namespace_service_accounts for Karpenter, "+
				"and mode and trust_any_association for a workload. Take what nothing uses out of the trust policy first."),
		plan.WouldLose(r.Key(), prefixed("the limit in its trust, ", live.Trust.LimitsLostTo(r.Trust)),
			"For Karpenter, give the statement in iam_role_override_assume_policy_documents. "+
				"Otherwise, if the role can do without the limit, take that out of its trust policy first."))

	if old := live.Boundary(); old != "" && old != r.Boundary {
		findings = append(findings, plan.WouldLose(r.Key(), []string{"its permissions boundary " + old},
			"Give that boundary in the spec. If the operator demands another, put it on the role first.")...)
	}
	if boundary := known.documents[r.Boundary]; boundary != nil && r.Boundary != live.Boundary() &&
		!policydoc.NewIndex(*boundary).AllowsAllOf(known.permissionsOf(live)) {
		findings = append(findings, plan.WouldLose(r.Key(), []string{"what its policies allow beyond the new boundary " + r.Boundary},
			"Keep its boundary as it is in the spec. If the operator demands this one, put it on the role first, and see that all still works.")...)
	}
	missing := slices.DeleteFunc(slices.Clone(r.Policies), func(policy Attachment) bool { return slices.Contains(live.Attached, policy.ARN) })
	if len(missing) > 0 && len(live.Attached)+len(missing) > MaxAttachments && len(r.Policies) <= MaxAttachments {
		findings = append(findings, plan.WouldLose(r.Key(), []string{"some of its policies for a moment, since IAM has no room for the new ones beside them"},
			"Name in the spec only the policies that it has.")...)
	}
	return findings, nil
}

// interimDocuments are what the role has between its own step and those of its policies, whichever comes first.
func (r Role) interimDocuments(live LiveRole, known policyReader) []policydoc.Document {
	isRoleFirst := slices.ContainsFunc(r.Policies, func(policy Attachment) bool { return policy.followsRole })
	then := policyReader{documents: maps.Clone(known.documents)}
	if isRoleFirst {
		live.Attached, live.inline = nil, nil
	}
	for _, policy := range r.Policies {
		if isRoleFirst {
			live.Attached = append(live.Attached, policy.ARN)
		}
		if policy.Document != nil && !policy.followsRole {
			then.documents[policy.ARN] = policy.Document
		}
	}
	return then.documentsOf(live)
}

func prefixed(prefix string, items []string) []string {
	for i, item := range items {
		items[i] = prefix + item
	}
	return items
}

// checkAdoption keeps a new document from those who have the policy and whose access the plan does not show.
func (p Policy) checkAdoption(ctx context.Context, claim plan.Claim) ([]plan.Finding, error) {
	users, err := p.outsideUsers(ctx, claim)
	if len(users) == 0 {
		return nil, err
	}
	return plan.WouldLose(p.Key(), []string{fmt.Sprintf("its present document from %s", strings.Join(users, ", "))},
		"If that is the role to adopt, give its name in the spec. "+
			"Otherwise give the policy another name, and attach this one as one of the role's further policies."), nil
}
