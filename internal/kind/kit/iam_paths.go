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

// IAMPaths gives each IAM entity its path. That is under the operator's, unless the entity was adopted somewhere else.
type IAMPaths struct {
	Rules kind.IAMRules
	// Exempt are the adopted entities that lie outside the operator's path. ReadExempt tells which.
	Exempt []plan.Key
}

// IsExempt tells whether an entity stays outside the operator's path.
func (p IAMPaths) IsExempt(key plan.Key) bool { return slices.Contains(p.Exempt, key) }

// RulesFor are the operator's, without the path for an entity that is exempt from it.
func (p IAMPaths) RulesFor(key plan.Key) kind.IAMRules {
	rules := p.Rules
	if p.IsExempt(key) {
		rules.Path = ""
	}
	return rules
}

// PathBeside is the path of an entity that would share another's. It does not inherit the other's exemption.
func (p IAMPaths) PathBeside(key, other plan.Key, path string) string {
	if p.IsExempt(other) && !p.IsExempt(key) {
		return p.Rules.Path
	}
	return p.RulesFor(key).PathFor(path)
}
