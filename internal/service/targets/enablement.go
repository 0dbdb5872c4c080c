package targets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/store"
)

// Enablement is a stored one, loaded for the planner.
type Enablement struct {
	*planner.Enablement
	ID      string
	Cluster store.Cluster
}

// Load reads an enablement with its records. Its input has no spec yet.
func (s *Service) Load(ctx context.Context, id string, session Session) (*Enablement, error) {
	row, err := s.db.Queries.GetEnablement(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("reading the enablement: %w", err)
	}
	cluster, err := s.db.Queries.GetCluster(ctx, row.ClusterID)
	if err != nil {
		return nil, fmt.Errorf("reading the cluster: %w", err)
	}
	itsKind := all.Named(row.Kind)
	if itsKind == nil {
		return nil, fmt.Errorf("the kind %s is from a newer Fitout", row.Kind)
	}
	in, err := s.Connect(cluster, session)
	if err != nil {
		return nil, err
	}
	in.Name, in.Owner.Enablement, in.LastSpec, in.Unfinished = row.Name, row.Kind+"/"+row.Name, row.Spec, lo.FromPtr(row.Unfinished).Left != ""
	in.Charts, in.IAM, in.Run = s.charts, s.db.Config.IAM, plan.NoRun{}
	if in.LastPins, err = s.lastPins(ctx, id); err != nil {
		return nil, err
	}
	loaded := &Enablement{Enablement: &planner.Enablement{Kind: itsKind, Cluster: Registration(cluster), Input: in}, ID: id, Cluster: cluster}
	return loaded, s.LoadRecords(ctx, loaded)
}

// LoadFor reads the enablement of a request, with what that asks for.
func (s *Service) LoadFor(ctx context.Context, request store.Request, session Session) (*Enablement, error) {
	loaded, err := s.Load(ctx, request.EnablementID, session)
	if err != nil {
		return nil, err
	}
	in := &loaded.Input
	switch request.Action {
	case kind.ActionApply:
		in.Spec = request.Spec
	case kind.ActionRemove:
		in.RemovalSpec = request.Spec
	case kind.ActionRelease:
		loaded.Release = true
	}
	in.Adopt, in.Guest = request.Adopt, request.RequesterTeam != loaded.Cluster.Team
	if staging := request.Staging; staging != nil {
		loaded.Ahead, in.Pins = staging.Ahead, staging.Pins
	}
	// Only a request needs these, since a drift check takes nothing over.
	held, err := s.db.Queries.ListResourcesHeldByOthers(ctx, store.ListResourcesHeldByOthersParams{
		EnablementID: loaded.ID, ClusterID: loaded.Cluster.ID, AccountID: loaded.Cluster.AccountID, Region: loaded.Cluster.Region,
	})
	if err != nil {
		return nil, fmt.Errorf("reading what other enablements own: %w", err)
	}
	in.HeldByOthers = map[plan.Key]string{}
	for _, row := range held {
		in.HeldByOthers[row.Key] = "another team's enablement"
		if row.Team == request.Team && (!in.Guest || row.Holder == request.RequesterTeam) {
			in.HeldByOthers[row.Key] = row.Kind + "/" + row.Name + " on " + row.ClusterName
		}
	}
	return loaded, nil
}

// LoadRecords reads again what the enablement holds, and what others do.
func (s *Service) LoadRecords(ctx context.Context, e *Enablement) (err error) {
	if e.Input.Records, err = s.Records(ctx, e.ID); err != nil {
		return err
	}
	if e.Input.UsedByOthers, err = s.db.Queries.ListResourcesOfOthers(ctx, e.Cluster.ID, e.Cluster.AccountID, e.ID); err != nil {
		return fmt.Errorf("reading the cluster's other resources: %w", err)
	}
	return nil
}

// Records lists the resources that an enablement holds.
func (s *Service) Records(ctx context.Context, enablementID string) ([]plan.Record, error) {
	rows, err := s.db.Queries.ListResources(ctx, enablementID)
	if err != nil {
		return nil, fmt.Errorf("reading the enablement's resources: %w", err)
	}
	return lo.Map(rows, func(row store.Resource, _ int) plan.Record {
		return plan.Record{Key: row.Key, Purpose: row.Purpose, Ownership: row.Ownership, Sharing: row.Sharing, Needs: row.Needs, Lock: row.LockName, Written: row.Written}
	}), nil
}

func (s *Service) lastPins(ctx context.Context, enablementID string) (pins plan.Pins, err error) {
	text, err := s.db.Queries.GetLastPins(ctx, enablementID)
	if err == nil {
		err = json.Unmarshal(text, &pins)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("reading the versions that the enablement has: %w", err)
	}
	return pins, nil
}
