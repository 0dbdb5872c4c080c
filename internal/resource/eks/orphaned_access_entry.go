package eks

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// deleteOrphanedEntry deletes, with a pool's role, the access entry that EKS made for its groups and leaves behind.
// The entry of another kind's role is a resource of its own, or someone else's.
func (r UnusedRole) deleteOrphanedEntry(ctx context.Context, seen *plan.Observation, owner plan.Owner) error {
	if seen.Owner != owner || !strings.HasPrefix(owner.Enablement, "node-pool/") {
		return nil
	}
	role, err := iam.ReadRole(ctx, r.AWS, r.Name)
	if err != nil || !role.Exists() {
		return err
	}
	entry := AccessEntry{AWS: r.AWS, RoleARN: aws.ToString(role.Arn)}
	live, err := entry.Read(ctx)
	// EKS gives its entries no tags, and one of these types.
	if live == nil || len(live.Tags) > 0 || !slices.Contains([]string{"EC2_LINUX", "EC2_WINDOWS"}, aws.ToString(live.Type)) {
		return err
	}
	// It goes first, since nothing looks for it once the role is gone.
	seen.Have[entryField], seen.Writes = aws.ToString(live.Type), slices.Insert(seen.Writes, 0, entry.deletion())
	return nil
}
