package karpenter

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// tagged puts a discovery tag on subnets and security groups: someone else's, or else Fitout's own.
func tagged(value string, own bool, ids ...string) func(*facts) {
	tags := tagset.Tags{launch.DiscoveryTag: value}
	if own {
		tags["fitout:owner:"+launch.DiscoveryTag] = "ins_1 clu_1 karpenter/default " + value
	}
	return func(f *facts) {
		for _, id := range ids {
			if subnet, found := f.network.Subnets[id]; found {
				subnet.Tags = tags
				f.network.Subnets[id] = subnet
			} else if group, found := f.network.Groups[id]; found {
				group.Tags = tags
				f.network.Groups[id] = group
			}
			if value == "orders" {
				f.tagged = append(f.tagged, id)
			}
		}
	}
}

func all(edits ...func(*facts)) func(*facts) {
	return func(f *facts) {
		for _, edit := range edits {
			edit(f)
		}
	}
}

// withoutNetworkPins makes the last request one from before choices were pinned, which tagged these.
func withoutNetworkPins(ids ...string) func(*kind.Input) {
	return func(in *kind.Input) {
		in.LastSpec = json.RawMessage(`{}`)
		for _, id := range ids {
			in.Records = append(in.Records, plan.Record{Key: ec2.Tag{ResourceID: id, TagKey: launch.DiscoveryTag}.Key(), Ownership: plan.Created})
		}
	}
}

func describeTerms(terms []api.SelectorTerm) string {
	return strings.Join(lo.Map(terms, func(term api.SelectorTerm, _ int) string { return lo.FromPtrOr(term.ID, "tag") }), " ")
}

