package kit

import (
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	bt "github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	"github.com/fitout-eks/fitout/internal/plan"
	kuberesource "github.com/fitout-eks/fitout/internal/resource/kube"
)

func TestWantAgent(t *testing.T) {
	for name, c := range map[string]struct {
		compute Compute
		want    plan.Key
	}{
		"node groups":               {Compute{NodeGroups: []string{"system"}}, agentKey},
		"Auto Mode":                 {Compute{AutoMode: true}, ""},
		"Auto Mode and node groups": {Compute{AutoMode: true, NodeGroups: []string{"system"}}, agentKey},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{Input: bt.Input(t)}
			bt.Equal(t, "the key", b.WantAgent(c.compute, nil), c.want)
		})
	}
}

func TestTrust(t *testing.T) {
	in := bt.Input(t)
	for name, c := range map[string]struct{ got, want string }{
		"Pod Identity": {PodIdentityTrustFor(in, "shop", "web").JSON(), `"aws:RequestTag/kubernetes-service-account":"web"`},
		"IRSA":         {IRSATrust(in, "StringLike", "shop:*").JSON(), `/id/AB12:sub":"system:serviceaccount:shop:*"`},
		"nodes":        {NodeTrust(in).JSON(), `"Service":"ec2.amazonaws.com"`},
	} {
		t.Run(name, func(t *testing.T) { bt.Contains(t, c.got, c.want) })
	}
}

func TestCheckAgentPermission(t *testing.T) {
	for name, c := range map[string]struct {
		associates bool
		records    []plan.Record
		checks     int
	}{
		"a first association": {associates: true, checks: 1},
		"a later one":         {associates: true, records: bt.Created("eks.pod-identity-association/shop/web")},
		"none":                {},
	} {
		t.Run(name, func(t *testing.T) {
			b := &Builder{Input: kind.Input{Records: c.records}}
			b.CheckAgentPermission(c.associates)
			bt.Equal(t, "the checks", len(b.allPlanChecks()), c.checks)
		})
	}
}

func TestCheckGroupRoles(t *testing.T) {
	narrow := rolesOfGroups([]*ekstypes.Nodegroup{
		{NodegroupName: new("web"), NodeRole: new("role/narrow")},
		{NodegroupName: new("ledger"), NodeRole: new("role/narrow"), AmiType: ekstypes.AMITypesWindowsCore2022X8664},
	})
	for name, c := range map[string]struct {
		denying        nodeRoles
		guest          bool
		findings, says string
	}{
		"no such role":       {guest: true},
		"the cluster's team": {denying: narrow, findings: "warning pod_identity_denied", says: "narrow keeps Pod Identity from working on the nodes of web."},
		"a guest": {
			denying: narrow, guest: true, findings: "warning pod_identity_denied", says: "A node role keeps Pod Identity from working on some nodes.",
		},
	} {
		t.Run(name, func(t *testing.T) { bt.WantFindings(t, checkGroupRoles(c.denying, c.guest), c.findings, c.says) })
	}
}

func TestUnmanagedInstances(t *testing.T) {
	node := func(id, labels string) *corev1.Node {
		return bt.Parse[corev1.Node](t, `{metadata: {labels: {`+labels+`}}, spec: {providerID: "aws:///us-west-2a/`+id+`"}}`)
	}
	bt.Equal(t, "the instances", unmanagedInstances(map[string]*corev1.Node{
		"karpenter": node("i-1", ""), "managed": node("i-2", "eks.amazonaws.com/nodegroup: web"),
		"auto": node("i-3", "eks.amazonaws.com/compute-type: auto"), "hybrid": node("mi-4", ""),
	}), map[string]string{"i-1": "karpenter"})
}

func TestCredentialFacts(t *testing.T) {
	credentials := kuberesource.PodCredentials{Namespace: "shop", ServiceAccount: "web", Expected: &corev1.PodTemplateSpec{}}
	for name, c := range map[string]struct {
		pods []*corev1.Pod
		want string
	}{
		"before any pod": {nil, "a pod of shop/web"},
		"with a pod":     {[]*corev1.Pod{bt.Parse[corev1.Pod](t, "metadata: {namespace: shop, name: one}")}, "Pod shop/one"},
	} {
		t.Run(name, func(t *testing.T) {
			bt.Equal(t, "the workload", credentialFacts(credentials, c.pods).Workloads[0].Name, c.want)
		})
	}
}

func TestKeyProblem(t *testing.T) {
	for name, c := range map[string]struct {
		key  *kmstypes.KeyMetadata
		want string
	}{
		"usable":     {&kmstypes.KeyMetadata{KeyState: kmstypes.KeyStateEnabled, KeySpec: kmstypes.KeySpecSymmetricDefault}, ""},
		"missing":    {nil, "does not exist"},
		"disabled":   {&kmstypes.KeyMetadata{KeyState: kmstypes.KeyStateDisabled}, "is in the state Disabled"},
		"asymmetric": {&kmstypes.KeyMetadata{KeyState: kmstypes.KeyStateEnabled, KeySpec: kmstypes.KeySpecRsa2048}, "is not a symmetric encryption key"},
	} {
		t.Run(name, func(t *testing.T) { bt.Equal(t, "the problem", keyProblem(c.key), c.want) })
	}
}
