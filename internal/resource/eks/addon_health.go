package eks

import "github.com/aws/aws-sdk-go-v2/service/eks/types"

// AddonTrouble is empty for an add-on that works, or that EKS is still working on. Failed tells that sending it again may fix it.
func AddonTrouble(live *types.Addon) (trouble string, failed bool) {
	if live.Status == types.AddonStatusActive || live.Status == types.AddonStatusDeleting || isBusy(live) {
		return "", false
	}
	return describeState(live), live.Status != types.AddonStatusDegraded
}
