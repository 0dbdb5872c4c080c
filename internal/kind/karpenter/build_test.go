package karpenter

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/sqs"
)

func TestResources(t *testing.T) {
	const (
		nodeRole   = "iam.role/Karpenter-orders-"
		controller = "iam.role/KarpenterController-orders-"
		agent      = "eks.addon/eks-pod-identity-agent"
		pods       = "eks.pod-identity-association/kube-system/karpenter"
		entry      = "eks.access-entry/Karpenter-orders-"
	)
	for name, c := range map[string]struct {
		scene
		// has and lacks are the starts of keys.
		has, lacks []string
	}{
		"the defaults": {
			has:   []string{nodeRole, controller, agent, pods, entry, "sqs.queue/Karpenter-orders-", "events.rule/", "iam.service-linked-role/"},
			lacks: []string{"helm.", "kube.", "iam.oidc-provider/", "iam.instance-profile/"},
		},
		"a removal":       {scene: scene{spec: removal, last: `{}`}, lacks: []string{""}},
		"create is false": {scene: scene{spec: `{create: false}`}, lacks: []string{""}},
		"IRSA on Fargate": {
			scene: scene{spec: `{enable_irsa: true, enable_pod_identity: false}`, facts: onFargate("kube-*")},
			has:   []string{"iam.oidc-provider/"}, lacks: []string{agent, pods},
		},
		"Auto Mode has the agent": {
			scene: scene{facts: func(f *facts) { f.compute = kit.Compute{AutoMode: true} }}, has: []string{pods}, lacks: []string{agent},
		},
		"no queue":                {scene: scene{spec: `{enable_spot_termination: false}`}, lacks: []string{"sqs.", "events."}},
		"an inline policy":        {scene: scene{spec: `{enable_inline_policy: true}`}, has: []string{controller}, lacks: []string{"iam.policy/"}},
		"an instance profile":     {scene: scene{spec: `{create_instance_profile: true}`}, has: []string{"iam.instance-profile/Karpenter-orders-"}},
		"an exact node role name": {scene: scene{spec: `{node_iam_role_name: own, node_iam_role_use_name_prefix: false}`}, has: []string{"iam.role/own"}},
		"an existing node role": {
			scene: scene{spec: `{create_node_iam_role: false, node_iam_role_arn: "` + nodesARN + `"}`},
			has:   []string{"iam.role/nodes", "eks.access-entry/nodes"}, lacks: []string{nodeRole},
		},
		"CONFIG_MAP mode": {scene: scene{in: inMode("CONFIG_MAP")}, has: []string{"kube.node-role-mapping/"}, lacks: []string{entry}},
		"access entries are turned on": {
			scene: scene{spec: `{enable_access_entries: true}`, in: inMode("CONFIG_MAP")},
			has:   []string{"eks.authentication-mode/orders", entry}, lacks: []string{"kube.node-role-mapping/"},
		},
		"an install": {
			scene: scene{spec: `{install: {}}`},
			has: []string{
				"helm.release/kube-system/karpenter-crd", "kube.pod-credentials/kube-system/karpenter", "kube.class-validation/default", "kube.probe/",
				"kube.object/EC2NodeClass.karpenter.k8s.aws/default", "kube.object/NodePool.karpenter.sh/default",
			},
			lacks: []string{"kube.object/Namespace/"},
		},
		"an install in its own namespace": {scene: scene{spec: `{install: {}, namespace: scaler}`}, has: []string{"kube.object/Namespace/scaler"}},
		"an install without a pool": {
			scene: scene{spec: `{install: {create_node_pool: false}}`}, has: []string{"helm."}, lacks: []string{"kube.object/", "kube.probe/"},
		},
		"an install before 1.7": {
			scene: scene{spec: `{install: {}, karpenter_version: "1.6.3"}`}, has: []string{"kube.object/"}, lacks: []string{"kube.class-validation/"},
		},
		"an install that is handed over": {scene: scene{spec: `{install: {}, manage_kubernetes: false}`}, lacks: []string{"helm.", "kube."}},
	} {
		t.Run(name, func(t *testing.T) {
			desired := c.build(t)
			wantFindings(t, desired.Findings, "")
			keys := lo.Map(desired.Resources, func(r plan.DesiredResource, _ int) string { return string(r.Resource.Key()) })
			for _, start := range slices.Concat(c.has, c.lacks) {
				found := slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, start) })
				if found != slices.Contains(c.has, start) {
					t.Errorf("whether a key starts with %q is %t: %v", start, found, keys)
				}
			}
		})
	}
}

func TestOutputsGetWhatAWSAssigns(t *testing.T) {
	desired := scene{spec: `{queue_name: notices}`}.build(t)
	outputs := desired.Outputs(map[plan.Key]plan.Fields{"sqs.queue/notices": {sqs.URL: "https://queue.example"}}).(api.KarpenterOutputs)
	wantEqual(t, "the queue", []string{*outputs.QueueURL, *outputs.QueueARN},
		[]string{"https://queue.example", "arn:aws:sqs:us-west-2:" + account + ":notices"})
	wantEqual(t, "the id of a role that was not observed", outputs.IAMRoleUniqueID, nil)
}

