package nodepool

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

func TestAssess(t *testing.T) {
	current, closed := group("ReleaseVersion: "+newRelease), template("MetadataOptions: {HttpTokens: required, HttpPutResponseHopLimit: 1}")
	failure := errors.New("it failed")
	const takeOver = `{"node_group":"workers"}`
	for name, c := range map[string]struct {
		given edits
		edit  func(*assessmentFacts)
		// want has the codes, and offer is the spec of the last advice.
		want, says, offer string
	}{
		"a sound group": {given: edits{legacy, current, closed}},
		"no template":   {given: edits{legacy, current}, want: "no_launch_template", offer: takeOver},
		"a deleted template": {
			given: edits{legacy, current, closed, func(x *fixture) { x.groups[0].template = nil }}, want: "no_launch_template", says: "has been deleted",
			offer: takeOver,
		},
		"IMDSv1": {given: edits{legacy, current, template("MetadataOptions: {HttpTokens: optional}")}, want: "imds_open", says: "IMDSv1 is allowed", offer: takeOver},
		"its own pool, with two hops": {
			given: edits{applied("imds_hop_limit: 2, labels: {a: b}")}, want: "imds_open", says: "the hop limit is 2",
			offer: `{"labels":{"a":"b"},"node_group":"workers"}`,
		},
		"one open node": {
			given: edits{legacy, current, closed}, want: "imds_open", says: "--instance-id i-1",
			edit: func(f *assessmentFacts) {
				f.instances.value = map[string][]ec2types.Instance{"workers": {{InstanceId: new("i-1")}}}
			},
		},
		"an old release": {given: edits{legacy, closed}, want: "release_outdated", says: newRelease, offer: `{"node_group":"workers","release_version":"latest"}`},
		"AL2, behind the cluster": {
			given: edits{legacy, closed, group("AmiType: AL2_x86_64, Version: '1.32'")}, want: "nodes_behind_cluster amazon_linux_2",
			offer: `{"ami_family":"al2023","kubernetes_version":"1.34","node_group":"workers","release_version":"latest"}`,
		},
		"a custom image":         {given: edits{legacy, closed, group("AmiType: CUSTOM")}, want: "image_unchecked"},
		"another installation's": {given: edits{legacy, closed, group("Tags: {'fitout:installation': ins_2}")}, want: "release_outdated", says: "another Fitout"},
		"no list":                {edit: func(f *assessmentFacts) { f.listErr = failure }, want: "check_skipped", says: "the node groups"},
		"no instances":           {edit: func(f *assessmentFacts) { f.instances.err = failure }, want: "check_skipped", says: "the running nodes"},
		"no release, said once": {
			given: edits{legacy, closed}, want: "check_skipped", says: "EKS publishes no image",
			edit: func(f *assessmentFacts) { f.groupNames, f.amiReleases = []string{"workers", "workers"}, nil },
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := newFixture(t, c.given...)
			f := assessmentFacts{
				groups:      map[string]attempt[*nodeGroup]{},
				amiReleases: lo.MapValues(x.amiReleases, func(release amiRelease, _ string) attempt[amiRelease] { return attempt[amiRelease]{value: release} }),
			}
			for _, group := range x.groups {
				f.groupNames, f.groups[group.name] = append(f.groupNames, group.name), attempt[*nodeGroup]{value: group}
			}
			if c.edit != nil {
				c.edit(&f)
			}
			assessment := &kind.Assessment{Input: x.Input, Kind: Kind{}, KindName: "node-pool"}
			if x.LastSpec != nil {
				assessment.Specs = map[string]json.RawMessage{"workers": x.LastSpec}
			}
			assess(assessment, f)

			codes := strings.Join(lo.Map(assessment.Advice, func(advice plan.Advice, _ int) string { return advice.Code }), " ")
			last := lo.LastOrEmpty(assessment.Advice)
			if offer := string(lo.FromPtr(last.Request).Spec); codes != c.want || offer != c.offer || !strings.Contains(last.Message+last.Remedy, c.says) {
				t.Errorf("got %q, with the offer %s: %+v", codes, offer, last.Finding)
			}
		})
	}
}
