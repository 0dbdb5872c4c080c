package karpenter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

const (
	account  = "123456789012"
	nodesARN = "arn:aws:iam::" + account + ":role/nodes"
	// removal stands for a spec, and asks for the enablement's removal.
	removal = "removal"
)

// testInput is for the cluster orders, on Kubernetes 1.34.
func testInput() kind.Input {
	target := cloud.Target{Place: cloud.Place{Partition: "aws", Account: account, Region: "us-west-2"}, Cluster: "orders"}
	charts, _ := helm.NewSources(helm.Settings{}) // These settings are valid.
	return kind.Input{AWS: target, Name: "default", Charts: charts, Run: plan.NoRun{}, Cluster: &ekstypes.Cluster{
		Arn: new(target.ARN("eks", "cluster/orders")), Version: new("1.34"),
		AccessConfig: &ekstypes.AccessConfigResponse{AuthenticationMode: ekstypes.AuthenticationModeApi},
		Identity:     &ekstypes.Identity{Oidc: &ekstypes.OIDC{Issuer: new("https://oidc.eks.us-west-2.amazonaws.com/id/1")}},
	}}
}

// testFacts are those of a healthy cluster with two nodes, which have sg-ec2.
// The cluster's own settings will not do for nodes: subnet-dead has no egress, and sg-eks does not reach DNS.
func testFacts(p params) facts {
	subnet := func(cidr, table, target string) launch.Subnet {
		return launch.Subnet{Range: netip.MustParsePrefix(cidr), Free: 200, Table: table, Routes: launch.Routes{Default: target}}
	}
	from := func(groups ...string) []launch.Rule { return []launch.Rule{{Protocol: "-1", Groups: groups}} }
	anywhere := []launch.Rule{{Protocol: "-1", Ranges: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0")}}}
	return facts{
		paths: kit.IAMPaths{Rules: p.in.IAM}, compute: kit.Compute{NodeGroups: []string{"system"}}, computeKnown: true,
		install: installFacts{nodes: []*corev1.Node{{}, {}}, chartVersions: []string{"1.16.0", "1.14.1", "1.13.0", "1.8.4", "1.8.3", "1.0.12", "0.37.7"}},
		network: &launch.Facts{
			Cluster: launch.Cluster{
				Name: "orders", Subnets: []string{"subnet-dead"}, Group: "sg-eks", ControlPlaneGroups: []string{"sg-eks"}, PrivateAccess: true,
			},
			Subnets: map[string]launch.Subnet{
				"subnet-a": subnet("10.0.0.0/24", "rtb-1", "nat-1"), "subnet-b": subnet("10.0.1.0/24", "rtb-1", "nat-1"),
				"subnet-c": subnet("10.0.2.0/24", "rtb-2", "nat-1"), "subnet-dead": subnet("10.0.3.0/24", "rtb-3", ""),
			},
			Groups: map[string]launch.Group{
				"sg-eks": {Ingress: from("sg-eks", "sg-ec2"), Egress: anywhere},
				"sg-ec2": {Ingress: append(from("sg-ec2"), launch.Rule{Protocol: "tcp", From: 10250, To: 10250, Groups: []string{"sg-eks"}}), Egress: anywhere},
				"sg-db":  {Egress: anywhere},
			},
			Working: []launch.Node{{Subnet: "subnet-a", Groups: []string{"sg-ec2"}}, {Subnet: "subnet-b", Groups: []string{"sg-ec2"}}},
			Waive:   new(p.kitBuilder()).Waivable,
		},
	}
}

// scene is a request, and how its cluster differs from the healthy one.
type scene struct {
	// spec is YAML, and {} if empty. last, if set, has been applied to the healthy cluster before.
	spec, last string
	in         func(*kind.Input)
	facts      func(*facts)
}

func parseSpec(t *testing.T, text string) json.RawMessage {
	t.Helper()
	if text == removal {
		return nil
	}
	var tree any
	kt.Check(t, yaml.Unmarshal([]byte(cmp.Or(text, "{}")), &tree, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }))
	errs := specSchema.Validate(tree)
	raw := kt.Must(json.Marshal(tree))(t)
	errs.Merge("", Kind{}.Validate(raw))
	if len(errs) > 0 {
		t.Fatalf("the spec %s is refused: %v", text, errs)
	}
	return raw
}

func (s scene) inputs(t *testing.T) (params, facts) {
	t.Helper()
	in := testInput()
	in.Spec = parseSpec(t, s.spec)
	if s.last != "" {
		applied := scene{spec: s.last, in: s.in}.build(t)
		if applied.Incomplete {
			t.Fatalf("the last spec is blocked: %v", applied.Findings)
		}
		in.LastSpec, in.LastPins = parseSpec(t, s.last), applied.Pins
		for _, r := range applied.Resources {
			in.Records = append(in.Records, plan.Record{Key: r.Resource.Key(), Purpose: r.Purpose, Ownership: plan.Created, Sharing: r.Sharing, Needs: r.Needs})
		}
	}
	if s.in != nil {
		s.in(&in)
	}
	p := newParams(in)
	f := testFacts(p)
	if s.facts != nil {
		s.facts(&f)
	}
	return p, f
}

func (s scene) build(t *testing.T) plan.DesiredState {
	t.Helper()
	return kt.Must(build(s.inputs(t)))(t)
}

func onKubernetes(v string) func(*kind.Input) {
	return func(in *kind.Input) { in.Cluster.Version = &v }
}

func inMode(mode ekstypes.AuthenticationMode) func(*kind.Input) {
	return func(in *kind.Input) { in.Cluster.AccessConfig.AuthenticationMode = mode }
}

func withIPv6(in *kind.Input) {
	in.Cluster.KubernetesNetworkConfig = &ekstypes.KubernetesNetworkConfigResponse{IpFamily: ekstypes.IpFamilyIpv6}
}

func onFargate(namespace string) func(*facts) {
	return func(f *facts) {
		selectors := []ekstypes.FargateProfileSelector{{Namespace: &namespace}}
		f.compute = kit.Compute{FargateProfiles: []ekstypes.FargateProfile{{FargateProfileName: new("system"), Selectors: selectors}}}
	}
}

// afterWait is a run that goes on after a wait.
type afterWait struct{ plan.NoRun }

func (afterWait) InProgress() bool { return true }

func (afterWait) AfterWait() bool { return true }

// findingCase is a scene with its blockers and warnings, each as "severity code", and some fragments of any of its findings.
type findingCase struct {
	scene
	want string
	says []string
}

func runFindingCases(t *testing.T, cases map[string]findingCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { wantFindings(t, c.build(t).Findings, c.want, c.says...) })
	}
}

func wantFindings(t *testing.T, findings []plan.Finding, want string, says ...string) {
	t.Helper()
	var codes []string
	var text strings.Builder
	for _, finding := range findings {
		if finding.Severity != plan.SeverityInfo {
			codes = append(codes, string(finding.Severity)+" "+finding.Code)
		}
		fmt.Fprintln(&text, finding.Code+":", finding.Message, finding.Remedy)
	}
	slices.Sort(codes)
	if got := strings.Join(codes, ", "); got != want {
		t.Errorf("got %q, want %q:\n%s", got, want, &text)
	}
	kt.WantText(t, text.String(), says...)
}

// resourcesOf lists the desired resources of one Go type.
func resourcesOf[R plan.Resource](desired plan.DesiredState) (found []R) {
	for _, r := range desired.Resources {
		if resource, ok := r.Resource.(R); ok {
			found = append(found, resource)
		}
	}
	return found
}

func outputsOf(desired plan.DesiredState) api.KarpenterOutputs {
	return desired.Outputs(nil).(api.KarpenterOutputs)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantNoText(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if strings.Contains(text, fragment) {
			t.Errorf("%q should not be in:\n%s", fragment, text)
		}
	}
}
