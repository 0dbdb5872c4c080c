package iam

import (
	"context"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ReadPermissions joins all that a role's managed and inline policies say.
func ReadPermissions(ctx context.Context, target cloud.Target, live LiveRole) (policydoc.Document, error) {
	known := newPolicyReader(target)
	err := known.load(ctx, live.Attached)
	return known.permissionsOf(live), err
}

func (p policyReader) permissionsOf(live LiveRole) policydoc.Document {
	all := policydoc.New()
	for _, document := range p.documentsOf(live) {
		all.Statement = append(all.Statement, document.Statement...)
	}
	return all
}

// InlineStatements are those of all of the role's inline policies.
func (l LiveRole) InlineStatements() (statements []policydoc.Statement) {
	for _, inline := range l.inline {
		statements = append(statements, inline.document.Statement...)
	}
	return statements
}

// Owner is whose the role's tags say that it is.
func (l LiveRole) Owner() plan.Owner { return plan.OwnerOf(tagsOf(l.Tags)) }