func TestLocation(t *testing.T) {
	inChina := func(in *kind.Input) { in.AWS.Partition, in.AWS.Region = "aws-cn", "cn-north-1" }
	runFindingCases(t, map[string]findingCase{
		"the cluster's own": {scene: scene{spec: `{cluster_name: orders, region: us-west-2, cluster_ip_family: ipv4}`}},
		"another cluster": {
			scene: scene{spec: `{cluster_name: billing}`},
			want:  "blocker cluster_mismatch", says: []string{"is billing"},
		},
		"another IP family": {
			scene: scene{spec: `{cluster_ip_family: ipv4}`, in: withIPv6},
			want:  "blocker cluster_mismatch",
		},
		"another partition": {
			scene: scene{spec: `{iam_role_policies: {a: "arn:aws:iam::aws:policy/ReadOnlyAccess"}}`, in: inChina},
			want:  "blocker arn_elsewhere", says: []string{"partition aws"},
		},
		"another account's policy": {
			scene: scene{spec: `{iam_role_policies: {a: "arn:aws:iam::111122223333:policy/a"}}`},
			want:  "blocker arn_elsewhere", says: []string{"account 111122223333"},
		},
		"another region's key": {
			scene: scene{spec: `{kms_key_arns: ["arn:aws:kms:eu-west-1:123456789012:key/1"]}`},
			want:  "blocker arn_elsewhere", says: []string{"region eu-west-1"},
		},
		"a statement may name any account": {
			scene: scene{spec: `{iam_policy_statements: [{actions: ["sqs:SendMessage"], resources: ["arn:aws:sqs:eu-west-1:111122223333:q"]}]}`},
		},
		"its own role as an existing one": {
			scene: scene{
				spec: `{create_node_iam_role: false, node_iam_role_arn: "` + nodesARN + `"}`,
				last: `{node_iam_role_name: nodes, node_iam_role_use_name_prefix: false}`,
			},
			want: "blocker own_resource_named",
		},
	})
}

func TestABlockerThatStopsTheBuildLeavesNoRemovals(t *testing.T) {
	for name, c := range map[string]struct {
		spec       string
		incomplete bool
	}{
		"another cluster":              {`{cluster_name: billing}`, true},
		"a blocker before the install": {`{install: {values: {replicas: 3}}}`, true},
		"a blocker with no install":    {`{karpenter_version: "1.0"}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			desired := scene{spec: c.spec}.build(t)
			_, blocked := plan.FirstBlocker(desired.Findings)
			wantEqual(t, "blocked and incomplete", []bool{blocked, desired.Incomplete}, []bool{true, c.incomplete})
		})
	}
}

func TestIgnoredFields(t *testing.T) {
	const existing = `{create_node_iam_role: false, node_iam_role_arn: "` + nodesARN + `", instance_profile_name: theirs}`
	profile := func(found existingProfile) func(*facts) { return func(f *facts) { f.nodes.profile = &found } }
	runFindingCases(t, map[string]findingCase{
		"a queue's name with no queue": {
			scene: scene{spec: `{enable_spot_termination: false, queue_name: notices}`},
			want:  "warning field_ignored", says: []string{"queue_name is not used"},
		},
		"a role's name with no role": {
			scene: scene{spec: `{create_iam_role: false, kms_key_arns: [], iam_role_name: own}`},
			want:  "warning field_ignored, warning no_controller_role", says: []string{"iam_role_name is not used"},
		},
		"IRSA's test with no IRSA": {
			scene: scene{spec: `{irsa_assume_role_condition_test: StringLike}`},
			want:  "warning field_ignored", says: []string{"irsa_assume_role_condition_test is not used"},
		},
		"a limit with no pool": {
			scene: scene{spec: `{manage_kubernetes: false, install: {create_node_pool: false, cpu_limit: 8}}`},
			want:  "warning field_ignored", says: []string{"install.cpu_limit is not used"},
		},
		"anything without create": {
			scene: scene{spec: `{create: false, namespace: scaler}`},
			says:  []string{"field_ignored: namespace is not used"},
		},
		"a profile that is not there": {
			scene: scene{spec: existing, facts: profile(existingProfile{})},
			want:  "warning field_ignored", says: []string{"no other profile of that name"},
		},
		"a profile without the role": {
			scene: scene{spec: existing, facts: profile(existingProfile{exists: true})},
			want:  "warning field_ignored", says: []string{"does not hold the node role nodes"},
		},
		"a profile with the role": {
			scene: scene{spec: existing, facts: profile(existingProfile{true, []string{"nodes"}})},
		},
		"a waiver of nothing": {
			scene: scene{spec: `{waivers: [{code: no_route_out, object: subnet-a, reason: a test}]}`},
			says:  []string{"waiver_unused"},
		},
	})
}
