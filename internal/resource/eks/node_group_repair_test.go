package eks

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/plan"
)

func TestAGroupNeedsAnEntryWhereAWSAuthDoesNotAdmitItsNodes(t *testing.T) {
	for _, c := range []struct {
		mode  types.AuthenticationMode
		issue types.NodegroupIssueCode
		want  bool
	}{
		{types.AuthenticationModeApi, "", true},
		{types.AuthenticationModeApiAndConfigMap, "", false},
		{types.AuthenticationModeApiAndConfigMap, types.NodegroupIssueCodeAsgInstanceLaunchFailures, false},
		{types.AuthenticationModeApiAndConfigMap, types.NodegroupIssueCodeAccessDenied, true},
		{types.AuthenticationModeConfigMap, types.NodegroupIssueCodeAccessDenied, false},
	} {
		var live types.Nodegroup
		if c.issue != "" {
			live.Health = &types.NodegroupHealth{Issues: []types.Issue{{Code: c.issue}}}
		}
		if got := needsEntry(c.mode, &live); got != c.want {
			t.Errorf("in the mode %s, with the issue %q: %t", c.mode, c.issue, got)
		}
	}
}

func TestResumingAProcessThatEndsNodesRestartsThem(t *testing.T) {
	for process, want := range map[string]bool{"Launch": false, "HealthCheck": true, "ReplaceUnhealthy": true, "Terminate": true} {
		step := plan.Step{Action: plan.ActionUpdate, Changes: []plan.Change{{Field: processField + process}}}
		if got := (NodeGroup{}).Effects(step).Has(plan.RestartsNodes); got != want {
			t.Errorf("for %s, got %t", process, got)
		}
	}
}
