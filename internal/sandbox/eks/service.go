// Package eks is the sandbox's Amazon EKS, kept in memory. moto has no access entries, Pod Identity or add-ons.
//
// Each kind of resource has a file with its record and its operations; routes.go lists the operations.
package eks

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"sync"
	"time"

	"github.com/fitout-eks/fitout/internal/sandbox/kube"
	"github.com/fitout-eks/fitout/internal/sandbox/moto"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// Faults is how the sandbox's faults make the caller's account look.
type Faults interface {
	RoleIsHidden(name string) bool
	AddonsArePending() bool
	AddonsAreDegraded() bool
	NodeGroupIsHeld(name, status string) bool
	NodeGroupFailure(name string) (code, message string, fails bool)
	DescribedSize(name, arn string, size int) int
	DrainLimit(name string) time.Duration
	NewestReleaseIsRefused() bool

	ClusterUpdateIsHeld(cluster string, elapsed time.Duration) bool
	StatusLags(cluster string) bool
	ClusterUpdateFailure(cluster string) (code, message string, fails bool)
	ClusterIssues(cluster string) []ClusterIssue
	SkewIsStrict(cluster string) bool
	InsightsAreStrict(cluster string) bool
	GroupRollbackIsStrict(cluster string) bool
	UsesNewerFeature(cluster string) bool
	RefreshIsHeld(cluster string) bool
	RefreshFails(cluster string) bool
	ExtraInsights(cluster string) []ExtraInsight
}

// Service holds the clusters of every account and region.
type Service struct {
	moto *moto.Server
	host *kube.Host

	mu      sync.Mutex
	regions map[wire.Scope]*region
	changes map[string]int // How often AccountChanged has been called for each account.
}

// region is one region of one account. It serves one call at a time.
type region struct {
	mu       sync.Mutex
	clusters map[string]*cluster
	answered map[tokenUse]firstAnswer
}

// New returns a Service that finds roles and subnets, and keeps security groups, in m. Its clusters run on host.
func New(m *moto.Server, host *kube.Host) *Service {
	return &Service{moto: m, host: host, regions: map[wire.Scope]*region{}, changes: map[string]int{}}
}

// Serve answers a call. A refusal is a *wire.Error. The context also bounds the work that the call leaves running.
func (s *Service) Serve(ctx context.Context, req *wire.Request, faults Faults) (*wire.Response, error) {
	route, params, ok := findRoute(req)
	if !ok {
		return nil, wire.Errorf(http.StatusNotImplemented, "NotImplemented", "The sandbox's EKS does not serve %s %s.", req.Method, req.URL.Path)
	}
	r, changes := s.region(req.Scope), s.changesIn(req.Account)
	r.mu.Lock()
	defer r.mu.Unlock()

	c := &call{Request: req, params: params, regionLock: &r.mu, clusters: r.clusters, moto: s.moto, host: s.host, faults: faults, accountChanges: changes}
	return r.once(c, func() (*wire.Response, error) {
		if name, ok := params["cluster"]; ok {
			if c.cluster = r.clusters[name]; c.cluster == nil {
				return nil, notFound("No cluster found for name: %s.", name)
			}
			c.settleAddons()
		}
		result, err := route.handle(ctx, c)
		if err != nil {
			return nil, err
		}
		if c.cluster != nil && req.IsWrite() {
			if err := c.cluster.kube.Declare(ctx, c.cluster.declaration()); err != nil {
				return nil, err
			}
		}
		return wire.JSON(result)
	})
}

func (s *Service) region(scope wire.Scope) *region {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.regions[scope] == nil {
		s.regions[scope] = &region{clusters: map[string]*cluster{}, answered: map[tokenUse]firstAnswer{}}
	}
	return s.regions[scope]
}

type tokenUse struct{ path, token string }

type firstAnswer struct {
	parameters any
	response   *wire.Response
}

// once serves a call, or repeats the answer to an earlier success with the same clientRequestToken.
func (r *region) once(c *call, serve func() (*wire.Response, error)) (*wire.Response, error) {
	var in struct{ ClientRequestToken *string }
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	if in.ClientRequestToken == nil {
		return serve()
	}
	if n := len(*in.ClientRequestToken); n < 33 || n > 126 {
		return nil, invalidParameter("The client request token parameter must be between 33 and 126 characters.")
	}
	var parameters any // Decoded, because an SDK may write a map's keys in any order.
	if err := json.Unmarshal(c.Body, &parameters); err != nil {
		return nil, invalidParameter("%v", err)
	}
	use := tokenUse{c.URL.Path, *in.ClientRequestToken}
	if first, ok := r.answered[use]; ok {
		if !reflect.DeepEqual(first.parameters, parameters) {
			return nil, invalidParameter("The client request token was already used with different parameters.")
		}
		return first.response, nil
	}
	response, err := serve()
	if err == nil {
		r.answered[use] = firstAnswer{parameters, response}
	}
	return response, err
}
