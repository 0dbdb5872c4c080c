package launch

import (
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

const roleARN = "arn:aws:iam::1:role/nodes"

var inAWS = kind.Input{AWS: cloud.Target{Place: cloud.Place{Partition: "aws"}}, Cluster: &ekstypes.Cluster{}}

func TestNodeRole(t *testing.T) {
	const blocked, warned = "blocker node_role_incomplete", "warning node_role_incomplete"
	registry, cni := joinPermissions(inAWS.AWS)[1:], []Permission{cniPermission(inAWS)}
	ipv6 := inAWS
	ipv6.Cluster = &ekstypes.Cluster{KubernetesNetworkConfig: &ekstypes.KubernetesNetworkConfigResponse{IpFamily: "ipv6"}}
	launching := Role{Launches: true}
	for name, c := range map[string]struct {
		role             RoleFacts
		untrusted, inUse bool
		want, says       string
	}{
		"complete": {role: RoleFacts{Role: launching}},
		"no registry": {
			role: RoleFacts{Role: launching, Missing: registry}, want: blocked, says: "ecr:BatchGetImage, as in " + kind.RegistryPolicy,
		},
		"the remedy":               {role: RoleFacts{Role: launching, Missing: registry}, want: blocked, says: "The working nodes use system-role."},
		"no trust":                 {role: RoleFacts{Role: launching}, untrusted: true, want: blocked, says: "trust in ec2.amazonaws.com"},
		"no node is launched yet":  {role: RoleFacts{Missing: registry}, want: warned},
		"a working node has it":    {role: RoleFacts{Role: launching, Missing: registry}, inUse: true, want: warned, says: "A working node uses it"},
		"no CNI policy":            {role: RoleFacts{Role: launching, MissingForCNI: cni}, want: warned, says: kind.CNIPolicy},
		"none for IPv6":            {role: RoleFacts{MissingForCNI: []Permission{cniPermission(ipv6)}}, want: warned, says: "ec2:AssignIpv6Addresses"},
		"the CNI has its own role": {role: RoleFacts{MissingForCNI: cni, CNIHasRole: true}},
		"Windows needs none":       {role: RoleFacts{Role: Role{Windows: true}, MissingForCNI: cni}},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			facts.Working[0].RoleARN = lo.Ternary(c.inUse, roleARN, "system-role")
			c.role.Arn = new(roleARN)
			if !c.untrusted {
				c.role.Trust = kit.NodeTrust(inAWS)
			}
			wantFindings(t, facts.CheckNodeRole(inAWS.AWS, c.role), c.want, c.says)
		})
	}
}

func TestAStandardPolicyNeedsNoReading(t *testing.T) {
	boundary := iamtypes.Role{PermissionsBoundary: &iamtypes.AttachedPermissionsBoundary{PermissionsBoundaryArn: new("boundary")}}
	standard := []string{inAWS.AWS.ManagedPolicyARN(kind.CNIPolicy)}
	for name, c := range map[string]struct {
		role iam.LiveRole
		want bool
	}{
		"it is attached":   {iam.LiveRole{Attached: standard}, true},
		"under a boundary": {iam.LiveRole{Attached: standard, Role: boundary}, false},
		"another policy":   {iam.LiveRole{Attached: []string{"own"}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := cniPermission(inAWS).isAttachedTo(c.role, inAWS.AWS); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestAccessEntry(t *testing.T) {
	const blocked = "blocker node_role_unmapped"
	for name, c := range map[string]struct {
		entryType      string
		windows, inUse bool
		want, says     string
	}{
		"Linux":                       {entryType: "EC2_LINUX"},
		"Windows serves Linux too":    {entryType: "EC2_WINDOWS"},
		"Linux for Windows":           {entryType: "EC2_LINUX", windows: true, inUse: true, want: blocked, says: "need EC2_WINDOWS"},
		"a person's":                  {entryType: "STANDARD", want: blocked, says: "as STANDARD"},
		"one that a working node has": {entryType: "EC2", inUse: true, want: "warning node_role_unmapped"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			facts.Working[0].RoleARN = lo.Ternary(c.inUse, roleARN, "")
			wantFindings(t, facts.CheckEntry(roleARN, c.entryType, c.windows), c.want, c.says)
		})
	}
}
