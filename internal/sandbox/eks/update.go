package eks

import (
	"context"
	"maps"

	"github.com/google/uuid"
)

const (
	updateInProgress = "InProgress"
	updateSuccessful = "Successful"
	updateFailed     = "Failed"
)

// The types of update that change a Kubernetes version.
const (
	versionUpdate   = "VersionUpdate"
	versionRollback = "VersionRollback"
)

// update records a change that EKS makes in the background.
type update struct {
	ID        string        `json:"id"`
	Type      string        `json:"type"`
	Status    string        `json:"status"`
	Params    []updateParam `json:"params"`
	Errors    []updateError `json:"errors,omitempty"`
	CreatedAt timestamp     `json:"createdAt"`

	addonName, nodeGroupName string // Both are empty for an update of the cluster itself.
}

type updateError struct {
	Code    string `json:"errorCode"`
	Message string `json:"errorMessage"`
}

type updateParam struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func (cl *cluster) startUpdate(kind, addonName string, params ...updateParam) *update {
	u := &update{ID: uuid.NewString(), Type: kind, Status: updateInProgress, Params: params, CreatedAt: now(), addonName: addonName}
	cl.updates[u.ID] = u
	return u
}

// end takes nil for a success.
func (u *update) end(failure *healthIssue) {
	u.Status = updateSuccessful
	if failure != nil {
		u.Status, u.Errors = updateFailed, []updateError{updateError(*failure)}
	}
}

// updatesAskedFor returns the updates of the add-on or node group that the call names, or else of the cluster itself.
func (c *call) updatesAskedFor() map[string]*update {
	updates := maps.Clone(c.cluster.updates)
	maps.DeleteFunc(updates, func(_ string, u *update) bool {
		return c.query("addonName") != u.addonName || c.query("nodegroupName") != u.nodeGroupName
	})
	return updates
}

func listUpdates(_ context.Context, c *call) (any, error) {
	if name := c.query("nodegroupName"); name != "" && c.cluster.nodeGroups[name] == nil {
		return nil, notFound("No node group found for name: %s.", name)
	}
	return pageOfNames(c, "updateIds", c.updatesAskedFor())
}

func describeUpdate(_ context.Context, c *call) (any, error) {
	u := c.updatesAskedFor()[c.params["id"]]
	if u == nil {
		return nil, notFound("No update found for ID: %s", c.params["id"])
	}
	return object{"update": u}, nil
}
