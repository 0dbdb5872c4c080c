package planner

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// creates has a decision to create a resource of each type.
func creates(resourceTypes ...string) []plan.Decision {
	return lo.Map(resourceTypes, func(resourceType string, i int) plan.Decision {
		return plan.Decision{Step: plan.Step{ID: plan.NewKey(resourceType, fmt.Sprint(i)), Action: plan.ActionCreate}}
	})
}

// changesRole has a decision to take a role from one size to another.
func changesRole(have, want iam.RoleSize) []plan.Decision {
	fields := func(size iam.RoleSize) plan.Fields {
		fields := plan.Fields{"trust_policy": strings.Repeat("a", size.Trust)}
		for i := range size.Attachments {
			fields[fmt.Sprint("policies.", i)] = "attached"
		}
		return fields
	}
	return []plan.Decision{{
		Step:        plan.Step{ID: plan.NewKey(iam.RoleType, "controller"), Action: plan.ActionUpdate},
		Observation: plan.Observation{Exists: true, Have: fields(have), Want: fields(want)},
	}}
}

// wantFindings wants one finding for each text, in order. A text is a severity and a code, a colon, and part of the message and remedy.
func wantFindings(t *testing.T, findings []plan.Finding, want ...string) {
	t.Helper()
	if !slices.EqualFunc(findings, want, func(finding plan.Finding, text string) bool {
		head, part, _ := strings.Cut(text, ": ")
		return head == string(finding.Severity)+" "+finding.Code && strings.Contains(finding.Message+" "+finding.Remedy, part)
	}) {
		t.Errorf("got %+v, want %q", findings, want)
	}
}

func TestTheQuotasOfAnAccount(t *testing.T) {
	karpenter := creates(iam.RoleType, iam.RoleType, iam.ServiceLinkedRoleType, iam.PolicyType, iam.InstanceProfileType)
	halfMade := slices.Clone(karpenter)
	halfMade[0].Exists = true
	deletesRole := plan.Decision{Step: plan.Step{ID: plan.NewKey(iam.RoleType, "old"), Action: plan.ActionDelete}}
	const blocker = "blocker iam_quota_exceeded: "
	for name, c := range map[string]struct {
		decisions []plan.Decision
		summary   iam.Summary
		want      []string
	}{
		"just enough room": {decisions: karpenter, summary: iam.Summary{"Roles": 2, "RolesQuota": 5, "Policies": 1, "PoliciesQuota": 2}},
		"too little room": {
			karpenter, iam.Summary{"Roles": 2, "RolesQuota": 4, "Policies": 1, "PoliciesQuota": 1, "InstanceProfiles": 1, "InstanceProfilesQuota": 1},
			[]string{
				blocker + "2 of its 4 roles, and the plan needs 3 more. Delete 1 ",
				blocker + "1 of its 1 managed policies",
				blocker + "1 of its 1 instance profiles",
			},
		},
		"no policy version left": {karpenter, iam.Summary{"PolicyVersionsInUse": 9, "PolicyVersionsInUseQuota": 9}, []string{blocker + "9 of its 9 policy versions"}},
		"a node group's profile": {
			creates(eks.NodeGroupType), iam.Summary{"InstanceProfiles": 1, "InstanceProfilesQuota": 1}, []string{blocker + "1 of its 1 instance profiles"},
		},
		"a deletion comes too late":   {append(creates(iam.RoleType), deletesRole), iam.Summary{"Roles": 4, "RolesQuota": 4}, []string{blocker + "needs 1 more"}},
		"what a stopped run has made": {decisions: halfMade, summary: iam.Summary{"Roles": 3, "RolesQuota": 5}},
		"a service-linked role alone": {decisions: creates(iam.ServiceLinkedRoleType), summary: iam.Summary{"Roles": 4, "RolesQuota": 4}},
		"over an unneeded quota":      {decisions: creates(iam.PolicyType), summary: iam.Summary{"Roles": 5, "RolesQuota": 4}},
		"unknown quotas":              {decisions: karpenter},
		"the hundredth provider":      {decisions: creates(iam.OIDCProviderType), summary: iam.Summary{"Providers": 99}},
		"one provider more":           {creates(iam.OIDCProviderType), iam.Summary{"Providers": 100}, []string{"warning iam_quota_exceeded: 100 identity providers"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantFindings(t, demandOf(c.decisions).beyondAccount("111122223333", c.summary), c.want...)
		})
	}
}

func TestTheQuotasOfARole(t *testing.T) {
	quotas := func(attachments, trust int) iam.Summary {
		return iam.Summary{types.SummaryKeyTypeAttachedPoliciesPerRoleQuota: attachments, types.SummaryKeyTypeAssumeRolePolicySizeQuota: trust}
	}
	small, full, large := iam.RoleSize{Attachments: 1, Trust: 100}, iam.RoleSize{Attachments: 10, Trust: 2048}, iam.RoleSize{Attachments: 11, Trust: 2049}
	for name, c := range map[string]struct {
		decisions []plan.Decision
		summary   iam.Summary
		want      []string
	}{
		"up to them": {decisions: changesRole(small, full), summary: quotas(10, 2048)},
		"beyond them": {
			changesRole(small, large), quotas(10, 2048),
			[]string{"blocker too_many_policies: 11 managed policies, and IAM allows 10.", "blocker policy_too_large: 2049 characters, and IAM allows 2048."},
		},
		"within raised ones":        {decisions: changesRole(small, large), summary: quotas(12, 4096)},
		"a role that does not grow": {decisions: changesRole(large, large), summary: quotas(10, 2048)},
	} {
		t.Run(name, func(t *testing.T) { wantFindings(t, demandOf(c.decisions).beyondRoles(c.summary), c.want...) })
	}
}

func TestAPlanThatTakesNoQuotaReadsNone(t *testing.T) {
	decisions := append(creates(eks.AddonType), changesRole(iam.RoleSize{Attachments: 2}, iam.RoleSize{Attachments: 1})...)
	// The input has no client, so a call would be an error.
	if findings, err := CheckQuotas(t.Context(), kind.Input{}, decisions); findings != nil || err != nil {
		t.Errorf("got %v, %v", findings, err)
	}
}
