package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/all"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/store"
)

// site is an enablement as the database has it, with the way to its cluster. Its methods read the account
// and never the database, so none of their errors is the database's.
type site struct {
	cluster   store.Cluster
	kind      kind.Kind
	brief     kind.Input
	inventory plan.Inventory
	// presence is as of the last graph.
	presence presence
}

func (s *Service) loadSite(ctx context.Context, enablementID string, as visit) (*site, error) {
	enablement, err := s.queries.GetEnablement(ctx, enablementID)
	if err != nil {
		return nil, fmt.Errorf("reading the enablement: %w", err)
	}
	cluster, err := s.queries.GetCluster(ctx, enablement.ClusterID)
	if err != nil {
		return nil, fmt.Errorf("reading the cluster: %w", err)
	}
	target, kubernetes, err := s.connect(cluster, as)
	if err != nil {
		return nil, err
	}
	chosen := all.Named(enablement.Kind)
	if chosen == nil {
		return nil, fmt.Errorf("the kind %s is from a newer Fitout", enablement.Kind)
	}
	owner := plan.Owner{Installation: s.installation, Cluster: cluster.ID, Enablement: enablement.Kind + "/" + enablement.Name}
	lastPins, err := s.lastPins(ctx, enablementID)
	if err != nil {
		return nil, err
	}
	loaded := &site{
		cluster: cluster,
		kind:    chosen,
		brief: kind.Input{
			AWS: target, Kube: kubernetes, Charts: s.charts, IAM: s.config.IAM,
			Name: enablement.Name, Owner: owner, LastSpec: enablement.Spec, LastPins: lastPins, Run: plan.NoRun{},
			Unfinished: enablement.Unfinished != nil,
		},
		inventory: plan.Inventory{
			Owner:        owner,
			Locate:       func(key plan.Key) (plan.Removable, error) { return resource.Locate(target, kubernetes, key) },
			LocateTagged: func(key plan.Key) plan.Tagged { return resource.LocateTagged(target, kubernetes, key) },
		},
	}
	return loaded, s.loadRecords(ctx, loaded, enablementID)
}

func (s *Service) loadSiteOf(ctx context.Context, request store.Request) (*site, error) {
	loaded, err := s.loadSite(ctx, request.EnablementID, visit{objectID: request.ID, writes: isRunning(request.State), background: request.RolloutID != ""})
	if err != nil {
		return nil, err
	}
	if request.Action == kind.ActionRemove {
		loaded.brief.RemovalSpec = request.Spec
	}
	loaded.inventory.Release = request.Action == kind.ActionRelease
	loaded.inventory.Adopt, loaded.brief.Adopt = request.Adopt, request.Adopt
	isGuest := request.RequesterTeam != loaded.cluster.Team
	loaded.inventory.Guest, loaded.brief.Guest = isGuest, isGuest
	return loaded, s.loadHolders(ctx, loaded, request)
}

// loadHolders is for requests alone, since a check for drift takes nothing over.
func (s *Service) loadHolders(ctx context.Context, into *site, request store.Request) error {
	rows, err := s.queries.ListResourcesHeldByOthers(ctx, store.ListResourcesHeldByOthersParams{
		EnablementID: request.EnablementID, ClusterID: into.cluster.ID, AccountID: into.cluster.AccountID, Region: into.cluster.Region,
	})
	if err != nil {
		return fmt.Errorf("reading what other enablements own: %w", err)
	}
	holders := map[plan.Key]string{}
	for _, row := range rows {
		holders[row.Key] = "another team's enablement"
		if row.Team == request.Team && (!into.brief.Guest || row.Holder == request.RequesterTeam) {
			holders[row.Key] = row.Kind + "/" + row.Name + " on " + row.ClusterName
		}
	}
	into.inventory.HeldByOthers, into.brief.HeldByOthers = holders, holders
	return nil
}

func (s *Service) lastPins(ctx context.Context, enablementID string) (pins plan.Pins, err error) {
	text, err := s.queries.GetLastPins(ctx, enablementID)
	if err == nil {
		err = json.Unmarshal(text, &pins)
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, fmt.Errorf("reading the versions that the enablement has: %w", err)
	}
	return pins, nil
}

func (s *Service) loadRecords(ctx context.Context, into *site, enablementID string) error {
	rows, err := s.queries.ListResources(ctx, enablementID)
	if err != nil {
		return fmt.Errorf("reading the enablement's resources: %w", err)
	}
	records := make([]plan.Record, len(rows))
	for i, row := range rows {
		records[i] = plan.Record{
			Key: row.Key, Purpose: row.Purpose, Ownership: row.Ownership, Sharing: row.Sharing, Needs: row.Needs, Lock: row.LockName, Written: row.Written,
		}
	}
	into.inventory.Records, into.brief.Records = records, records
	if into.inventory.UsedByOthers, err = s.queries.ListResourcesOfOthers(ctx, into.cluster.ID, into.cluster.AccountID, enablementID); err != nil {
		return fmt.Errorf("reading the cluster's other resources: %w", err)
	}
	into.brief.UsedByOthers = into.inventory.UsedByOthers
	return nil
}

// graph asks the kind what a spec wants on the cluster as it is now. A nil spec wants nothing.
func (s *site) graph(ctx context.Context, spec json.RawMessage) (_ plan.Graph, err error) {
	defer panics.Recover(&err)
	brief := s.brief
	brief.Spec = spec
	if brief.Cluster, s.presence, err = findCluster(ctx, brief.AWS.Clients, s.cluster); err != nil {
		return plan.Graph{}, err
	}
	if s.presence != present && spec == nil {
		s.inventory.WentWithCluster = resource.IsPartOfCluster
	} else if blocker, unusable := whyUnusable(s.cluster.Name, brief.Cluster, s.presence); unusable {
		return plan.NewGraph(plan.DesiredState{Findings: []plan.Finding{blocker}, Incomplete: true}, s.inventory)
	}
	if s.inventory.Release {
		var desired plan.DesiredState // It deletes nothing, so the kind has nothing to guard.
		if checker, checks := s.kind.(kind.ReleaseChecker); checks && s.presence == present {
			if desired.Findings, err = checker.CheckRelease(ctx, brief); err != nil {
				return plan.Graph{}, fmt.Errorf("checking the release: %w", err)
			}
		}
		return plan.NewGraph(desired, s.inventory)
	}

	desired, err := s.kind.Build(ctx, brief)
	if err != nil {
		return plan.Graph{}, fmt.Errorf("reading facts about the cluster: %w", err)
	}
	return plan.NewGraph(desired, s.inventory)
}

func (s *site) plan(ctx context.Context, spec json.RawMessage) (plan.Plan, plan.LiveState, error) {
	ctx = cloud.WithReadCache(ctx)
	graph, err := s.graph(ctx, spec)
	if err != nil {
		return plan.Plan{}, plan.LiveState{}, err
	}
	var (
		survey              plan.LiveState
		result              plan.Plan
		aside, beyondQuotas []plan.Finding
	)
	err = cloud.Together(
		func() (err error) {
			if graph.PlanChecks != nil {
				aside, err = graph.PlanChecks(ctx)
			}
			return err
		},
		func() (err error) {
			if survey, err = graph.Observe(ctx); err != nil {
				return err
			}
			return cloud.Together(
				func() (err error) { result, err = survey.Plan(ctx); return err },
				func() (err error) {
					beyondQuotas, err = planner.CheckQuotas(ctx, s.brief, survey.Decisions)
					return err
				})
		})
	return result.With(slices.Concat(aside, beyondQuotas)...), survey, err
}
