package kit

import (
	"slices"
	"strings"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
)

// MayBeExempt tells whether an IAM entity at a path is exempt from the operator's path, provided that it exists.
// That takes an adoption, by this request or on record: IAM cannot move an entity.
func MayBeExempt(in kind.Input, key plan.Key, path string) bool {
	mayBeAdopted := in.HoldsAs(key, plan.Adopted) || in.Adopt && !in.HoldsAs(key, plan.Created)
	return mayBeAdopted && !strings.HasPrefix(path, in.IAM.Path)
}

// Exempt frees IAM entities from the operator's path. ReadExempt tells which.
func (b *Builder) Exempt(keys ...plan.Key) { b.exempt = append(b.exempt, keys...) }

// IsExempt tells whether an entity has been given to Exempt.
func (b *Builder) IsExempt(key plan.Key) bool { return slices.Contains(b.exempt, key) }

// RulesFor are the operator's, without the path for an entity that is exempt from it.
func (b *Builder) RulesFor(key plan.Key) kind.IAMRules {
	rules := b.IAM
	if b.IsExempt(key) {
		rules.Path = ""
	}
	return rules
}

// PathBeside is the path of an entity that would share another's. It does not inherit the other's exemption.
func (b *Builder) PathBeside(key, other plan.Key, path string) string {
	if b.IsExempt(other) && !b.IsExempt(key) {
		return b.IAM.Path
	}
	return b.RulesFor(key).PathFor(path)
}
