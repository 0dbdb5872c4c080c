package store

import (
	"time"

	"github.com/fitout-eks/fitout/internal/cloud/support"
)

// SupportAt is nil for a cluster whose dates have not been read, and for one that has gone.
func (c Cluster) SupportAt(now time.Time) *support.Standing {
	if c.GoneAt != nil {
		return nil
	}
	return c.Support.Standing(c.KubernetesVersion, now)
}
