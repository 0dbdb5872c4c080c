package targets

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/store"
)

// LoadAssessment reads what Fitout has on a cluster, for an assessment or an upgrade. It dials nothing.
func (s *Service) LoadAssessment(ctx context.Context, cluster store.Cluster, session Session) (planner.Assessment, error) {
	enablements, err := s.db.Queries.ListEnablementsOn(ctx, []string{cluster.ID})
	if err != nil {
		return planner.Assessment{}, fmt.Errorf("listing the cluster's enablements: %w", err)
	}
	specs, pins := map[string]map[string]json.RawMessage{}, map[string]map[string]plan.Pins{}
	for _, enablement := range enablements {
		if specs[enablement.Kind] == nil {
			specs[enablement.Kind], pins[enablement.Kind] = map[string]json.RawMessage{}, map[string]plan.Pins{}
		}
		specs[enablement.Kind][enablement.Name] = enablement.Spec
		if pins[enablement.Kind][enablement.Name], err = s.lastPins(ctx, enablement.ID); err != nil {
			return planner.Assessment{}, err
		}
	}
	in, err := s.Connect(cluster, session)
	in.Charts, in.IAM, in.Run = s.charts, s.db.Config.IAM, plan.NoRun{}
	return planner.Assessment{Cluster: Registration(cluster), Input: in, Specs: specs, Pins: pins}, err
}

// FindHop is planner.HopOf for the version that a cluster has now. Where that cannot be read, it refuses with problem.ClusterUnreachable.
func (s *Service) FindHop(ctx context.Context, cluster store.Cluster, session Session, to string, rollback bool) (plan.Hop, error) {
	unreachable := func(err error) error {
		return problem.New(problem.ClusterUnreachable, "Fitout could not look at the cluster %s: %s", cluster.Name, resource.Explain(err).Describe())
	}
	in, err := s.Connect(cluster, session)
	if err != nil {
		return plan.Hop{}, err
	}
	live, sighting, err := Registration(cluster).Find(ctx, in.AWS.Clients)
	if err != nil {
		return plan.Hop{}, unreachable(err)
	}
	if err := s.RecordSighting(ctx, cluster, sighting); err != nil {
		return plan.Hop{}, err
	}
	if live == nil {
		return plan.Hop{}, problem.New(problem.ClusterUnreachable, "The cluster %s that was registered no longer exists.", cluster.Name)
	}
	versions, err := eks.ReadKubernetesVersions(ctx, in.AWS)
	if err != nil {
		return plan.Hop{}, unreachable(err)
	}
	return planner.HopOf(sighting.KubernetesVersion, versions.Offered(), to, rollback)
}
