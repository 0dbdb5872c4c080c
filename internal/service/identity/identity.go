// Package identity says who a caller is and what roles they have: tokens, sessions, pipelines, portals, and the links between them.
package identity

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/auth/pipeline"
	"github.com/fitout-eks/fitout/internal/service/state"
)

// Service authenticates callers, and manages their tokens.
type Service struct {
	db        *state.DB
	pipelines pipeline.Verifier
	limits    rateLimits
	refusals  refusalSampler
}

// New takes the trusted pipelines and the identity provider from the config.
func New(db *state.DB) *Service {
	return &Service{db: db, pipelines: pipeline.Verifier{Trusts: db.Config.Pipelines}}
}

// Revision changes whenever someone may have lost a session or a role.
func (s *Service) Revision(ctx context.Context) (string, error) {
	revision, err := s.db.Queries.GetAccessRevision(ctx)
	if err != nil {
		return "", fmt.Errorf("reading the revision of tokens and roles: %w", err)
	}
	return revision, nil
}

// RequireRole is for a page that shows nothing of one team's, and is for admins, or for auditors too.
func (s *Service) RequireRole(ctx context.Context, caller auth.Caller, page string, needs auth.Role) error {
	return s.db.RequireRole(ctx, caller, "open", state.Object{Name: page}, needs)
}
