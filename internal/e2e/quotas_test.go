package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

func (w *world) setQuota(name string, limit int) {
	w.t.Helper()
	check(w.t, w.aws.Sandbox.SetIAMQuota(w.t.Context(), w.aws.ID, name, limit))
}

func (w *world) countCalls(operation string) int {
	return len(slices.DeleteFunc(w.aws.Calls(), func(call sandbox.Call) bool { return call.Operation != operation }))
}

const fewResources = `"create_instance_profile": true, "enable_spot_termination": false, "create_discovery_tags": false`

// The cases share a server. Each has an account with just enough room for Karpenter.
func TestIAMQuotas(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	for name, test := range map[string]func(*testing.T, *world){
		"the account fills up after the approval": blocksInAFullAccount, "they cannot be read": runsIntoAQuota, "a role's are raised": usesRaisedQuotas,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorldWith(t, setting{server: server, noNodes: true})
			w.aws.Policy(t, "theirs", "s3:GetObject")
			must(w.aws.IAM.CreateInstanceProfile(t.Context(), &iam.CreateInstanceProfileInput{InstanceProfileName: new("theirs")}))(t)
			w.setQuota("RolesPerAccount", w.countRoles()+3)
			w.setQuota("PoliciesPerAccount", 2)
			w.setQuota("InstanceProfilesPerAccount", 2)
			test(t, w)
		})
	}
}

func (w *world) countRoles() int {
	return len(must(w.aws.IAM.ListRoles(w.t.Context(), &iam.ListRolesInput{}))(w.t).Roles)
}

func blocksInAFullAccount(t *testing.T, w *world) {
	request, roles := w.plan(`{`+fewResources+`}`), w.countRoles()
	w.setQuota("RolesPerAccount", roles+2)
	w.setQuota("PoliciesPerAccount", 1)
	w.setQuota("InstanceProfilesPerAccount", 1)
	request = w.await(w.approve(request), "blocked")
	contains(t, w.finding(request, "blocker", "iam_quota_exceeded"),
		fmt.Sprintf("%d of its %d roles, and the plan needs 3 more", roles, roles+2), "1 of its 1 managed policies", "1 of its 1 instance profiles")
	equal(t, "the writes", w.writesOf(request), nil)
}

// Where the quotas cannot be read, IAM stops the run. What that has made takes up the last places, and is not counted again.
func runsIntoAQuota(t *testing.T, w *world) {
	const spec = `{` + fewResources + `}`
	w.setQuota("PoliciesPerAccount", 1)
	denial := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "GetAccountSummary"})
	request := w.plan(spec)
	contains(t, w.finding(request, "warning", "check_skipped"), "IAM quotas", "iam:GetAccountSummary")
	request = w.await(w.approve(request), "failed")
	contains(t, text(request.StateDetail), "LimitExceeded", "PoliciesPerAccount: 1")
	denial.Remove()
	w.setQuota("PoliciesPerAccount", 2)
	w.await(w.act(request, "retry"), "succeeded")
	w.aws.ForgetCalls()
	w.settled(spec)
	equal(t, "reads of the quotas for a plan with no change", w.countCalls("GetAccountSummary"), 0)
}

// A role's own quotas are the account's, not the defaults.
func usesRaisedQuotas(t *testing.T, w *world) {
	w.setQuota("PoliciesPerAccount", 100)
	w.setQuota("PoliciesPerRole", 12)
	w.setQuota("ACLSizePerRole", 4096)
	policies, accounts := map[string]string{}, []string{}
	for i := range 10 {
		policies[fmt.Sprint(i)] = w.aws.Policy(t, fmt.Sprint("extra-", i), "logs:PutLogEvents")
		accounts = append(accounts, fmt.Sprintf("team-%d:%s", i, strings.Repeat("a", 200)))
	}
	const large = `{` + fewResources + `, "iam_role_policies": $1, "enable_irsa": true, "irsa_namespace_service_accounts": $2}`
	w.run(w.plan(large, policies, accounts))
	policies["0"] = w.aws.Policy(t, "other", "logs:CreateLogStream")
	equal(t, "a swap with room for both", w.writesOf(w.run(w.plan(large, policies, accounts))), []string{"iam:AttachRolePolicy", "iam:DetachRolePolicy"})
}
