package kit

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/input"
)

// Statement is an IAM statement as a spec gives it. See PolicyStatement in api/openapi.yaml.
type Statement struct {
	Sid          string      `json:"sid"`
	Effect       string      `json:"effect"`
	Actions      []string    `json:"actions"`
	NotActions   []string    `json:"not_actions"`
	Resources    []string    `json:"resources"`
	NotResources []string    `json:"not_resources"`
	Conditions   []Condition `json:"conditions"`
}

// Condition is one test of a Statement.
type Condition struct {
	Test     string   `json:"test"`
	Variable string   `json:"variable"`
	Values   []string `json:"values"`
}

// Policy is the statement as IAM takes it.
func (s Statement) Policy() policydoc.Statement {
	statement := policydoc.Statement{
		Sid: s.Sid, Effect: cmp.Or(s.Effect, policydoc.Allow),
		Action: s.Actions, NotAction: s.NotActions, Resource: s.Resources, NotResource: s.NotResources,
	}
	for _, condition := range s.Conditions {
		statement.Condition.Add(condition.Test, condition.Variable, condition.Values...)
	}
	return statement
}

// Policies is Policy for each of some statements.
func Policies(statements []Statement) (policies []policydoc.Statement) {
	for _, statement := range statements {
		policies = append(policies, statement.Policy())
	}
	return policies
}

// ValidateStatements finds what IAM would refuse in the statements of a field. They share a policy with the taken Sids, and add theirs.
func ValidateStatements(field string, statements []Statement, takenSids map[string]bool) input.Errors {
	var errs input.Errors
	for i, statement := range statements {
		errs.Merge(input.Pointer(field, strconv.Itoa(i)), statement.Validate("conditions", takenSids))
	}
	return errs
}

// ValidateSize refuses the statements of a field if no role's managed policies could hold them, whatever its account's quotas.
func ValidateSize(field string, statements []Statement) (errs input.Errors) {
	_, err := policydoc.Split(Policies(statements))
	if one, ok := errors.AsType[policydoc.IndivisibleError](err); ok {
		errs.Add(input.Pointer(field, strconv.Itoa(one.Index)), "%v; shorten its conditions, not_actions or not_resources", err)
	} else if err != nil {
		errs.Add(input.Pointer(field), "%v; give fewer or shorter ones, for example with wildcards", err)
	}
	return errs
}

// Validate is ValidateStatements for one statement, given the name of its field for conditions.
func (s Statement) Validate(conditionsField string, takenSids map[string]bool) input.Errors {
	var errs input.Errors
	if (len(s.Actions) == 0) == (len(s.NotActions) == 0) {
		errs.Add("/actions", "give either actions or not_actions")
	}
	if (len(s.Resources) == 0) == (len(s.NotResources) == 0) {
		errs.Add("/resources", "give either resources or not_resources")
	}
	if s.Sid != "" && takenSids[s.Sid] {
		errs.Add("/sid", "another statement of the policy has this sid")
	}
	takenSids[s.Sid] = true
	for name, resources := range map[string][]string{"resources": s.Resources, "not_resources": s.NotResources} {
		for i, resource := range resources {
			if problem := resourceProblem(resource); problem != "" {
				errs.Add(input.Pointer(name, strconv.Itoa(i)), "%s", problem)
			}
		}
	}
	for i, condition := range s.Conditions {
		if problem := condition.problem(); problem != "" {
			errs.Add(input.Pointer(conditionsField, strconv.Itoa(i), "values"), "%s", problem)
		}
	}
	return errs
}

var (
	iamResource = regexp.MustCompile(`^(\*|root$|(user|federated-user|role|group|instance-profile|mfa|` +
		`server-certificate|policy|sms-mfa|saml-provider|oidc-provider|report|access-report)/)`)
	// Only these of S3's resources belong to a region and an account.
	regionalS3Resource = regexp.MustCompile(`^(\*|(accesspoint|job|storage-lens|storage-lens-group|access-grants|async-request)[/*])`)
)

// resourceProblem says why IAM would refuse a resource's ARN. It knows the services whose ARNs IAM itself parses.
func resourceProblem(resource string) string {
	switch parsed, err := arn.Parse(resource); {
	case err != nil:
	case parsed.Service == "iam" && parsed.Region != "":
		return "an IAM resource has no region"
	case parsed.Service == "iam" && !iamResource.MatchString(parsed.Resource):
		return "an IAM resource must be *, root, or start with its type, as in role/"
	case parsed.Service == "s3" && parsed.Region+parsed.AccountID != "" && !regionalS3Resource.MatchString(parsed.Resource):
		return "a bucket's ARN has no region and no account"
	}
	return ""
}

var iamDate = regexp.MustCompile(`^(\d+|\d{4}-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?)?)$`)

// conditionValues has the form of value that each family of operators takes.
var conditionValues = []struct {
	test  *regexp.Regexp
	value *regexp.Regexp
	rule  string
}{
	{regexp.MustCompile(`(^|:)Date`), iamDate, "dates such as 2026-03-01T09:00:00Z"},
	{regexp.MustCompile(`(^|:)Numeric`), regexp.MustCompile(`^-?\d+(\.\d+)?$`), "numbers"},
	{regexp.MustCompile(`IpAddress`), regexp.MustCompile(`^[0-9A-Fa-f:.]+(/\d{1,3})?$`), "IP addresses or ranges"},
}

func (c Condition) problem() string {
	for _, form := range conditionValues {
		if form.test.MatchString(c.Test) && slices.ContainsFunc(c.Values, func(value string) bool { return !form.value.MatchString(value) }) {
			return "must be " + form.rule
		}
	}
	return ""
}

// PartSuffix ends the name of a split policy's part, by its index. Statements move between the parts. Named after its content,
// a changed part is attached before the old one is detached.
func PartSuffix(index int, part policydoc.Document) string {
	return fmt.Sprintf("-%d-%.3x", index+1, sha256.Sum256([]byte(part.Canonical())))
}
