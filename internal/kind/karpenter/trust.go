package karpenter

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

const (
	sourceTrustField   = "iam_role_source_assume_policy_documents"
	overrideTrustField = "iam_role_override_assume_policy_documents"
)

// The Sids by which a spec's documents replace the role's own statements, as in the Terraform module.
// They are not written to IAM, since existing roles do not have them.
const (
	podIdentitySid = "PodIdentity"
	irsaSid        = "IRSA"
)

// controllerTrust is the trust policy of the controller role.
func controllerTrust(p params) policydoc.Document {
	s := p.spec
	own := map[string]policydoc.Statement{}
	if s.EnablePodIdentity {
		own[podIdentitySid] = kit.PodIdentityTrust()
	}
	if s.EnableIRSA {
		own[irsaSid] = kit.IRSATrust(p.in, s.IRSAConditionTest, s.irsaServiceAccounts()...)
	}
	return mergeTrust(statementsIn(s.SourceTrust), own, statementsIn(s.OverrideTrust))
}

// irsaServiceAccounts are those that the role trusts by IRSA, each as namespace:name.
func (s spec) irsaServiceAccounts() []string {
	if len(s.IRSAServiceAccounts) == 0 {
		return []string{s.Namespace + ":" + s.ServiceAccount}
	}
	return sets.List(sets.New(s.IRSAServiceAccounts...))
}

// mergeTrust merges as Terraform's aws_iam_policy_document does: the source documents, the role's own statements, and then
// the overrides. Each statement replaces an earlier one with the same Sid.
func mergeTrust(sources []policydoc.Statement, own map[string]policydoc.Statement, overrides []policydoc.Statement) policydoc.Document {
	var trust []policydoc.Statement
	taken := map[string]bool{}
	prepend := func(sid string, statement policydoc.Statement) {
		if sid == "" || !taken[sid] {
			taken[sid] = true
			trust = append(trust, statement)
		}
	}
	for _, statement := range slices.Backward(overrides) {
		prepend(statement.Sid, statement)
	}
	for _, sid := range []string{irsaSid, podIdentitySid} {
		if statement, enabled := own[sid]; enabled {
			prepend(sid, statement)
		}
	}
	for _, statement := range slices.Backward(sources) {
		prepend(statement.Sid, statement)
	}
	slices.Reverse(trust)
	return policydoc.New(trust...)
}

// statementsIn lists the statements of documents that have been validated.
func statementsIn(documents []string) (statements []policydoc.Statement) {
	for _, text := range documents {
		document, _ := policydoc.ParseStrictly(text)
		statements = append(statements, document.Statement...)
	}
	return statements
}

func (s spec) validateTrustDocuments() input.Errors {
	var errs input.Errors
	for field, documents := range map[string][]string{sourceTrustField: s.SourceTrust, overrideTrustField: s.OverrideTrust} {
		for i, text := range documents {
			at := input.Pointer(field, strconv.Itoa(i))
			document, err := policydoc.ParseStrictly(text)
			if err != nil {
				errs.Add(at, "is not a policy document: %v", err)
			}
			for j, statement := range document.Statement {
				if problem := trustProblem(statement); problem != "" {
					errs.Add(at, "its statement %d %s", j+1, problem)
				}
			}
		}
	}
	return errs
}

// validateTrustSize counts only the statements that no other replaces. The role's own depend on the cluster, so the plan counts those.
func (s spec) validateTrustSize() (errs input.Errors) {
	overrides := statementsIn(s.OverrideTrust)
	sources := slices.DeleteFunc(statementsIn(s.SourceTrust), func(given policydoc.Statement) bool {
		return given.Sid == podIdentitySid && s.EnablePodIdentity || given.Sid == irsaSid && s.EnableIRSA
	})
	if size := mergeTrust(sources, nil, overrides).Size(); size > policydoc.MaxRaisedTrustSize {
		field := sourceTrustField
		if mergeTrust(nil, nil, overrides).Size() > size/2 {
			field = overrideTrustField
		}
		errs.Add("/"+field, "the trust policy needs %d characters or more, and IAM allows %d at the most", size, policydoc.MaxRaisedTrustSize)
	}
	return errs
}

func trustProblem(statement policydoc.Statement) string {
	switch {
	case statement.Effect != policydoc.Allow && statement.Effect != policydoc.Deny:
		return "needs the Effect Allow or Deny"
	case len(statement.Principal) == 0 || len(statement.NotPrincipal) > 0:
		return "needs a Principal, and a trust policy takes no NotPrincipal"
	case (len(statement.Action) == 0) == (len(statement.NotAction) == 0):
		return "needs either Action or NotAction"
	case len(statement.Resource)+len(statement.NotResource) > 0:
		return "has a Resource, which a trust policy does not take"
	}
	return ""
}
