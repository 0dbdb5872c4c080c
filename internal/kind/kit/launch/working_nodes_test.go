package launch

import (
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
)

func TestAPoolWithoutDNSProvesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		ownedByFitout, alone bool
		chosen, findings     string
	}{
		"one of Fitout's":    {ownedByFitout: true, chosen: "nodes: node", findings: "blocker security_group_blocks"},
		"someone else's":     {chosen: "some-nodes: eks"},
		"the only one there": {ownedByFitout: true, alone: true, chosen: "nodes: eks"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := layered()
			if c.alone {
				facts.Working = nil
			}
			node := Node{Subnet: "private", Groups: []string{"eks"}, NodeGroup: "batch", OwnedByFitout: c.ownedByFitout}
			facts.Working = append(facts.Working, node, node, node)
			facts.dropPoolsWithoutDNS()

			settings := Settings{Subnets: []string{"private"}, Groups: []string{"eks"}}
			if got := describe(facts.ChooseGroups(settings, nil, Choice{})); got != c.chosen {
				t.Errorf("got %s, want %s", got, c.chosen)
			}
			wantFindings(t, facts.Check(settings), c.findings, "")
		})
	}
}

func TestWhichGroupsHaveWorkingNodes(t *testing.T) {
	degraded := func(code ekstypes.NodegroupIssueCode) *ekstypes.Nodegroup {
		return &ekstypes.Nodegroup{Status: "DEGRADED", Health: &ekstypes.NodegroupHealth{Issues: []ekstypes.Issue{{Code: code}}}}
	}
	for name, c := range map[string]struct {
		group *ekstypes.Nodegroup
		want  bool
	}{
		"active":                {&ekstypes.Nodegroup{Status: "ACTIVE"}, true},
		"still being made":      {&ekstypes.Nodegroup{Status: "CREATING"}, false},
		"gone":                  {nil, false},
		"short of capacity":     {degraded("AsgInstanceLaunchFailures"), true},
		"its nodes do not join": {degraded("NodeCreationFailure"), false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := isHealthy(c.group); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
