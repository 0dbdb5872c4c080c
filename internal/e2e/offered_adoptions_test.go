package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
)

// adoptsKarpenterAsOffered is the end of assessesKarpenter.
func adoptsKarpenterAsOffered(t *testing.T, w *world) {
	adopted := w.run(w.planOffer(w.offered(w.assess().on("/by-terraform"), "karpenter_permissions_behind")))
	lacks(t, asJSON(adopted.Plan.Access), `"lost":[{`)

	role := w.karpenter(adopted).IAMRoleName
	must(w.aws.IAM.UntagRole(t.Context(), &iam.UntagRoleInput{RoleName: role, TagKeys: ownershipTags}))(t)
	equal(t, "the repair of a role that has lost its tags", w.writesOf(w.repairDrift(adopted)), []string{"iam:TagRole"})
	lacks(t, asJSON(w.assess()), "karpenter_permissions_behind")
}

// adoptsADOTAsOffered is the end of assessesADOT.
func adoptsADOTAsOffered(t *testing.T, w *world) {
	release := api.NewRequest{Cluster: w.cluster.ID, Kind: "adot", Name: new("default"), Action: new(api.RequestAction("release"))}
	w.run(w.planOffer(&release))
	must(w.aws.EKS.UpdateAddon(t.Context(), &eks.UpdateAddonInput{
		ClusterName: w.eks.Name, AddonName: new("adot"), AddonVersion: new("v0.141.0-eksbuild.1"), ConfigurationValues: new("replicaCount: 1"),
	}))(t)
	eventually(t, "the add-on is active", func() bool {
		return must(w.aws.EKS.DescribeAddon(t.Context(), &eks.DescribeAddonInput{ClusterName: w.eks.Name, AddonName: new("adot")}))(t).Addon.Status == ekstypes.AddonStatusActive
	})
	offer := w.offered(w.assess().on("adot"), "adot_outdated")
	contains(t, asJSON(offer), `"adopt":true`, `"replicaCount":1`)
	w.run(w.planOffer(offer))
	lacks(t, asJSON(w.assess()), "adot_outdated")
}
