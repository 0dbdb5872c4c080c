package launch

import (
	"strings"
	"testing"
)

func TestSubnets(t *testing.T) {
	type edits = []func(*Facts)
	routes := func(routes Routes) func(*Facts) {
		return func(f *Facts) { f.editSubnet("spare", func(s *Subnet) { s.Routes = routes }) }
	}
	endpoints := func(services ...string) func(*Facts) {
		return func(f *Facts) { f.Endpoints, f.S3Tables = services, []string{"rtb-intra"} }
	}
	publicOnly := func(ranges ...string) func(*Facts) {
		return func(f *Facts) { f.Cluster.PrivateAccess, f.Cluster.PublicRanges = false, prefixes(ranges...) }
	}
	const blocked, unsure = "blocker no_route_out", "warning route_unverified"
	for name, c := range map[string]struct {
		subnet     string
		settings   Settings
		edits      edits
		want, says string
	}{
		"behind a NAT gateway": {subnet: "spare"},
		"no default route": {
			subnet: "intra", want: blocked, says: "no default route, and the VPC has no endpoint for ec2, ecr.api, ecr.dkr, s3",
		},
		"the remedy": {subnet: "intra", want: blocked, says: "The working nodes use private."},
		"a route whose target is gone": {
			subnet: "spare", edits: edits{routes(Routes{Blackhole: "nat-0"})}, want: blocked, says: "nat-0, which is gone",
		},
		"a NAT gateway with no egress": {subnet: "spare", want: blocked, says: "is in intra",
			edits: edits{func(f *Facts) { f.NATs["nat-1"] = NAT{Subnet: "intra"} }}},
		"a NAT gateway of another account": {subnet: "spare", edits: edits{func(f *Facts) { f.NATs = nil }}},
		"a transit gateway":                {subnet: "spare", edits: edits{routes(Routes{Default: "tgw-1"})}, want: unsure},
		"a firewall, as the working nodes have": {subnet: "spare",
			edits: edits{func(f *Facts) {
				f.editSubnet("spare", func(s *Subnet) { s.Table, s.Default = "rtb-private", "vpce-1" })
			}}},
		"routes to other networks":            {subnet: "spare", edits: edits{routes(Routes{OtherRoutesOut: true})}, want: unsure},
		"a proxy":                             {subnet: "intra", settings: Settings{MayUseProxy: true}, want: unsure},
		"public, with no address":             {subnet: "public", want: blocked, says: "no public address"},
		"public, with no address, managed":    {subnet: "public", settings: Settings{Managed: true}, want: "blocker subnet_unusable"},
		"public, with the template's address": {subnet: "public", settings: Settings{Managed: true, PublicAddress: new(true)}},
		"all endpoints":                       {subnet: "intra", edits: edits{endpoints("ec2", "ecr.api", "ecr.dkr")}},
		"an endpoint short": {
			subnet: "intra", edits: edits{endpoints("ec2", "ecr.api")}, want: blocked, says: "no endpoint for ecr.dkr.",
		},
		"endpoints, and no private access": {subnet: "intra", edits: edits{endpoints("ec2", "ecr.api", "ecr.dkr"), publicOnly()}, want: blocked},
		"the NAT gateway is admitted":      {subnet: "spare", edits: edits{publicOnly("198.51.100.0/24")}},
		"the NAT gateway is not admitted":  {subnet: "spare", edits: edits{publicOnly("203.0.113.0/24")}, want: blocked, says: "198.51.100.7"},
		"a working node is there": {
			subnet: "intra", edits: edits{func(f *Facts) { f.Working[0].Subnet = "intra" }}, want: "warning no_route_out",
		},
		"one of Karpenter's has joined": {
			subnet: "intra", edits: edits{func(f *Facts) { f.Karpenter = []Node{{Subnet: "intra", Joined: true}} }}, want: "warning no_route_out",
		},
		"one of Karpenter's has not":   {subnet: "intra", edits: edits{func(f *Facts) { f.Karpenter = []Node{{Subnet: "intra"}} }}, want: blocked},
		"the endpoints cannot be read": {subnet: "intra", edits: edits{func(f *Facts) { f.Unread = []Part{PartEndpoints} }}, want: unsure},
		"a route table that cannot be seen": {
			subnet: "spare", edits: edits{func(f *Facts) { f.editSubnet("spare", func(s *Subnet) { s.Table = "" }) }}, want: unsure,
		},
		"the subnets cannot be read":      {subnet: "other", edits: edits{func(f *Facts) { f.Subnets = nil }}},
		"another VPC's, managed":          {subnet: "other", settings: Settings{Managed: true}, want: "blocker subnet_unusable"},
		"another VPC's":                   {subnet: "other", want: "blocker network_not_found"},
		"too few addresses for the nodes": {subnet: "spare", settings: Settings{Count: 201}, want: "blocker no_free_addresses"},
		"full": {
			subnet: "spare", edits: edits{func(f *Facts) { f.editSubnet("spare", func(s *Subnet) { s.Free = 0 }) }}, want: "blocker subnet_full",
		},
		"nearly full": {
			subnet: "spare", edits: edits{func(f *Facts) { f.editSubnet("spare", func(s *Subnet) { s.Free = 3 }) }}, want: "warning subnet_full",
		},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			for _, edit := range c.edits {
				edit(facts)
			}
			c.settings.Subnets, c.settings.Groups = []string{c.subnet}, []string{"node"}
			wantFindings(t, facts.Check(c.settings), c.want, c.says)
		})
	}
}

