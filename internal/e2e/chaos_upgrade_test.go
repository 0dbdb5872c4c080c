package e2e

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fitout-eks/fitout/api"
)

// upgradeToAndFro upgrades a cluster that is on 1.33, and rolls it back, for as long as there are turns.
func (c *chaos) upgradeToAndFro(w *world) error {
	for more := true; more; {
		for _, hop := range []string{`"to": "1.34", "soak": "1s"`, `"to": "1.33", "rollback": true`} {
			if err := c.followUpgrade(w, fmt.Sprintf(`{"cluster": %q, "adopt": true, %s}`, w.cluster.ID, hop)); err != nil {
				return err
			}
		}
		select {
		case _, more = <-c.turns:
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
	return nil
}

// followUpgrade takes one to its success, with a single approval.
func (c *chaos) followUpgrade(w *world, body string) error {
	var upgrade api.Upgrade
	err := c.client.call(c.ctx, w.requester, "POST", "/v1/upgrades", "", body, &upgrade)
	if errors.Is(err, errConflict) { // An earlier try was heard.
		var page api.UpgradePage
		if err = c.client.call(c.ctx, w.requester, "GET", "/v1/upgrades?cluster="+w.cluster.ID, "", "", &page); err == nil {
			upgrade = page.Items[0]
		}
	}
	var approvedAt time.Time
	for began, path := time.Now(), "/v1/upgrades/"+upgrade.ID; err == nil && upgrade.State != "succeeded"; {
		switch stage := currentStage(upgrade).Name; {
		case upgrade.State == "awaiting_approval" && approvedAt.IsZero():
			approvedAt = time.Now()
			err = c.client.act(c.ctx, w.approver, path+"/approve", asJSON(api.NewUpgradeApproval{Digest: upgrade.Digest}))
		case !slices.Contains([]api.UpgradeState{"planning", "awaiting_approval", "running"}, upgrade.State):
			err = errors.New("it needs a person")
		default:
			err = errors.Join(pollAgain(c.ctx, began), c.client.call(c.ctx, w.requester, "GET", path, "", "", &upgrade))
			if currentStage(upgrade).Name != stage {
				began = time.Now()
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%w; the upgrade was last seen as %s", err, asJSON(upgrade))
	}
	return c.bookUpgrade(w, upgrade, approvedAt)
}

// bookUpgrade enters each of an upgrade's requests as approved for what its preview changes.
func (c *chaos) bookUpgrade(w *world, upgrade api.Upgrade, approvedAt time.Time) error {
	for _, stage := range upgrade.Stages {
		for _, request := range stage.Requests {
			var preview api.Request
			if err := c.client.call(c.ctx, w.approver, "GET", "/v1/requests/"+text(request.PreviewID), "", "", &preview); err != nil {
				return err
			}
			preview.ID = request.ID
			c.client.note(request.ID, func(entry *acceptedRequest) { entry.ApprovedAt, entry.End = approvedAt, "succeeded" })
			c.client.noteApproval(preview)
		}
	}
	return nil
}
