package state

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/rules"
	"github.com/fitout-eks/fitout/internal/store"
)

// Names validates new teams and environments against those that are known. Rules go by the exact name, so Prod would escape those for prod.
type Names struct {
	configured, stored rules.Names
	errs               input.Errors
}

// LockNames keeps others from bringing in a name until the transaction ends. It comes before a cluster's lock.
func (tx *Tx) LockNames(ctx context.Context) (*Names, error) {
	if err := tx.LockName(ctx, "teams and environments"); err != nil {
		return nil, fmt.Errorf("locking the names: %w", err)
	}
	stored, err := tx.KnownNames(ctx)
	return &Names{configured: tx.Config.Names(), stored: stored}, err
}

// ReadNames is for names that are not being stored just now.
func (db *DB) ReadNames(ctx context.Context) (*Names, error) {
	stored, err := db.Queries.KnownNames(ctx)
	return &Names{configured: db.Config.Names(), stored: stored}, err
}

// Team validates the name of a team, which the input has at a JSON pointer.
func (n *Names) Team(pointer, name string) {
	n.validate(pointer, "team", name, n.configured.Teams, n.stored.Teams)
}

// Environment validates the name of an environment.
func (n *Names) Environment(pointer, name string) {
	n.validate(pointer, "environment", name, n.configured.Environments, n.stored.Environments)
}

// Cluster validates the names that a cluster did not have before.
func (n *Names) Cluster(before, after store.Cluster) {
	if after.Team != before.Team {
		n.Team("/team", after.Team)
	}
	if after.Environment != before.Environment {
		n.Environment("/environment", after.Environment)
	}
	n.stored.Teams = append(n.stored.Teams, after.Team)
	for i, grant := range after.Grants {
		if !slices.ContainsFunc(before.Grants, func(old store.Grant) bool { return old.Team == grant.Team }) {
			n.Team(input.Pointer("grants", strconv.Itoa(i), "team"), grant.Team)
			n.stored.Teams = append(n.stored.Teams, grant.Team)
		}
	}
}

// Err lists the misspellings so far.
func (n *Names) Err() error { return n.errs.OrNil() }

// validate asks the config first, so that one misspelt cluster does not excuse the next.
func (n *Names) validate(pointer, noun, name string, sources ...[]string) {
	for _, known := range sources {
		if slices.Contains(known, name) {
			return
		}
		if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
			n.errs.Add(pointer, "differs only in case from the %s %s", noun, known[i])
			return
		}
	}
}
