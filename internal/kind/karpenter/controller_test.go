package karpenter

import (
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

func TestControllerFindings(t *testing.T) {
	const (
		irsa   = "enable_irsa: true, enable_pod_identity: false"
		tagged = `iam_policy_statements: [{actions: ["s3:GetObject"], resources: ["arn:aws:s3:::data/${aws:PrincipalTag/eks-cluster-name}/*"]}]`
	)
	noCompute := func(f *facts) { f.compute = kit.Compute{} }
	computeDenied := func(f *facts) {
		f.compute, f.computeKnown, f.skipped = kit.Compute{}, false, []plan.Finding{plan.Skipped("", "where the controller can run", "denied")}
	}
	operator := func(in *kind.Input) { in.IAM = kind.IAMRules{Path: "/teams/", Tags: tagset.Tags{"CostCentre": "4711"}} }
	runFindingCases(t, map[string]findingCase{
		"no role": {scene: scene{spec: `{create_iam_role: false}`}, want: "warning no_controller_role"},
		"one name for both roles": {
			scene: scene{spec: `{iam_role_name: k, iam_role_use_name_prefix: false, node_iam_role_name: K, node_iam_role_use_name_prefix: false}`},
			want:  "blocker name_taken",
		},
		"no association":            {scene: scene{spec: `{create_pod_identity_association: false}`}, want: "warning no_association"},
		"no association, with IRSA": {scene: scene{spec: `{create_pod_identity_association: false, enable_irsa: true}`}},
		"no agent":                  {scene: scene{spec: `{create_pod_identity_agent: false}`}, want: "warning no_pod_identity_agent"},
		"Pod Identity on Fargate": {
			scene: scene{facts: onFargate("kube-*")},
			want:  "blocker pod_identity_on_fargate", says: []string{"enable_irsa"},
		},
		"Fargate for another namespace":  {scene: scene{facts: onFargate("shop")}, want: "warning no_nodes"},
		"nowhere to run":                 {scene: scene{facts: noCompute}, want: "warning no_nodes"},
		"where it runs cannot be read":   {scene: scene{facts: computeDenied}, want: "warning check_skipped"},
		"a session tag, by Pod Identity": {scene: scene{spec: "{" + tagged + "}"}},
		"a session tag, by IRSA": {
			scene: scene{spec: "{" + tagged + ", " + irsa + "}"},
			want:  "warning statement_no_effect",
		},
		"another path than the operator's": {
			scene: scene{spec: `{iam_role_path: /other/}`, in: operator},
			want:  "blocker operator_rule", says: []string{"/teams/"},
		},
		"another tag than the operator's": {
			scene: scene{spec: `{iam_role_tags: {CostCentre: "1"}}`, in: operator},
			want:  "blocker operator_rule", says: []string{"4711"},
		},
		"too much inline": {
			scene: scene{spec: "{enable_inline_policy: true, " + bucketStatement(150) + "}"},
			want:  "blocker policy_too_large", says: []string{"10240"},
		},
	})
}

func bucketStatement(buckets int) string {
	arns := lo.Times(buckets, func(i int) string { return fmt.Sprintf("arn:aws:s3:::a-bucket-with-a-long-name-%d/*", i) })
	return `iam_policy_statements: [{actions: ["s3:GetObject"], resources: ` + asJSON(arns) + `}]`
}

func TestTrustFindings(t *testing.T) {
	trust := func(field, statement string) string {
		return fmt.Sprintf(`{iam_role_%s_assume_policy_documents: ['{"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", %s}]}']}`, field, statement)
	}
	const (
		pods  = `"Sid": "PodIdentity", "Principal": {"Service": "pods.eks.amazonaws.com"}`
		irsa  = `{enable_irsa: true, irsa_namespace_service_accounts: ["kube-system:karp*"], irsa_assume_role_condition_test: %s}`
		queue = `{queue_policy_statements: {Drills: {actions: ["sqs:SendMessage"], principals: [{type: %q, identifiers: [%q]}]}}}`
	)
	runFindingCases(t, map[string]findingCase{
		"a role of the account": {scene: scene{spec: trust("source", `"Principal": {"AWS": "`+nodesARN+`"}`)}},
		"another account": {
			scene: scene{spec: trust("source", `"Principal": {"AWS": "111122223333"}`)},
			want:  "warning wide_trust", says: []string{"111122223333"},
		},
		"everyone": {scene: scene{spec: trust("source", `"Principal": "*"`)}, want: "blocker open_to_everyone"},
		"everyone, under a condition": {
			scene: scene{spec: trust("source", `"Principal": "*", "Condition": {"StringEquals": {"aws:PrincipalOrgID": "o-1"}}`)},
			want:  "warning wide_trust",
		},
		"a source that is replaced": {scene: scene{spec: trust("source", `"Sid": "PodIdentity", "Principal": "*"`)}},
		"an override without TagSession": {
			scene: scene{spec: trust("override", pods)},
			want:  "blocker controller_not_trusted",
		},
		"a wildcard that matches": {scene: scene{spec: fmt.Sprintf(irsa, "StringLike")}, want: "warning wide_trust"},
		"a wildcard that does not": {
			scene: scene{spec: fmt.Sprintf(irsa, "StringEquals")},
			want:  "warning wildcard_ignored",
		},
		"a queue open to everyone": {scene: scene{spec: fmt.Sprintf(queue, "*", "*")}, want: "blocker open_to_everyone"},
		"a queue open to one role": {scene: scene{spec: fmt.Sprintf(queue, "AWS", nodesARN)}},
		"a queue without encryption": {
			scene: scene{spec: `{queue_managed_sse_enabled: false}`},
			says:  []string{"queue_unencrypted"},
		},
	})
}

func TestIRSATrustsTheControllersServiceAccount(t *testing.T) {
	p, _ := scene{spec: `{enable_irsa: true, enable_pod_identity: false}`}.inputs(t)
	kt.WantText(t, controllerTrust(p).JSON(), "system:serviceaccount:kube-system:karpenter")
	wantNoText(t, controllerTrust(p).JSON(), "pods.eks.amazonaws.com")
}

func TestASplitPolicyLosesNoGrantOnTheWay(t *testing.T) {
	for name, c := range map[string]struct {
		buckets     int
		firstExists bool
		// afterRole says, of each policy, whether it is written after the role.
		afterRole []bool
	}{
		"one that fits":      {1, false, []bool{false}},
		"a new one":          {40, false, []bool{false, false}},
		"one that is in use": {40, true, []bool{true, false}},
	} {
		t.Run(name, func(t *testing.T) {
			desired := scene{spec: "{" + bucketStatement(c.buckets) + "}", facts: func(f *facts) { f.firstPolicyExists = c.firstExists }}.build(t)
			var afterRole []bool
			for _, r := range desired.Resources {
				if r.Resource.Key().Type() == iam.PolicyType {
					afterRole = append(afterRole, len(r.After) > 0)
				}
			}
			wantEqual(t, "the policies", afterRole, c.afterRole)
		})
	}
}

func TestAnAdoptedRoleKeepsItsPath(t *testing.T) {
	desired := scene{
		spec: `{iam_role_name: controller, iam_role_use_name_prefix: false, iam_role_path: /eks/,
  node_iam_role_name: nodes, node_iam_role_use_name_prefix: false, node_iam_role_path: /eks/}`,
		in:    func(in *kind.Input) { withIPv6(in); in.IAM.Path = "/teams/" },
		facts: func(f *facts) { f.paths.Exempt = []plan.Key{"iam.role/controller", "iam.role/nodes"} },
	}.build(t)
	wantFindings(t, desired.Findings, "")
	wantEqual(t, "the roles' paths", lo.Map(resourcesOf[iam.Role](desired), func(r iam.Role, _ int) string { return r.Path }), []string{"/eks/", "/eks/"})
	wantEqual(t, "the policies' paths", lo.Map(resourcesOf[iam.Policy](desired), func(p iam.Policy, _ int) string { return p.Path }),
		[]string{"/teams/", "/teams/"})
}