func TestSecurityGroups(t *testing.T) {
	const blocked, unsure = "blocker security_group_blocks", "warning security_group_unverified"
	byRange := func(cidr string) Rule { return Rule{Protocol: "-1", Ranges: prefixes(cidr)} }
	openTo := func(rule Rule) func(*Facts) {
		return func(f *Facts) {
			for _, id := range []string{"plane", "node", "db"} {
				f.admit(id, rule)
			}
		}
	}
	for name, c := range map[string]struct {
		groups     string
		edit       func(*Facts)
		want, says string
	}{
		"the working nodes'":         {groups: "node"},
		"theirs and another":         {groups: "db node"},
		"the cluster's alone":        {groups: "eks", want: blocked, says: "UDP 53 from the new nodes to the nodes of system"},
		"the remedy":                 {groups: "eks", want: blocked, says: "The working nodes use node."},
		"two with the cluster's tag": {groups: "eks node", want: "blocker security_groups_ambiguous"},
		"two, as a working node has": {
			groups: "eks node", edit: func(f *Facts) { f.Working[0].Groups = []string{"eks", "node"} }, want: "warning security_groups_ambiguous",
		},
		"two, as Karpenter's have": {
			groups: "eks node", edit: func(f *Facts) { f.Karpenter = []Node{{Groups: []string{"eks", "node"}, Joined: true}} },
			want: "blocker security_groups_ambiguous",
		},
		"none to the control plane":   {groups: "db", want: blocked, says: "TCP 443 from the new nodes to the control plane"},
		"none from the control plane": {groups: "db", want: blocked, says: "TCP 10250 from the control plane"},
		"open by the VPC's range":     {groups: "db", edit: openTo(byRange("10.0.0.0/16"))},
		"open by another range":       {groups: "db", edit: openTo(byRange("192.168.0.0/16")), want: blocked},
		"open by a part of a subnet": {
			groups: "db", edit: func(f *Facts) { openTo(byRange("10.0.3.0/25"))(f); f.admit("db", byRange("10.0.0.0/16")) }, want: unsure,
		},
		"open by a prefix list": {groups: "db", edit: openTo(Rule{Protocol: "-1", UnresolvedPeers: true}), want: unsure},
		"DNS alone is open": {
			groups: "eks", edit: func(f *Facts) { f.admit("node", from("eks", "udp", 53, 53)) }, want: unsure, says: "for pods",
		},
		"an overlay network": {groups: "eks", want: unsure,
			edit: func(f *Facts) {
				f.Groups["node"] = Group{Egress: anywhere, Ingress: []Rule{from("node", "udp", 8472, 8472)}}
			}},
		"a working node has what is closed": {
			groups: "db", edit: func(f *Facts) { f.Working[0].Groups = []string{"db"} }, want: "warning security_group_blocks",
		},
		"the cluster's, with no node yet": {groups: "eks", edit: func(f *Facts) { f.Working = nil }},
		"no egress": {groups: "eks", want: unsure, says: "AWS's services", edit: func(f *Facts) {
			f.Working, f.Groups["eks"] = nil, Group{Ingress: f.Groups["eks"].Ingress, Egress: []Rule{byRange("10.0.0.0/16")}}
		}},
		"another VPC's": {groups: "other", want: "blocker network_not_found"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			if c.edit != nil {
				c.edit(facts)
			}
			wantFindings(t, facts.Check(Settings{Subnets: []string{"spare"}, Groups: strings.Fields(c.groups)}), c.want, c.says)
		})
	}
}
