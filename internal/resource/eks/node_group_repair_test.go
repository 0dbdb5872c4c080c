package eks

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks/types"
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
