package launch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

var (
	theirTag = tagset.Tags{DiscoveryTag: "orders"}
	ownTag   = tagset.Tags{DiscoveryTag: "orders", "fitout:owner:" + DiscoveryTag: "ins_1 clu_1 karpenter/default orders"}
)

func describe(choice Choice) string {
	return fmt.Sprint(choice.Source, ": ", strings.Join(choice.IDs, " "))
}

func TestChooseSubnets(t *testing.T) {
	tag := func(tags tagset.Tags) func(*Facts) {
		return func(f *Facts) { f.editSubnet("spare", func(s *Subnet) { s.Tags = tags }) }
	}
	noNodes := func(own ...string) func(*Facts) {
		return func(f *Facts) {
			f.Working, f.Cluster.Subnets = nil, own
			f.editSubnet("public", func(s *Subnet) { s.AssignsPublic = true })
		}
	}
	for name, c := range map[string]struct {
		given, kept string
		edit        func(*Facts)
		want        string
	}{
		"the spec before all":            {given: "intra", kept: "private", edit: tag(theirTag), want: "spec: intra"},
		"others' tags before the nodes":  {edit: tag(theirTag), want: "tags: spare"},
		"Fitout's own tags are no guide": {edit: tag(ownTag), want: "nodes: private"},
		"nor are another cluster's":      {edit: tag(tagset.Tags{DiscoveryTag: "billing"}), want: "nodes: private"},
		"all that work of a node's group": {want: "nodes: private spare",
			edit: func(f *Facts) { f.Working[0].GroupSubnets = []string{"intra", "private", "spare"} }},
		"the nodes' private ones": {
			want: "nodes: private", edit: func(f *Facts) { f.Working = append(f.Working, Node{Subnet: "public", HasPublic: true}) },
		},
		"Fargate's, with no node":    {want: "idle-compute: spare", edit: func(f *Facts) { f.Working, f.IdleSubnets = nil, []string{"spare"} }},
		"the cluster's private ones": {edit: noNodes("intra", "private", "public"), want: "cluster: private"},
		"public before a dead end":   {edit: noNodes("intra", "public"), want: "cluster: public"},
		"a dead end, to be reported": {edit: noNodes("intra"), want: "cluster: intra"},
		"a choice stays":             {kept: "spare", want: "cluster: spare"},
		"also beside others' tags":   {kept: "private", edit: tag(theirTag), want: "cluster: private"},
		"and while it is full": {
			kept: "spare", edit: func(f *Facts) { f.editSubnet("spare", func(s *Subnet) { s.Free = 0 }) }, want: "cluster: spare",
		},
		"only what fails goes":           {kept: "intra spare", want: "cluster: spare"},
		"one that fails is chosen again": {kept: "intra", want: "nodes: private"},
		"unless that is waived": {kept: "intra", want: "cluster: intra",
			edit: func(f *Facts) {
				f.Waive = func(plan.Finding) plan.Finding { return plan.Finding{Severity: plan.SeverityWarning} }
			}},
		"or the nodes cannot be read": {kept: "intra", edit: func(f *Facts) { f.Working, f.Unread = nil, []Part{PartNodes} }, want: "cluster: intra"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			if c.edit != nil {
				c.edit(facts)
			}
			if got := describe(facts.ChooseSubnets(Settings{}, strings.Fields(c.given), Choice{FromCluster, strings.Fields(c.kept)})); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestChooseGroups(t *testing.T) {
	nodes := func(nodeSets ...string) func(*Facts) {
		return func(f *Facts) {
			f.Working = nil
			for _, set := range nodeSets {
				f.Working = append(f.Working, Node{Subnet: "private", Groups: strings.Fields(set), NodeGroup: set})
			}
		}
	}
	for name, c := range map[string]struct {
		given, kept string
		edit        func(*Facts)
		want        string
	}{
		"the spec before all":           {given: "db", want: "spec: db"},
		"others' tags before the nodes": {edit: func(f *Facts) { f.Groups["db"] = Group{Tags: theirTag} }, want: "tags: db"},
		"Fitout's own tag is no guide":  {edit: func(f *Facts) { f.Groups["db"] = Group{Tags: ownTag} }, want: "nodes: node"},
		"all that the nodes have":       {edit: nodes("db node", "db node"), want: "nodes: db node"},
		"what nodes that differ share":  {edit: nodes("db node", "cache node"), want: "nodes: node"},
		"never the union":               {edit: nodes("eks", "node", "node"), want: "some-nodes: node"},
		"the cluster's, with no node":   {edit: nodes(), want: "cluster: eks"},
		"a choice stays":                {kept: "db node", want: "cluster: db node"},
		"one that is cut off goes":      {kept: "eks", want: "nodes: node"},
		"as does an ambiguous one":      {kept: "eks node", want: "nodes: node"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			if c.edit != nil {
				c.edit(facts)
			}
			choice := facts.ChooseGroups(Settings{Subnets: []string{"private"}}, strings.Fields(c.given), Choice{FromCluster, strings.Fields(c.kept)})
			if got := describe(choice); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			if warned := summary(facts.CheckDefaults(Choice{}, choice)) != ""; warned != (choice.Source == FromSomeNodes) {
				t.Errorf("whether it warns of nodes that disagree: %t", warned)
			}
		})
	}
}

func TestPublicSubnetsAreReportedUnlessTheSpecNamesThem(t *testing.T) {
	for name, c := range map[string]struct {
		choice     Choice
		want, says string
	}{
		"private ones": {Choice{FromNodes, []string{"private"}}, "", ""},
		"public ones":  {Choice{FromNodes, []string{"public"}}, "info public_subnets", "private ones: private."},
		"the spec's":   {Choice{FromSpec, []string{"public"}}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			facts.Cluster.Subnets = []string{"private", "public"}
			wantFindings(t, facts.CheckDefaults(c.choice, Choice{}), c.want, c.says)
		})
	}
}
