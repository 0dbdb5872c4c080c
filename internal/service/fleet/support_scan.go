package fleet

import (
	"context"
	"fmt"
	"time"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/support"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// supportScan reads a cluster's version, its upgrade policy and EKS's dates, where no registration or assessment has lately.
const supportScan targets.Scan = "support"

const (
	// A daily assessment comes first, and saves the scan its calls.
	supportMaxAge = 25 * time.Hour
	supportRetry  = time.Hour
	// A registration does not wait longer for the dates, since it can do without them.
	versionsTimeout = 10 * time.Second
)

// readVersions gives none where they cannot be read. The cluster's support is then unknown, and its assessment says why.
func readVersions(ctx context.Context, clients cloud.Clients) eks.KubernetesVersions {
	ctx, cancel := context.WithTimeout(ctx, versionsTimeout)
	defer cancel()
	versions, _ := eks.ReadKubernetesVersions(ctx, cloud.Target{Clients: clients})
	return versions
}

// saveSupport keeps the earlier terms where there are no new ones.
func saveSupport(ctx context.Context, tx *state.Tx, clusterID string, terms *support.Terms) error {
	if terms == nil {
		return nil
	}
	if err := tx.SetClusterSupport(ctx, terms, clusterID, terms.ReadAt); err != nil {
		return fmt.Errorf("storing the cluster's support dates: %w", err)
	}
	return nil
}

func (s *Service) queueSupportScans(ctx context.Context) error {
	return s.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		due, err := tx.TakeDueSupportReads(ctx, supportRetry, supportMaxAge)
		if err != nil {
			return fmt.Errorf("taking the clusters whose support dates are due: %w", err)
		}
		return targets.QueueScans(ctx, tx, targets.ScanJob{Scan: supportScan}, due)
	})
}

// scanSupport takes an account that cannot be read for no error: the scan is due again after supportRetry.
func (s *Service) scanSupport(ctx context.Context, cluster store.Cluster, session targets.Session) error {
	in, err := s.targets.Connect(cluster, session)
	if err != nil {
		return err
	}
	reading, cancel := withReadTimeout(ctx)
	defer cancel()
	readAt := time.Now()
	live, sighting, _ := targets.Registration(cluster).Find(reading, in.AWS.Clients)
	if err := s.targets.RecordSighting(ctx, cluster, sighting); err != nil || live == nil {
		return err
	}
	terms := planner.SupportTerms(live, readVersions(reading, in.AWS.Clients), readAt)
	return s.db.Update(ctx, auth.System, func(tx *state.Tx) error { return saveSupport(ctx, tx, cluster.ID, terms) })
}
