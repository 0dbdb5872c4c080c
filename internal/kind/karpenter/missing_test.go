package karpenter

import (
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/google/go-cmp/cmp"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
)

func TestMissingPermissionsAreFoundByMeaning(t *testing.T) {
	target := cloud.Target{Place: cloud.Place{Partition: "aws", Region: "eu-west-1", Account: "123456789012"}, Cluster: "orders"}
	assessment := &kind.Assessment{Input: kind.Input{AWS: target, Cluster: &ekstypes.Cluster{Arn: new(target.ARN("eks", "cluster/orders"))}}}
	needs := func(v version, more ...policydoc.Statement) []policydoc.Statement {
		return append((&running{Assessment: assessment, version: v, queue: "notices"}).needs(), more...)
	}
	everywhere := func(effect string, actions ...string) policydoc.Statement {
		return policydoc.Statement{Effect: effect, Action: actions, Resource: policydoc.Values{"*"}}
	}
	for _, release := range table().Releases {
		if missing := missingFrom(policydoc.New(needs(release.Version)...), needs(release.Version)); missing != nil {
			t.Errorf("the permissions of %s lack %v", release.Version, missing)
		}
	}
	const groups = " on arn:aws:ec2:eu-west-1:*:placement-group/*"
	for name, c := range map[string]struct {
		has     []policydoc.Statement
		runs    version
		missing []string
	}{
		"an action is new":        {needs("1.6"), "1.7.1", []string{"iam:ListInstanceProfiles"}},
		"a resource is new":       {needs("1.10"), "1.11", []string{"ec2:CreateFleet" + groups, "ec2:DescribePlacementGroups", "ec2:RunInstances" + groups}},
		"wildcards cover them":    {needs("1.6", everywhere("Allow", "EC2:*", "iam:List*", "arc-zonal-shift:Get*")), "1.14", nil},
		"a deny takes one away":   {needs("1.14", everywhere("Deny", "pricing:*")), "1.14", []string{"pricing:GetProducts"}},
		"a tag's key is not open": {needs("0.37"), "1.0", []string{"ec2:CreateTags on arn:aws:ec2:eu-west-1:*:instance/*"}},
	} {
		if diff := cmp.Diff(c.missing, missingFrom(policydoc.New(c.has...), needs(c.runs))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
