package karpenter

import (
	"testing"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/rules/rulestest"
)

func TestEveryReleasePassesTheDefaultGuardrail(t *testing.T) {
	for _, place := range rulestest.Places {
		for _, release := range table().Releases {
			d := designIn(place.Account, place.Region, "orders", "default")
			d.AWS.Place, d.version, d.Cluster = place, release.Version, &ekstypes.Cluster{Arn: new(place.ARN("eks", "cluster/orders"))}
			d.outputs.NodeIAMRoleARN, d.outputs.QueueARN = new(place.IAMARN("role/"+d.nodeRoleName())), new(place.ARN("sqs", "orders"))
			d.facts.queueKeyARN, d.spec.VolumeKeyARNs = place.ARN("kms", "key/1"), []string{place.ARN("kms", "key/2")}
			documents, err := d.controllerDocuments()
			if err != nil {
				t.Fatal(err)
			}
			rulestest.MustPass(t, string(release.Version), place, documents...)
		}
	}
}
