package kind

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
)

// IAM's limits on the length of names.
const (
	MaxRoleName   = 64
	MaxPolicyName = 128
)

// DerivedName is a readable stem and a hash, within a limit on its length. It is the same every time, and differs
// between accounts, regions, clusters, enablements and purposes. What users have stored depends on it: never change it.
func (b Input) DerivedName(stem string, limit int, purpose string) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{b.AWS.Account, b.AWS.Region, b.AWS.Cluster, b.Name, purpose}, "\n")))
	return WithSuffix(stem, fmt.Sprintf("-%x", sum[:4]), limit)
}

// WithSuffix cuts an ASCII stem so that the suffix fits.
func WithSuffix(stem, suffix string, limit int) string {
	return stem[:min(len(stem), limit-len(suffix))] + suffix
}

// PartSuffix ends the name of a split policy's part, by its index. Statements move between the parts. Named after its content,
// a changed part is attached before the old one is detached.
func PartSuffix(index int, part policydoc.Document) string {
	return fmt.Sprintf("-%d-%.3x", index+1, sha256.Sum256([]byte(part.Canonical())))
}
