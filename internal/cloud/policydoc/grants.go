package policydoc

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Grant is an effect on every one of some actions, on every one of some resources, under conditions.
type Grant struct {
	Effect     string   `json:"effect"`
	Actions    []string `json:"actions"`
	Resources  []string `json:"resources"`
	Conditions []string `json:"conditions"`
	Clauses
}

// Clauses is what a grant's other fields put into words for people. Those words cannot be read back for sure.
type Clauses struct {
	NotActions   []string   `json:"not_actions,omitempty"`
	NotResources []string   `json:"not_resources,omitempty"`
	Tests        Conditions `json:"tests,omitempty"`
}

// DocumentOf says the same as some grants.
func DocumentOf(grants ...[]Grant) Document {
	var statements []Statement
	for _, g := range slices.Concat(grants...) {
		statement := Statement{Effect: g.Effect, NotAction: g.NotActions, NotResource: g.NotResources, Condition: g.Tests}
		if len(g.NotActions) == 0 {
			statement.Action = g.Actions
		}
		if len(g.NotResources) == 0 {
			statement.Resource = g.Resources
		}
		statements = append(statements, statement)
	}
	return New(statements...)
}

// GrantsOnlyIn lists what the documents in these say and those in others do not, however either side groups it.
// Wildcards are compared as text, so a narrow grant is listed even if others hold a wider one.
func GrantsOnlyIn(these, others []Document) []Grant { return grantsOf(these, others, false) }

// GrantsInBoth lists the rest of what these say.
func GrantsInBoth(these, others []Document) []Grant { return grantsOf(these, others, true) }

// grantsOf never lists the pairs of an action and a resource, of which one policy can have 100,000.
func grantsOf(these, others []Document, inOthers bool) (grants []Grant) {
	known, byText := byScope(others), map[string]Grant{}
	for scope, statements := range byScope(these) {
		grant := Grant{Effect: scope.effect}
		_ = json.Unmarshal([]byte(scope.clauses), &grant.Clauses) // It was encoded from one.
		grant.Conditions = grant.Tests.sentences()
		for _, group := range regroup(statements, known[scope], inOthers) {
			grant.Actions, grant.Resources = group.actions, group.resources
			byText[compact(grant)] = grant
		}
	}
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		grants = append(grants, byText[text])
	}
	return grants
}

// scope is what statements must share for their actions and resources to be compared.
type scope struct{ effect, clauses string }

func byScope(documents []Document) map[scope][]pairs {
	all := map[scope][]pairs{}
	for _, document := range documents {
		for _, s := range document.Statement {
			in := scope{s.Effect, compact(Clauses{s.NotAction.lower().canonical(), s.NotResource.canonical(), s.canonical().Condition})}
			all[in] = append(all[in], pairs{orExcept(s.Action, s.NotAction), orExcept(s.Resource, s.NotResource)})
		}
	}
	return all
}

func (v Values) lower() (lowered Values) {
	for _, value := range v {
		lowered = append(lowered, strings.ToLower(value))
	}
	return lowered
}

// AllBut starts what a grant says for NotAction or NotResource.
const AllBut = "everything except "

func orExcept(included, excluded Values) Values {
	if len(excluded) > 0 {
		return Values{AllBut + strings.Join(excluded.canonical(), ", ")}
	}
	return included
}

func (c Conditions) sentences() []string {
	sentences := []string{}
	for operator, tests := range c {
		for key, values := range tests {
			sentences = append(sentences, fmt.Sprintf("%s %s %s", key, operator, strings.Join(values.canonical(), " or ")))
		}
	}
	slices.Sort(sentences)
	return sentences
}

// A trustee is "[never ]WHO by HOW". Plans store that form, and the API and rules show it, so it is fixed.
const trustDenied, trustedBy = "never ", " by "

// CutDenial tells whether one of Trustees' lines is a denial, and gives the rest of it.
func CutDenial(line string) (rest string, denied bool) { return strings.CutPrefix(line, trustDenied) }

// SplitTrustees gives whom some lines of Trustees admit, and whom they deny.
func SplitTrustees(lines []string) (admitted, denied []string) {
	for _, line := range lines {
		rest, denies := CutDenial(line)
		who, _, _ := strings.Cut(rest, trustedBy)
		if denies {
			denied = append(denied, strings.TrimSuffix(who, ","))
		} else {
			admitted = append(admitted, strings.TrimSuffix(who, ","))
		}
	}
	return slices.Compact(admitted), slices.Compact(denied)
}

// Trustees says who a trust policy admits, in one line for each principal.
func (d Document) Trustees() []string {
	var lines Values
	for _, s := range d.Statement {
		how := trustedBy + strings.Join(orExcept(s.Action, s.NotAction).canonical(), ", ")
		if conditions := s.Condition.sentences(); len(conditions) > 0 {
			how += " when " + strings.Join(conditions, " and ")
		}
		for _, who := range orExcept(s.Principal.all(), s.NotPrincipal.all()) {
			if s.Effect == Deny {
				who = trustDenied + who
			}
			lines = append(lines, who+how)
		}
	}
	return lines.canonical()
}

func (p Principals) all() Values {
	return slices.Concat(slices.Collect(maps.Values(p.canonical()))...)
}

// Admits tells whether a resource or trust policy allows an action to a principal: a service, an ARN or an
// account id. It does not evaluate conditions, so it takes a conditional Allow to apply and a conditional Deny not to.
func (d Document) Admits(principal, action string) bool {
	allowed := false
	for _, s := range d.Statement {
		named := s.Principal.all()
		if !s.HasAction(action) || !slices.Contains(named, principal) && !slices.Contains(named, "*") {
			continue
		}
		if s.Effect == Deny && len(s.Condition) == 0 {
			return false
		}
		allowed = allowed || s.Effect == Allow
	}
	return allowed
}

// IsNotable marks what a reader should not skim past: a wildcard, a write to IAM or STS, and what is no IAM action, such as joining a cluster.
func IsNotable(action string) bool {
	service, name, isIAMAction := strings.Cut(strings.ToLower(action), ":")
	isWildcard := strings.ContainsAny(action, "*?") || strings.HasPrefix(action, AllBut)
	return isWildcard || !isIAMAction || (service == "iam" || service == "sts") && !strings.HasPrefix(name, "get") && !strings.HasPrefix(name, "list")
}
