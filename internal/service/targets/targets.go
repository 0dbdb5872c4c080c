// Package targets finds the registered cluster that a call is for, says who is granted what on it, and connects to it.
package targets

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Service is for the other services. The API and the pages call the package fleet instead.
type Service struct {
	db        *state.DB
	aws       *cloud.Connector
	charts    *helm.Sources
	eventData func(Cluster) api.EventData
	// ownRole is the ARN of the server's own principal, once a plan has needed it.
	ownRole atomic.Pointer[string]
}

// New takes the conversion of a cluster for webhooks.
func New(db *state.DB, aws *cloud.Connector, eventData func(Cluster) api.EventData) (*Service, error) {
	charts, err := helm.NewSources(db.Config.Charts)
	if err != nil {
		return nil, fmt.Errorf("setting up the chart sources: %w", err)
	}
	return &Service{db: db, aws: aws, charts: charts, eventData: eventData}, nil
}

// Session says what calls to an account are for.
type Session struct {
	// Name goes into that of the role session, so that CloudTrail leads back to it.
	Name string
	// Writes is set for a run. Everything else takes the read role, if there is one.
	Writes bool
	// Background calls give way to those that a person waits for.
	Background bool
}

// Connect gives the ways to a cluster, and the owner of what Fitout has on it. It dials neither AWS nor Kubernetes before their first use.
func (s *Service) Connect(cluster store.Cluster, session Session) (kind.Input, error) {
	externalID, proxyURL, err := cluster.OpenAccess(s.db.Config.Keys)
	if err != nil {
		return kind.Input{}, err
	}
	route := cloud.Route{Region: cluster.Region, RoleARN: cluster.RoleARN, ExternalID: externalID, Background: session.Background}
	if !session.Writes {
		route.RoleARN = cmp.Or(cluster.ReadRoleARN, cluster.RoleARN)
	}
	place, err := cloud.PlaceOf(cluster.ARN)
	target := cloud.Target{Clients: s.Clients(route, session.Name), Place: place, Cluster: cluster.Name}
	owner := plan.Owner{Installation: s.db.Installation, Cluster: cluster.ID}
	return kind.Input{AWS: target, WriteRoleARN: cluster.RoleARN, Kube: kube.Connect(target, proxyURL), Owner: owner}, err
}

// Clients is for an account that has no registered cluster yet.
func (s *Service) Clients(route cloud.Route, sessionName string) cloud.Clients {
	return s.aws.Connect(route, "fitout-"+sessionName)
}

// ReadOwnRole asks STS who the server is, unless it has before.
func (s *Service) ReadOwnRole(ctx context.Context, region string) error {
	if s.OwnRole() != "" {
		return nil
	}
	arn, err := s.aws.Connect(cloud.Route{Region: region}, "").Principal(ctx)
	if err == nil {
		s.ownRole.Store(&arn)
	}
	return err
}

// OwnRole is empty until ReadOwnRole has succeeded.
func (s *Service) OwnRole() string { return lo.FromPtr(s.ownRole.Load()) }

// Registration is what tells a stored cluster from a later one of its name.
func Registration(cluster store.Cluster) planner.Registration {
	return planner.Registration{Name: cluster.Name, ARN: cluster.ARN, CreatedAt: cluster.EKSCreatedAt}
}
