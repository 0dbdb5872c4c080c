package iam

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
)

// ProfilesOf lists the instance profiles that hold a role, without their tags.
func ProfilesOf(ctx context.Context, target cloud.Target, roleName string) ([]types.InstanceProfile, error) {
	return cloud.All(ctx, sdk.NewListInstanceProfilesForRolePaginator(target.IAM, &sdk.ListInstanceProfilesForRoleInput{RoleName: &roleName}),
		func(page *sdk.ListInstanceProfilesForRoleOutput) []types.InstanceProfile {
			return page.InstanceProfiles
		})
}

// observeProfileRemoval deals with the instance profiles that would stop a role's deletion. Those that Karpenter made
// on this cluster go with the role. Anyone else's means that something still launches instances with it.
func (r Role) observeProfileRemoval(ctx context.Context, seen *plan.Observation, claim plan.Claim) error {
	listed, err := ProfilesOf(ctx, r.AWS, r.Name)
	if err != nil {
		return err
	}
	var names []string
	for _, profile := range listed {
		names = append(names, aws.ToString(profile.InstanceProfileName))
	}
	// A profile that a stopped run had emptied no longer lists under the role.
	for _, field := range claim.Written {
		if name, ok := strings.CutPrefix(field, profileField); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)

	for _, name := range slices.Compact(names) {
		profile := InstanceProfile{AWS: r.AWS, Name: name}
		live, err := profile.read(ctx) // The list has no tags.
		if err != nil {
			return err
		}
		if live == nil || len(live.Roles) > 0 && aws.ToString(live.Roles[0].RoleName) != r.Name {
			continue
		}
		switch tags := tagsOf(live.Tags); {
		case plan.OwnerOf(tags) == claim.Owner, slices.Contains(r.GoingProfiles, name):
			// It goes in another step, before this one.
		case tags["kubernetes.io/cluster/"+r.AWS.Cluster] == "owned" && tags["topology.kubernetes.io/region"] == r.AWS.Region:
			seen.Have[profileField+name] = "made by Karpenter"
			seen.Writes = append(seen.Writes, profile.deletion(live)...)
		case len(live.Roles) > 0:
			seen.Findings = append(seen.Findings,
				plan.Blocker("in_use", string(r.Key()), "The role %s is in the instance profile %s, which is not this enablement's.", r.Name, name).
					WithRemedy("Move whatever launches with that profile, such as a node group, to another role."))
		}
	}
	return nil
}

const profileField = "instance_profiles."
