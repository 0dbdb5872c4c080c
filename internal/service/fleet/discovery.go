package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/panics"
	"github.com/fitout-eks/fitout/internal/resource"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
	"github.com/fitout-eks/fitout/internal/store"
)

// Enough that accounts which hang leave room for the others.
const concurrentRegions = 64

// NewDiscovery has passed the schema of that name.
type NewDiscovery struct {
	Accounts                []Access
	Regions                 []string
	Team, Environment       string
	TeamTag, EnvironmentTag string
	LabelTags               []string
	DryRun                  bool
}

// Discovery is what was found, by account and region in the order given.
type Discovery struct {
	Clusters []Discovered
	Failures []DiscoveryFailure
}

// Discovered is one cluster. It has no ID unless it is registered.
type Discovered struct {
	targets.Cluster
	Outcome api.DiscoveryOutcome
	Detail  string
}

// DiscoveryFailure is an account's region that could not be read.
type DiscoveryFailure struct{ RoleARN, Region, Message string }

// accountRegion is one region of one account.
type accountRegion struct {
	access   Access
	region   string
	account  string
	live     []*ekstypes.Cluster
	versions eks.KubernetesVersions
	failure  string
}

// Discover registers the clusters that it finds, and notes those that have gone. It writes nothing to AWS.
func (s *Service) Discover(ctx context.Context, caller auth.Caller, params NewDiscovery) (found Discovery, err error) {
	if err := s.db.RequireRole(ctx, caller, "discover", state.Object{Name: "clusters"}, auth.Admin); err != nil {
		return found, err
	}
	var errs input.Errors
	var places []*accountRegion
	for i, access := range params.Accounts {
		errs.Merge(input.Pointer("accounts", strconv.Itoa(i)), access.validate())
		for _, region := range params.Regions {
			places = append(places, &accountRegion{access: access, region: region})
		}
	}
	if err := errs.OrNil(); err != nil {
		return found, err
	}
	if err := s.validateNames(ctx, params.Team, params.Environment); err != nil {
		return found, err
	}
	// Read first, so that a cluster which is made and registered meanwhile is not taken to have gone.
	registered, err := s.db.Queries.ListLiveClusters(ctx)
	if err != nil {
		return found, fmt.Errorf("listing the clusters: %w", err)
	}
	s.search(ctx, places)

	seen := map[string]bool{}
	for _, place := range places {
		if key := place.account + " " + place.region; place.failure != "" {
			found.Failures = append(found.Failures, DiscoveryFailure{RoleARN: place.access.RoleARN, Region: place.region, Message: place.failure})
		} else if !seen[key] {
			seen[key] = true
			clusters, err := s.reconcile(ctx, caller, params, place, registered)
			if err != nil {
				return found, err
			}
			found.Clusters = append(found.Clusters, clusters...)
		}
	}
	return found, nil
}

func (s *Service) search(ctx context.Context, places []*accountRegion) {
	// Half of the caller's time is left for registering.
	ctx, cancel := withHalfTheTime(ctx)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(concurrentRegions)
	for _, place := range places {
		group.Go(func() error {
			if err := s.list(ctx, place); err != nil && ctx.Err() != nil {
				place.failure = "It took too long. Check the way to the region, or give fewer accounts at once."
			} else if err != nil {
				place.failure = resource.Explain(err).Describe()
			}
			return nil
		})
	}
	_ = group.Wait() // Each place keeps its own failure.
}

func (s *Service) list(ctx context.Context, place *accountRegion) (err error) {
	defer panics.Recover(&err)
	// Each role is proved, as in a single registration.
	var clients cloud.Clients
	for _, role := range place.access.roles() {
		clients = s.targets.Clients(cloud.Route{Region: place.region, RoleARN: role, ExternalID: place.access.ExternalID, Background: true}, "discovery")
		account, err := clients.CallerAccount(ctx)
		if err != nil {
			return err
		}
		place.account = account
	}
	names, err := cloud.All(ctx, ekssdk.NewListClustersPaginator(clients.EKS, &ekssdk.ListClustersInput{}),
		func(page *ekssdk.ListClustersOutput) []string { return page.Clusters })
	if err != nil {
		return fmt.Errorf("listing the clusters: %w", err)
	}
	slices.Sort(names)
	live := make([]*ekstypes.Cluster, len(names))
	err = cloud.Each(names, func(i int, name string) error {
		answer, err := clients.EKS.DescribeCluster(ctx, &ekssdk.DescribeClusterInput{Name: &name})
		if err == nil {
			live[i] = answer.Cluster
		} else if !cloud.IsAbsent(err) {
			return fmt.Errorf("describing the cluster %s: %w", name, err)
		}
		return nil
	})
	place.live = slices.DeleteFunc(live, func(cluster *ekstypes.Cluster) bool { return cluster == nil })
	if err == nil && len(place.live) > 0 {
		place.versions = readVersions(ctx, clients)
	}
	return err
}

