package store

import (
	"context"
	"fmt"

	"github.com/fitout-eks/fitout/internal/rules"
)

// KnownNames are the teams and environments of clusters, grants, webhooks and valid tokens.
func (q *Queries) KnownNames(ctx context.Context) (names rules.Names, _ error) {
	rows, err := q.ListKnownNames(ctx)
	if err != nil {
		return names, fmt.Errorf("listing the teams and environments: %w", err)
	}
	for _, row := range rows {
		if row.Field == "team" {
			names.Teams = append(names.Teams, row.Name)
		} else {
			names.Environments = append(names.Environments, row.Name)
		}
	}
	return names, nil
}
