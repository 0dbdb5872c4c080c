package nodepool

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/fieldtest"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

func TestEveryFieldTakesEffectOrSaysWhyNot(t *testing.T) {
	table := ignoredFields(&change{request: &request{}, pool: &pool{}})
	fieldtest.Covers(t, specSchema, table, strings.Fields(`node_group instance_types capacity_type ami_family ami_type
		release_version image_id kubernetes_version disk user_data security_group_ids subnet_ids imds_hop_limit keep_launch_template labels
		remove_labels taints remove_taints tags min_size max_size node_role_arn create_node_role node_role_policies ready_timeout
		alarms probe waivers manage_kubernetes`)...)
}

func TestValidate(t *testing.T) {
	for name, c := range map[string]struct{ fields, want string }{
		"a sound spec": {fields: "node_group: a, labels: {node.kubernetes.io/lifecycle: spot}, taints: [{key: a, effect: NoSchedule}]"},
		"no group":     {want: "node_group"},
		"every problem at once": {
			fields: `node_group: a b, soak: soon, min_size: 3, max_size: 2, ami_type: AL2024, ami_family: al2, image_id: ami-0123456789abcdef0,
				labels: {kubernetes.io/role: x, ok: no spaces}, taints: [{key: a, effect: NO_SCHEDULE}],
				waivers: [{code: name_taken, object: x, reason: " "}], instance_type: m5.large, kubernetes_version: 1.3`,
			want: "ami_type image_id instance_type kubernetes_version labels/kubernetes.io~1role labels/ok min_size node_group soak " +
				"taints/0/effect waivers/0/code waivers/0/reason",
		},
		"a label that is set and removed": {"node_group: a, labels: {a: b}, remove_labels: [a]", "labels/a"},
		"a taint that is set and removed": {"node_group: a, taints: [{key: a, effect: NoSchedule}], remove_taints: [a]", "taints/0"},
		"a taint twice":                   {"node_group: a, taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]", "taints/1"},
		"a kept template with a disk":     {"node_group: a, keep_launch_template: true, disk: {size_gib: 50}", "keep_launch_template"},
		"a size above the max":            {"node_group: a, max_size: 2, desired_size: 3", "desired_size"},
		"two roles":                       {"node_group: a, create_node_role: true, node_role_arn: '" + otherRole + "'", "node_role_arn"},
		"a soak of over a day":            {"node_group: a, soak: 25h", "soak"},
	} {
		t.Run(name, func(t *testing.T) {
			text := lo.Must(json.Marshal(wt.Parse(map[string]any{}, c.fields)))
			problems := specSchema.Validate(lo.Must(input.Parse(text)))
			problems.Merge("", Kind{}.Validate(text))
			var fields []string
			for _, problem := range problems {
				fields = append(fields, strings.TrimPrefix(problem.Pointer, "/"))
			}
			if got := strings.Join(sortedSet(fields), " "); got != c.want {
				t.Errorf("got %q: %v", got, problems)
			}
		})
	}
}
