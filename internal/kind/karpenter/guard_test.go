package karpenter

import (
	"fmt"
	"slices"
	"testing"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// guardOf is the guard of a scene's request, with the records that the request deletes.
func guardOf(t *testing.T, s scene) (guard, []plan.Record) {
	t.Helper()
	p, f := s.inputs(t)
	desired := kt.Must(build(p, f))(t)
	if desired.Incomplete {
		t.Fatalf("the spec is blocked: %v", desired.Findings)
	}
	g := guard{params: p, wanted: lo.Map(desired.Resources, func(r plan.DesiredResource, _ int) plan.Key { return r.Resource.Key() })}
	if p.enabled() {
		g.outputs = outputsOf(desired)
	}
	return g, lo.Filter(p.in.Records, func(r plan.Record, _ int) bool {
		return r.Sharing != plan.Permanent && r.Sharing != plan.OneShot && !slices.Contains(g.wanted, r.Key)
	})
}

func TestDeletionsWhileNodesRun(t *testing.T) {
	const (
		blocks, warns = ": blocker nodes_running", ": warning controller_must_follow"
		installed     = `{install: {}}`
	)
	// As after a request that failed, the records are not those of the last spec.
	noLastSpec := func(in *kind.Input) { in.LastSpec = nil }
	running := instances{"i-1": {nodePoolLabel: "default", nodeClassLabel: "default"}, "i-managed": {}}
	for name, c := range map[string]struct {
		scene
		// want has the purpose of each deletion with a finding.
		want []string
	}{
		"another node role": {scene{spec: `{node_iam_role_name: renamed}`, last: `{}`}, []string{"node role" + blocks, "node access entry" + blocks}},
		"the node role of a failed request": {
			scene{last: `{node_iam_role_name: first, create_access_entry: false}`, in: noLastSpec}, []string{"node role" + blocks},
		},
		"the same, with IPv6": {
			scene{last: `{node_iam_role_name: first, create_access_entry: false}`, in: func(in *kind.Input) { noLastSpec(in); withIPv6(in) }},
			[]string{"node role" + blocks},
		},
		"another controller role":                 {scene{spec: `{iam_role_name: renamed}`, last: `{}`}, []string{"controller role" + warns}},
		"the same, with an inline policy":         {scene{last: `{iam_role_name: first, enable_inline_policy: true}`}, []string{"controller role" + warns}},
		"the controller role of a failed request": {scene{last: `{iam_role_name: first}`, in: noLastSpec}, []string{"controller role" + warns}},
		"an install follows by itself":            {scene{spec: `{install: {}, iam_role_name: renamed, queue_name: q}`, last: installed}, nil},
		"no controller role": {
			scene{spec: `{create_iam_role: false}`, last: `{}`}, []string{"controller role" + blocks, "Pod Identity association" + blocks},
		},
		"no association": {
			scene{spec: `{install: {}, create_pod_identity_association: false}`, last: installed}, []string{"Pod Identity association" + blocks},
		},
		"IRSA in its place": {
			scene{spec: `{enable_irsa: true, enable_pod_identity: false}`, last: `{}`}, []string{"Pod Identity association" + warns},
		},
		"another policy name": {scene{spec: `{iam_policy_name: renamed}`, last: `{}`}, nil},
		"no IPv6 policy": {
			scene{spec: `{node_iam_role_attach_cni_policy: false}`, last: `{}`, in: withIPv6}, []string{"IPv6 CNI policy" + blocks},
		},
		"no instance profile":          {scene{last: `{create_instance_profile: true}`}, []string{"instance profile" + blocks}},
		"no queue":                     {scene{spec: `{enable_spot_termination: false}`, last: `{}`}, []string{"interruption queue" + warns}},
		"a tag, with selectors by id":  {scene{spec: `{subnet_ids: [subnet-a]}`, last: `{}`}, []string{"discovery tag" + warns}},
		"a tag that Karpenter follows": {scene{last: `{subnet_ids: [subnet-c]}`}, nil},
		"no install": {
			scene{last: `{install: {}, namespace: scaler}`, spec: `{namespace: scaler}`},
			[]string{"CRDs" + blocks, "controller" + blocks, "node class" + blocks, "node pool" + blocks},
		},
		"a pool with no nodes":     {scene{spec: installed, last: `{install: {node_pool_name: first}}`}, nil},
		"no line in aws-auth":      {scene{spec: `{create_access_entry: false}`, last: `{}`, in: inMode("CONFIG_MAP")}, []string{"aws-auth entry" + blocks}},
		"an entry takes its place": {scene{spec: `{enable_access_entries: true}`, last: `{}`, in: inMode("CONFIG_MAP")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			g, deleted := guardOf(t, c.scene)
			if len(deleted) == 0 {
				t.Fatal("the request deletes nothing")
			}
			var got []string
			for _, record := range deleted {
				for _, finding := range g.check(record, running) {
					got = append(got, fmt.Sprintf("%s: %s %s", record.Purpose, finding.Severity, finding.Code))
				}
				wantFindings(t, g.check(record, instances{"i-managed": {}}), "")
			}
			wantEqual(t, "the findings", got, c.want)
		})
	}
}

func TestNothingIsRemovedBeforeTheLastNode(t *testing.T) {
	for _, spec := range []string{removal, `{create: false}`} {
		t.Run(spec, func(t *testing.T) {
			g, deleted := guardOf(t, scene{spec: spec, last: `{install: {}}`})
			wantEqual(t, "whether there is something to delete", len(deleted) > 0, true)
			for _, record := range deleted {
				wantFindings(t, g.check(record, instances{"i-1": {nodePoolLabel: "theirs"}}), "blocker nodes_running", "1 in all: i-1")
			}
		})
	}
}

func TestWhatIsKept(t *testing.T) {
	for name, c := range map[string]struct {
		scene
		key  plan.Key
		want string
	}{
		"aws-auth that is not read": {scene{}, "kube.node-role-mapping/" + nodesARN, "the cluster no longer reads aws-auth"},
		"aws-auth that is":          {scene{in: inMode("API_AND_CONFIG_MAP")}, "kube.node-role-mapping/" + nodesARN, ""},
		"what is handed over":       {scene{spec: `{manage_kubernetes: false}`}, "helm.release/kube-system/karpenter", "manage_kubernetes is false"},
		"and nothing of it in AWS":  {scene{spec: `{manage_kubernetes: false}`}, "sqs.queue/notices", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, _ := guardOf(t, c.scene)
			wantEqual(t, "the reason", g.whyKept(plan.Record{Key: c.key}), c.want)
		})
	}
}

func TestThePoolOnRecordIsFoundByItsClass(t *testing.T) {
	p, _ := scene{spec: removal, last: `{install: {node_pool_name: general}, namespace: scaler}`}.inputs(t)
	wantEqual(t, "the pool", p.ownPoolName(), "general")
}

func TestWhichPodsKeepANodeInUse(t *testing.T) {
	for owner, want := range map[string]bool{"ReplicaSet": true, "DaemonSet": false, "Node": false, "nobody": true} {
		t.Run(owner, func(t *testing.T) {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{Kind: owner, Controller: new(owner != "nobody")}}}}
			wantEqual(t, "whether it does", isWorkload(pod), want)
		})
	}
}
