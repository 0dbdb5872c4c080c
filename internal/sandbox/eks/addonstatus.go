package eks

import "github.com/fitout-eks/fitout/internal/sandbox/kube"

// The states that only add-ons, node groups and a cluster that is being updated have.
const (
	statusUpdating     = "UPDATING"
	statusDegraded     = "DEGRADED"
	statusCreateFailed = "CREATE_FAILED"
	statusUpdateFailed = "UPDATE_FAILED"
)

func (a *addon) isBusy() bool {
	return a.Status == statusCreating || a.Status == statusUpdating || a.Status == statusDeleting
}

// settleAddons brings the add-ons' records up to date with the cluster and the faults.
func (c *call) settleAddons() {
	for name, a := range c.cluster.addons {
		switch state := c.cluster.kube.AddonState(name); {
		case state.Busy:
		case a.Status == statusDeleting:
			delete(c.cluster.addons, name)
		case a.isBusy() && c.faults.AddonsArePending():
		default:
			if state.Issue == nil && c.faults.AddonsAreDegraded() {
				state = kube.AddonState{Issue: kube.TooFewReplicas("")}
			}
			a.settle(state)
		}
	}
}

func (a *addon) settle(state kube.AddonState) {
	a.Status, a.Health = statusActive, healthy()
	if state.Succeeded {
		a.endUpdate()
	}
	if state.Issue != nil {
		a.Status, a.Health.Issues = statusDegraded, []healthIssue{healthIssue(*state.Issue)}
	}
	switch {
	case state.Failed && a.update == nil:
		a.Status = statusCreateFailed
	case state.Failed:
		a.Status = statusUpdateFailed
		a.endUpdate()
	case a.Status == statusActive: // While it is degraded, its update may yet succeed.
		a.endUpdate()
	}
}

// endUpdate gives the add-on's update, if one is in progress, the outcome that the add-on's health shows.
func (a *addon) endUpdate() {
	if a.update == nil || a.update.Status != updateInProgress {
		return
	}
	a.update.Status = updateSuccessful
	for _, issue := range a.Health.Issues {
		a.update.Status = updateFailed
		a.update.Errors = append(a.update.Errors, updateError(issue))
	}
}
