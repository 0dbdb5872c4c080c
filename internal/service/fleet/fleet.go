// Package fleet manages the registered clusters and what is enabled on them: registration, discovery, assessment and drift.
package fleet

import (
	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/service/request"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/service/targets"
)

// Service writes nothing to AWS or to a cluster.
type Service struct {
	db        *state.DB
	targets   *targets.Service
	requests  *request.Service
	eventData func(targets.Cluster, Enablement) api.EventData
}

// New takes the conversion of an enablement's drift for webhooks.
func New(db *state.DB, targets *targets.Service, requests *request.Service, eventData func(targets.Cluster, Enablement) api.EventData) *Service {
	return &Service{db: db, targets: targets, requests: requests, eventData: eventData}
}
