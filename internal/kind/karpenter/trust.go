package karpenter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
)

const (
	sourceTrustField   = "iam_role_source_assume_policy_documents"
	overrideTrustField = "iam_role_override_assume_policy_documents"
)

// The role's own statements go by the module's Sids, and are written without, as the roles that users have are.
const (
	podIdentitySid = "PodIdentity"
	irsaSid        = "IRSA"
)

func (d *design) controllerTrust() policydoc.Document {
	s := d.spec
	sources, overrides := statementsIn(s.SourceTrust), statementsIn(s.OverrideTrust)
	own := map[string]policydoc.Statement{}
	if s.EnablePodIdentity {
		own[podIdentitySid] = kit.PodIdentityTrust()
	}
	if s.EnableIRSA {
		own[irsaSid] = d.irsaTrust()
	}
	document := mergeTrust(sources, own, overrides)

	kept := map[string]bool{}
	for _, statement := range document.Statement {
		kept[statement.JSON()] = true
	}
	d.checkPrincipals(sourceTrustField, "assume the controller role", lo.Filter(sources, func(given policydoc.Statement, _ int) bool { return kept[given.JSON()] }))
	d.checkPrincipals(overrideTrustField, "assume the controller role", overrides)
	const pods = "pods.eks.amazonaws.com"
	admitsPods := document.Admits(pods, "sts:AssumeRole") && document.Admits(pods, "sts:TagSession")
	if s.EnablePodIdentity && s.CreateAssociation && !admitsPods {
		d.Report(plan.Blocker("controller_not_trusted", overrideTrustField, "With these documents, the controller role would not let Pod Identity assume it.").
			WithRemedy("Allow %s both sts:AssumeRole and sts:TagSession.", pods))
	}
	return document
}

// mergeTrust merges as Terraform's aws_iam_policy_document does: the source documents, the role's own statements, and then
// the overrides. Each statement replaces an earlier one with the same Sid.
func mergeTrust(sources []policydoc.Statement, own map[string]policydoc.Statement, overrides []policydoc.Statement) policydoc.Document {
	var trust []policydoc.Statement
	taken := map[string]bool{}
	prepend := func(sid string, statement policydoc.Statement) {
		if sid == "" || !taken[sid] {
			taken[sid], trust = true, append(trust, statement)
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

// statementsIn takes documents that have been checked.
func statementsIn(documents []string) (statements []policydoc.Statement) {
	for _, text := range documents {
		document, _ := policydoc.ParseStrictly(text)
		statements = append(statements, document.Statement...)
	}
	return statements
}

func (s spec) checkTrustDocuments() input.Errors {
	var faults input.Errors
	for field, documents := range map[string][]string{sourceTrustField: s.SourceTrust, overrideTrustField: s.OverrideTrust} {
		for i, text := range documents {
			at := input.Pointer(field, strconv.Itoa(i))
			document, err := policydoc.ParseStrictly(text)
			if err != nil {
				faults.Add(at, "is not a policy document: %v", err)
			}
			for j, statement := range document.Statement {
				if fault := trustFault(statement); fault != "" {
					faults.Add(at, "its statement %d %s", j+1, fault)
				}
			}
		}
	}
	return faults
}

// checkTrustFits counts only the statements that no other replaces. The role's own depend on the cluster, so the plan counts those.
func (s spec) checkTrustFits() (faults input.Errors) {
	overrides := statementsIn(s.OverrideTrust)
	sources := slices.DeleteFunc(statementsIn(s.SourceTrust), func(given policydoc.Statement) bool {
		return given.Sid == podIdentitySid && s.EnablePodIdentity || given.Sid == irsaSid && s.EnableIRSA
	})
	if size := mergeTrust(sources, nil, overrides).Size(); size > policydoc.MaxRaisedTrustSize {
		field := sourceTrustField
		if mergeTrust(nil, nil, overrides).Size() > size/2 {
			field = overrideTrustField
		}
		faults.Add("/"+field, "the trust policy needs %d characters or more, and IAM allows %d at the most", size, policydoc.MaxRaisedTrustSize)
	}
	return faults
}

func trustFault(statement policydoc.Statement) string {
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

// checkPrincipals refuses a statement that lets everyone in, and has a person judge one that reaches beyond the account.
func (d *design) checkPrincipals(field, toDo string, statements []policydoc.Statement) {
	for _, statement := range lo.Filter(statements, func(s policydoc.Statement, _ int) bool { return s.Effect == policydoc.Allow }) {
		outsiders := lo.Filter(statement.Principal["AWS"], func(who string, _ int) bool {
			return who != d.AWS.Account && !strings.Contains(who, ":"+d.AWS.Account+":")
		})
		// Any customer of a provider such as GitHub has its tokens.
		isOpen := slices.Contains(outsiders, "*") || len(statement.NotPrincipal) > 0 || len(statement.Principal["Federated"]) > 0
		outsiders = append(outsiders, statement.Principal["Federated"]...)
		switch {
		case isOpen && len(statement.Condition) == 0:
			d.Report(plan.Blocker("open_to_everyone", field, "A statement of %s has no condition on whom it admits, so strangers could %s.", field, toDo).
				WithRemedy("Name the principals, or add a condition such as aws:PrincipalOrgID, or the provider's sub."))
		case isOpen || len(outsiders) > 0:
			d.Report(plan.Warning("wide_trust", field, "Principals from outside the account may %s: %s.", toDo, cmp.Or(strings.Join(outsiders, ", "), "all but some")).
				WithRemedy("Read the statement's conditions, under the plan's access."))
		}
	}
}

func (d *design) irsaTrust() policydoc.Statement {
	const field = "irsa_namespace_service_accounts"
	s := d.spec
	accounts := sets.List(sets.New(s.IRSAServiceAccounts...))
	if len(accounts) == 0 {
		accounts = []string{s.Namespace + ":" + s.ServiceAccount}
	}
	for _, account := range accounts {
		switch wildcard := strings.ContainsAny(account, "*?"); {
		case wildcard && strings.HasSuffix(s.IRSAConditionTest, "Like"):
			d.Report(plan.Warning("wide_trust", field, "Every service account that matches %s may assume the controller role.", account).
				WithRemedy("Name the controller's service account exactly, unless that is meant."))
		case wildcard:
			d.Report(plan.Warning("wildcard_ignored", field, "%s matches no service account, since %s takes wildcards literally.", account, s.IRSAConditionTest).
				WithRemedy("Name the service account exactly, or set irsa_assume_role_condition_test to StringLike."))
		}
	}
	return kit.IRSATrust(d.Input, s.IRSAConditionTest, accounts...)
}