func (s *Service) reconcile(ctx context.Context, caller auth.Caller, params NewDiscovery, place *accountRegion, registered []store.Cluster) (found []Discovered, err error) {
	for _, live := range place.live {
		one, err := s.registerDiscovered(ctx, caller, params, place, live, registered)
		if err != nil {
			return nil, err
		}
		found = append(found, one)
	}
	for _, known := range registered {
		isThere := slices.ContainsFunc(place.live, func(live *ekstypes.Cluster) bool { return targets.Registration(known).Matches(live) })
		if isThere || known.AccountID != place.account || known.Region != place.region {
			continue
		}
		found = append(found, Discovered{Cluster: targets.View(known), Outcome: api.DiscoveryOutcomeGone, Detail: "Its assessment lists what it has left behind."})
		if params.DryRun {
			continue
		}
		if err := s.recordGone(ctx, known, planner.Deleted); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// recordGone has the cluster assessed too, which lists its leftovers.
func (s *Service) recordGone(ctx context.Context, cluster store.Cluster, how planner.Presence) error {
	if err := s.targets.RecordSighting(ctx, cluster, planner.Sighting{Presence: how}); err != nil {
		return err
	}
	return s.assessSoon(ctx, cluster)
}

func (s *Service) assessSoon(ctx context.Context, cluster store.Cluster) error {
	return s.db.Update(ctx, auth.System, func(tx *state.Tx) error {
		return targets.QueueAssessment(ctx, tx, cluster.ID)
	})
}

func (s *Service) seenAgain(ctx context.Context, params NewDiscovery, known store.Cluster, live *ekstypes.Cluster) (_ Discovered, err error) {
	if !params.DryRun {
		err = s.targets.RecordSighting(ctx, known, planner.SightingOf(live))
	}
	return Discovered{Cluster: targets.View(known), Outcome: api.DiscoveryOutcomeKnown}, err
}

func (s *Service) registerDiscovered(ctx context.Context, caller auth.Caller, params NewDiscovery, place *accountRegion, live *ekstypes.Cluster, registered []store.Cluster) (Discovered, error) {
	if i := slices.IndexFunc(registered, func(known store.Cluster) bool { return targets.Registration(known).Matches(live) }); i >= 0 {
		return s.seenAgain(ctx, params, registered[i], live)
	}
	wanted, whyNot := params.registrationOf(place, live)
	found := Discovered{
		Cluster: targets.Cluster{Name: wanted.Name, AccountID: place.account, Region: place.region, Team: wanted.Team, Environment: wanted.Environment},
		Outcome: api.DiscoveryOutcomeNew, Detail: whyNot,
	}
	if whyNot != "" {
		found.Outcome = api.DiscoveryOutcomeSkipped
		return found, nil
	}
	err := s.validateNames(ctx, wanted.Team, wanted.Environment)
	if errs, misspelt := errors.AsType[input.Errors](err); misspelt {
		found.Outcome, found.Detail = api.DiscoveryOutcomeSkipped, "Its tag "+errs[0].Detail+". Fix the tag, or register the cluster by itself."
		return found, nil
	} else if err != nil {
		return found, err
	}
	if earlier, err := s.db.Queries.FindClusters(ctx, aws.ToString(live.Arn)); err != nil {
		return found, fmt.Errorf("looking for an earlier cluster of the name: %w", err)
	} else if len(earlier) > 0 && targets.Registration(earlier[0]).Matches(live) {
		return s.seenAgain(ctx, params, earlier[0], live)
	} else if len(earlier) > 0 {
		found.Outcome, found.Detail = api.DiscoveryOutcomeRecreated, "The earlier cluster of this name is "+earlier[0].ID+"."
	}
	warnings, err := s.ClusterWarnings(ctx, found.Cluster)
	if err != nil {
		return found, err
	}
	found.Detail = strings.TrimSpace(found.Detail + " " + strings.Join(warnings, " "))
	cluster, err := s.clusterOf(wanted)
	if err != nil || params.DryRun {
		return found, err
	}
	cluster, err = s.register(ctx, caller, cluster, live, place.versions)
	if problem.Is(err) { // Another call has just registered it.
		found.Outcome = api.DiscoveryOutcomeKnown
		return found, nil
	} else if err != nil {
		return found, err
	}
	found.Cluster = targets.View(cluster)
	return found, s.assessSoon(ctx, cluster)
}

// registrationOf refuses a tag that is no name, since the default in its place could put a cluster under the wrong team or rules.
func (d NewDiscovery) registrationOf(place *accountRegion, live *ekstypes.Cluster) (wanted NewCluster, whyNot string) {
	wanted = NewCluster{
		Name: aws.ToString(live.Name), Region: place.region, Access: place.access, Labels: map[string]string{},
		Team: cmp.Or(live.Tags[d.TeamTag], d.Team), Environment: cmp.Or(live.Tags[d.EnvironmentTag], d.Environment),
	}
	for _, key := range d.LabelTags {
		if value, has := live.Tags[key]; has {
			wanted.Labels[key] = value
		}
	}
	for _, tag := range []string{d.TeamTag, d.EnvironmentTag} {
		if errs := input.Schema("Slug").Validate(live.Tags[tag]); live.Tags[tag] != "" && len(errs) > 0 {
			return wanted, fmt.Sprintf("Its tag %s %s. Fix the tag, or register the cluster by itself.", tag, errs[0].Detail)
		}
	}
	if live.Status == ekstypes.ClusterStatusDeleting || live.Status == ekstypes.ClusterStatusFailed {
		return wanted, fmt.Sprintf("It is %s.", live.Status)
	}
	return wanted, ""
}

func withHalfTheTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, has := ctx.Deadline(); has {
		return context.WithTimeout(ctx, time.Until(deadline)/2)
	}
	return context.WithTimeout(ctx, readTimeout)
}

// validateNames is for a team and an environment that are not being stored just now.
func (s *Service) validateNames(ctx context.Context, team, environment string) error {
	names, err := s.db.ReadNames(ctx)
	if err != nil {
		return err
	}
	names.Cluster(store.Cluster{}, store.Cluster{Team: team, Environment: environment})
	return names.Err()
}
