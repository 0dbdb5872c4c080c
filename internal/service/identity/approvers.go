package identity

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/auth"
	"github.com/fitout-eks/fitout/internal/service/state"
	"github.com/fitout-eks/fitout/internal/store"
)

// Approvers lists the holders of valid tokens, and the people who have signed in, with their rights.
func (s *Service) Approvers(ctx context.Context) ([]auth.Caller, error) {
	tokens, err := s.db.Queries.ListApproverTokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the approvers' tokens: %w", err)
	}
	identities, err := s.identities(ctx)
	if err != nil {
		return nil, err
	}
	var people []auth.Caller
	for _, token := range tokens {
		people = append(people, s.callerFor(token, identityOf(identities, token)))
	}
	for _, person := range identities {
		people = append(people, s.callerFor(store.Token{PrincipalID: person.PrincipalID, PrincipalName: person.PrincipalName, IdentityID: person.ID}, &person))
	}
	slices.SortStableFunc(people, func(a, b auth.Caller) int { return strings.Compare(a.Name, b.Name) })
	return people, nil
}

// CurrentRights gives those of someone who has approved. They are none where the approver's token has been revoked or has expired. The end of a session changes nothing.
func (s *Service) CurrentRights(ctx context.Context, tx *state.Tx, approval store.Approval) (auth.Memberships, error) {
	found, err := tx.FindToken(ctx, nil, approval.TokenID)
	if err != nil {
		return nil, fmt.Errorf("reading the approver's token: %w", err)
	}
	if found.Revoked || found.Lapsed {
		return nil, nil
	}
	caller, err := s.callerOf(ctx, tx.Queries, found.Token)
	if caller.NeedsPerson() {
		return nil, err
	}
	return caller.Memberships, err
}