func TestNetwork(t *testing.T) {
	const working = "subnet-a subnet-b sg-ec2"
	var (
		byOthers = tagged("orders", false, "subnet-a", "subnet-b", "sg-ec2")
		byItself = tagged("orders", true, "subnet-a", "subnet-b", "sg-ec2")
		// The cluster's own subnet and group, neither of which works.
		wrongPins, wrongTags = withoutNetworkPins("subnet-dead", "sg-eks"), tagged("orders", true, "subnet-dead", "sg-eks")
	)
	runs := func(groups ...string) func(*facts) {
		return func(f *facts) { f.network.Karpenter = []launch.Node{{ID: "i-1", Subnet: "subnet-a", Groups: groups}} }
	}
	for name, c := range map[string]struct {
		scene
		// terms are the selectors of subnets and of security groups, and tags what the enablement tags.
		terms, tags string
		want        string
		says        []string
	}{
		"the working nodes' are tagged": {terms: "tag; tag", tags: working, says: []string{"the cluster's working nodes"}},
		"and stay":                      {scene: scene{last: `{}`, facts: byItself}, terms: "tag; tag", tags: working},
		"nothing is tagged beside others' tags": {
			scene: scene{facts: byOthers}, terms: "tag; tag", says: []string{"which others have put on them"},
		},
		"nor for groups that the spec names": {
			scene: scene{spec: `{security_group_ids: [sg-ec2, sg-db]}`, facts: byOthers}, terms: "tag; sg-db sg-ec2",
		},
		"others' tags count again once the spec names none": {
			scene: scene{last: `{create_discovery_tags: false, security_group_ids: [sg-ec2, sg-db]}`, facts: byOthers}, terms: "tag; tag",
		},
		"the tag would also match another VPC's subnet": {
			scene: scene{facts: all(byOthers, tagged("orders", false, "subnet-elsewhere"))}, terms: "subnet-a subnet-b; tag",
		},
		"a subnet that the spec names is selected by id": {
			scene: scene{spec: `{subnet_ids: [subnet-a]}`, last: `{}`, facts: byItself}, terms: "subnet-a; tag", tags: "subnet-a sg-ec2",
		},
		"no tags": {scene: scene{spec: `{create_discovery_tags: false}`}, terms: "subnet-a subnet-b; sg-ec2"},
		"another cluster's tag stays": {
			scene: scene{facts: tagged("billing", false, "subnet-b")}, terms: "tag subnet-b; tag", tags: "subnet-a sg-ec2",
			want: "warning discovery_tag_taken", says: []string{"karpenter.sh/discovery=billing"},
		},
		"a subnet without egress": {
			scene: scene{spec: `{subnet_ids: [subnet-dead]}`}, terms: "subnet-dead; tag", tags: "subnet-dead sg-ec2",
			want: "blocker no_route_out", says: []string{"To accept it"},
		},
		"a wrong setup is replaced": {
			scene: scene{in: wrongPins, facts: wrongTags}, terms: "tag; tag", tags: working,
			want: "warning network_changed, warning network_changed", says: []string{"no default route", "no_nodes_replaced", "working nodes"},
		},
		"with its nodes": {
			scene: scene{in: wrongPins, facts: all(wrongTags, runs("sg-eks"))}, terms: "tag; tag", tags: working,
			want: "warning network_changed, warning network_changed, warning nodes_replaced", says: []string{"i-1"},
		},
		"a wrong setup beside others' tags is dropped": {
			scene: scene{in: wrongPins, facts: all(wrongTags, byOthers, func(f *facts) {
				for _, id := range []string{"sg-eks", "sg-ec2"} {
					group := f.network.Groups[id]
					group.Tags = tagset.Merge(group.Tags, tagset.Tags{"kubernetes.io/cluster/orders": "owned"})
					f.network.Groups[id] = group
				}
			}, runs("sg-ec2", "sg-eks"))},
			terms: "tag; tag", want: "warning network_changed, warning network_changed, warning nodes_replaced",
			says: []string{"which others have put on them", "i-1"},
		},
		"a right setup from before the pins stays": {
			scene: scene{in: withoutNetworkPins("subnet-c", "sg-ec2"), facts: all(tagged("orders", true, "subnet-c", "sg-ec2"), func(f *facts) {
				f.network.Cluster.Subnets, f.network.Cluster.Group = []string{"subnet-c"}, "sg-ec2"
			})},
			terms: "tag; tag", tags: "subnet-c sg-ec2",
		},
		"a run keeps the approved choice": {
			scene: scene{in: func(in *kind.Input) {
				in.Run, in.Pins = afterWait{}, plan.Pins{"subnets": "nodes: subnet-dead", "security groups": "nodes: sg-db"}
			}},
			terms: "tag; tag", tags: "subnet-dead sg-db",
		},
	} {
		t.Run(name, func(t *testing.T) {
			desired := c.build(t)
			outputs := outputsOf(desired)
			tags := lo.Map(resourcesOf[ec2.Tag](desired), func(tag ec2.Tag, _ int) string { return tag.ResourceID })
			wantEqual(t, "the selectors", describeTerms(outputs.SubnetSelectorTerms)+"; "+describeTerms(outputs.SecurityGroupSelectorTerms), c.terms)
			wantEqual(t, "the tags", strings.Join(tags, " "), c.tags)
			wantFindings(t, desired.Findings, c.want, c.says...)
		})
	}
}

func TestOthersTagOnABrokenSubnetIsRepairedOnce(t *testing.T) {
	const good = "subnet-a subnet-b"
	buildAfter := func(lastPins plan.Pins) plan.DesiredState {
		return scene{
			in:    func(in *kind.Input) { in.LastSpec, in.LastPins = json.RawMessage(`{}`), lastPins },
			facts: tagged("orders", false, "subnet-a", "subnet-b", "subnet-dead"),
		}.build(t)
	}
	repair := buildAfter(scene{facts: tagged("orders", false, strings.Fields(good)...)}.build(t).Pins)
	wantFindings(t, repair.Findings, "warning network_changed", "subnet-dead")
	wantEqual(t, "whether it is drift", plan.Plan{Findings: repair.Findings}.ChangesOutputs(), true)
	wantEqual(t, "the selectors", describeTerms(outputsOf(repair).SubnetSelectorTerms), good)
	wantFindings(t, buildAfter(repair.Pins).Findings, "")
}
