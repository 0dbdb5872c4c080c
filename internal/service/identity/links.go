package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
	"github.com/fitout-eks/fitout/internal/store/audit"
)

var linkedIdentities = state.Object{Name: "linked identities"}

// NewLink has passed the schema NewIdentity.
type NewLink struct{ Principal, Issuer, Subject string }

// Link says whose an account in CI or in a portal is.
func (s *Service) Link(ctx context.Context, caller auth.Caller, params NewLink) (link store.Link, err error) {
	if err := s.db.RequireRole(ctx, caller, "add to", linkedIdentities, auth.Admin); err != nil {
		return link, err
	}
	// A misspelt issuer would only never match, and leave its person free to approve. The operator's own commands have no config.
	if issuers := s.issuers(); caller.TokenID != "" && !slices.Contains(issuers, params.Issuer) {
		return link, input.Errors{{Pointer: "/issuer", Detail: "is that of no pipeline or portal in the server's config, which has: " + strings.Join(issuers, ", ")}}
	}
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		person, err := tx.EnsurePrincipal(ctx, state.NewID("prn"), params.Principal)
		if err != nil {
			return fmt.Errorf("storing the principal: %w", err)
		}
		link, err = tx.CreateLink(ctx, store.CreateLinkParams{ID: state.NewID("idn"), Issuer: params.Issuer, Subject: params.Subject, PrincipalID: person.ID, PrincipalName: person.Name})
		if err == nil {
			return tx.Audit(ctx, "identity.linked", audit.Subject{}, linkDetails(link))
		} else if errors.Is(err, pgx.ErrNoRows) {
			link, err = tx.FindLink(ctx, params.Issuer, params.Subject)
		}
		if err != nil {
			return fmt.Errorf("storing the link: %w", err)
		} else if link.PrincipalID != person.ID {
			return problem.New(problem.Conflict, "That account is linked to %s. Unlink %s first.", link.PrincipalName, link.ID)
		}
		return nil
	})
	return link, err
}

func (s *Service) issuers() (issuers []string) {
	for _, trust := range s.db.Config.Pipelines {
		issuers = append(issuers, trust.Issuer)
	}
	for _, portal := range s.db.Config.Portals {
		issuers = append(issuers, portal.Issuer())
	}
	return sets.List(sets.New(issuers...))
}

// Unlink leaves the requests that the account has made with their person.
func (s *Service) Unlink(ctx context.Context, caller auth.Caller, id string) (link store.Link, err error) {
	if err := s.db.RequireRole(ctx, caller, "remove from", linkedIdentities, auth.Admin); err != nil {
		return link, err
	}
	err = s.db.Update(ctx, caller, func(tx *state.Tx) error {
		if link, err = tx.DeleteLink(ctx, id); err != nil {
			return state.LookupError("identity "+id, err)
		}
		return tx.Audit(ctx, "identity.unlinked", audit.Subject{}, linkDetails(link))
	})
	return link, err
}

// ListLinks gives the newest first.
func (s *Service) ListLinks(ctx context.Context, caller auth.Caller, paging state.Paging) (state.Page[store.Link], error) {
	if err := s.db.RequireRole(ctx, caller, "list", linkedIdentities, auth.Auditor); err != nil {
		return state.Page[store.Link]{}, err
	}
	return state.ListPage(paging, "links", func(link store.Link) int64 { return link.Seq },
		func(after int64, limit int32) ([]store.Link, error) { return s.db.Queries.ListLinks(ctx, after, limit) })
}

func linkDetails(link store.Link) audit.Details {
	return audit.Details{"identity": link.ID, "principal": link.PrincipalName, "issuer": link.Issuer, "subject": link.Subject}
}
