package nodepool

import (
	"strings"
	"testing"

	"github.com/fitout-eks/fitout/internal/kind/kindtest/fieldtest"
)

func TestEveryFieldTakesEffectOrSaysWhyNot(t *testing.T) {
	fieldtest.Covers(t, specSchema, new(design).ignoredFields(), strings.Fields(`node_group instance_types capacity_type ami_family ami_type
		release_version image_id kubernetes_version disk user_data security_group_ids subnet_ids imds_hop_limit keep_launch_template labels
		remove_labels taints remove_taints tags min_size max_size node_role_arn create_node_role node_role_policies ready_timeout
		alarms probe waivers manage_kubernetes`)...)
}
