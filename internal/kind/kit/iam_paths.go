package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// ExemptIfAdopted frees an entity from the operator's path if it is at the given one, and is adopted now or on record.
// IAM cannot move it.
func (d *Builder) ExemptIfAdopted(ctx context.Context, entity iam.Entity, path string) error {
	key := entity.Key()
	mayBeAdopted := d.HoldsAs(key, plan.Adopted) || d.Adopt && !d.HoldsAs(key, plan.Created)
	if !mayBeAdopted || strings.HasPrefix(path, d.IAM.Path) {
		return nil
	}
	isThere, err := entity.IsThere(ctx)
	if err != nil {
		return fmt.Errorf("looking for %s: %w", key, err)
	}
	if isThere {
		d.exempt = append(d.exempt, key)
	}
	return nil
}

// IsExempt tells whether ExemptIfAdopted has freed an entity.
func (d *Builder) IsExempt(key plan.Key) bool { return slices.Contains(d.exempt, key) }

// RulesFor are the operator's, without the path for an entity that is exempt from it.
func (d *Builder) RulesFor(key plan.Key) kind.IAMRules {
	rules := d.IAM
	if d.IsExempt(key) {
		rules.Path = ""
	}
	return rules
}

// PathBeside is for an entity that takes another's path. The exemption of that other does not pass to it.
func (d *Builder) PathBeside(key, other plan.Key, path string) string {
	if d.IsExempt(other) && !d.IsExempt(key) {
		return d.IAM.Path
	}
	return d.RulesFor(key).PathFor(path)
}
