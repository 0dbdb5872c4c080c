package launch

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

var (
	clusterTag = tagset.Tags{"kubernetes.io/cluster/orders": "owned"}
	anywhere   = []Rule{{Protocol: "-1", Ranges: prefixes("0.0.0.0/0")}}
)

func from(group, protocol string, first, last int32) Rule {
	return Rule{Protocol: protocol, From: first, To: last, Groups: []string{group}}
}

// layered is a cluster as terraform-aws-eks builds it, with one working node.
func layered() *Facts {
	subnet := func(cidr, table, target string) Subnet {
		return Subnet{Range: netip.MustParsePrefix(cidr), Free: 200, Table: table, Routes: Routes{Default: target}}
	}
	return &Facts{
		Cluster: Cluster{
			Name: "orders", VPC: "vpc-1", Subnets: []string{"intra"}, Group: "eks", ControlPlaneGroups: []string{"eks", "plane"}, PrivateAccess: true,
		},
		Subnets: map[string]Subnet{
			"intra": subnet("10.0.0.0/24", "rtb-intra", ""), "public": subnet("10.0.1.0/24", "rtb-public", "igw-1"),
			"private": subnet("10.0.2.0/24", "rtb-private", "nat-1"), "spare": subnet("10.0.3.0/24", "rtb-spare", "nat-1"),
		},
		NATs: map[string]NAT{"nat-1": {Subnet: "public", Addresses: []netip.Addr{netip.MustParseAddr("198.51.100.7")}}},
		Groups: map[string]Group{
			"eks":   {Tags: clusterTag, Ingress: []Rule{from("eks", "-1", 0, 0)}, Egress: anywhere},
			"plane": {Ingress: []Rule{from("node", "tcp", 443, 443)}},
			"node": {
				Tags: clusterTag, Egress: anywhere,
				Ingress: []Rule{from("node", "udp", 53, 53), from("node", "tcp", 1025, 65535), from("plane", "tcp", 10250, 10250)},
			},
			"db":    {Egress: anywhere},
			"cache": {Egress: anywhere},
		},
		Working: []Node{{ID: "i-1", Subnet: "private", Groups: []string{"node"}, NodeGroup: "system"}},
		Waive:   func(finding plan.Finding) plan.Finding { return finding },
	}
}

func (f *Facts) editSubnet(id string, edit func(*Subnet)) {
	subnet := f.Subnets[id]
	edit(&subnet)
	f.Subnets[id] = subnet
}

func (f *Facts) admit(id string, rules ...Rule) {
	group := f.Groups[id]
	group.Ingress = slices.Concat(group.Ingress, rules)
	f.Groups[id] = group
}

func summary(findings []plan.Finding) string {
	var parts []string
	for _, finding := range findings {
		parts = append(parts, string(finding.Severity)+" "+finding.Code)
	}
	return strings.Join(parts, ", ")
}

// wantFindings wants the summary of some findings, and a fragment of the first one.
func wantFindings(t *testing.T, findings []plan.Finding, want, says string) {
	t.Helper()
	if summary(findings) != want || says != "" && !strings.Contains(findings[0].Message+findings[0].Remedy, says) {
		t.Errorf("got %+v, want %q with %q", findings, want, says)
	}
}
