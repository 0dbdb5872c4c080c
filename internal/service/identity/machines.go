package identity

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/auth/pipeline"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/service/problem"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

const maxPersonLength = 256

func (s *Service) authenticatePipeline(ctx context.Context, secret, route string) (auth.Caller, error) {
	run, err := s.pipelines.Verify(ctx, secret)
	if errors.Is(err, pipeline.ErrIssuerDown) {
		s.db.Log.WarnContext(ctx, "a pipeline's token could not be checked", "error", err)
		return auth.Caller{}, problem.New(problem.Unavailable, "Fitout cannot reach the issuer of the token to check it. Try again shortly.")
	} else if err != nil {
		return auth.Caller{}, s.refuseUnauthenticated(ctx, route, "a pipeline's token: "+err.Error(), problem.New(problem.Unauthenticated, "The token is refused, since %v.", err))
	}
	// No token's name can hold a colon.
	principal, err := s.principalNamed(ctx, "pipeline:"+run.Trust.Name)
	if err != nil {
		return auth.Caller{}, err
	}
	return s.withPerson(ctx, auth.Caller{ID: principal.ID, Name: principal.Name, Memberships: auth.Memberships{run.Trust.Membership}, Source: &run.Source}, run.Person)
}

// actFor gives a portal a requester's rights, for the person whom it names.
func (s *Service) actFor(ctx context.Context, caller auth.Caller, person, route string) (auth.Caller, error) {
	portal, is := s.db.Config.Portal(caller.Name)
	switch {
	case !is || caller.Source == nil:
		return caller, s.db.Deny(ctx, caller, "call", state.Object{Name: route}, "it named a person, and is no portal",
			problem.New(problem.Forbidden, "Only a portal that the operator's config lists may send Fitout-On-Behalf-Of."))
	case len(person) > maxPersonLength || !input.IsText(person):
		return caller, problem.New(problem.Malformed, "Fitout-On-Behalf-Of must be text of up to %d characters.", maxPersonLength)
	}
	caller.Memberships, caller.Source.TriggeredBy, caller.Source.Subject = portal.Rights(auth.Requester), person, person
	return s.withPerson(ctx, caller, person)
}

// withPerson finds who is behind a machine's call: by a link, or else by a name that its source vouches for.
func (s *Service) withPerson(ctx context.Context, caller auth.Caller, name string) (auth.Caller, error) {
	link, err := s.db.Queries.FindLink(ctx, caller.Source.Issuer, caller.Source.Subject)
	switch {
	case err == nil:
		caller.PersonID, caller.PersonName = link.PrincipalID, link.PrincipalName
		return caller, nil
	case !errors.Is(err, pgx.ErrNoRows):
		return caller, fmt.Errorf("looking for the person behind the call: %w", err)
	case len(input.Schema("PrincipalName").Validate(name)) > 0:
		caller.Source.PersonUnknown = true
		return caller, nil
	}
	person, err := s.principalNamed(ctx, name)
	if err != nil {
		return caller, err
	}
	caller.PersonID, caller.PersonName = person.ID, person.Name
	// A name that nobody goes by here may be another spelling of an approver's, unless it is one that they would sign in with.
	if provider := s.db.Config.SignIn.OIDC; provider != nil && provider.NameClaim == "email" && strings.Contains(name, "@") {
		return caller, nil
	}
	known, err := s.db.Queries.HasCredentials(ctx, person.ID)
	if err != nil {
		return caller, fmt.Errorf("looking for the person's credentials: %w", err)
	}
	caller.Source.PersonUnknown = !known
	return caller, nil
}

// principalNamed writes only for a new name, since it is part of every call.
func (s *Service) principalNamed(ctx context.Context, name string) (store.Principal, error) {
	principal, err := s.db.Queries.FindPrincipal(ctx, name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = s.db.Update(ctx, auth.System, func(tx *state.Tx) (err error) {
			principal, err = tx.EnsurePrincipal(ctx, state.NewID("prn"), name)
			return err
		})
	}
	if err != nil {
		return principal, fmt.Errorf("finding the principal: %w", err)
	}
	return principal, nil
}
