package karpenter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

// checkTrust checks that the controller role's trust policy admits the controller, and no more than is meant.
func checkTrust(p params, trust policydoc.Document) []plan.Finding {
	const pods, action = "pods.eks.amazonaws.com", "assume the controller role"
	s, account := p.spec, p.in.AWS.Account
	kept := sets.New[string]()
	for _, statement := range trust.Statement {
		kept.Insert(statement.JSON())
	}
	sources := slices.DeleteFunc(statementsIn(s.SourceTrust), func(given policydoc.Statement) bool { return !kept.Has(given.JSON()) })
	findings := slices.Concat(
		checkIRSAWildcards(s),
		checkPrincipals(account, sourceTrustField, action, sources),
		checkPrincipals(account, overrideTrustField, action, statementsIn(s.OverrideTrust)))

	admitsPods := trust.Admits(pods, "sts:AssumeRole") && trust.Admits(pods, "sts:TagSession")
	if s.hasAssociation() && !admitsPods {
		findings = append(findings,
			plan.Blocker("controller_not_trusted", overrideTrustField, "With these documents, the controller role would not let Pod Identity assume it.").
				WithRemedy("Allow %s both sts:AssumeRole and sts:TagSession.", pods))
	}
	return findings
}

// checkPrincipals blocks a statement that allows everyone, and warns of one that allows a principal outside the account.
// The action completes "They may".
func checkPrincipals(account, field, action string, statements []policydoc.Statement) (findings []plan.Finding) {
	for _, statement := range statements {
		if statement.Effect != policydoc.Allow {
			continue
		}
		outsiders := lo.Filter(statement.Principal["AWS"], func(who string, _ int) bool { return who != account && !strings.Contains(who, ":"+account+":") })
		// Any customer of a provider such as GitHub has its tokens.
		isOpen := slices.Contains(outsiders, "*") || len(statement.NotPrincipal) > 0 || len(statement.Principal["Federated"]) > 0
		outsiders = append(outsiders, statement.Principal["Federated"]...)
		switch {
		case isOpen && len(statement.Condition) == 0:
			findings = append(findings,
				plan.Blocker("open_to_everyone", field, "A statement of %s has no condition on whom it admits, so anyone could %s.", field, action).
					WithRemedy("Name the principals, or add a condition such as aws:PrincipalOrgID, or the provider's sub."))
		case isOpen || len(outsiders) > 0:
			who := cmp.Or(strings.Join(outsiders, ", "), "all but some")
			findings = append(findings, plan.Warning("wide_trust", field, "Principals from outside the account may %s: %s.", action, who).
				WithRemedy("Read the statement's conditions, under the plan's access."))
		}
	}
	return findings
}

func checkIRSAWildcards(s spec) (findings []plan.Finding) {
	const field = "irsa_namespace_service_accounts"
	for _, account := range s.irsaServiceAccounts() {
		switch {
		case !s.EnableIRSA || !strings.ContainsAny(account, "*?"):
		case strings.HasSuffix(s.IRSAConditionTest, "Like"):
			findings = append(findings, plan.Warning("wide_trust", field, "Every service account that matches %s may assume the controller role.", account).
				WithRemedy("Name the controller's service account exactly, unless that is meant."))
		default:
			findings = append(findings,
				plan.Warning("wildcard_ignored", field, "%s matches no service account, since %s takes wildcards literally.", account, s.IRSAConditionTest).
					WithRemedy("Name the service account exactly, or set irsa_assume_role_condition_test to StringLike."))
		}
	}
	return findings
}
