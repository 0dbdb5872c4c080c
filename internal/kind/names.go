package kind

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// IAM's limits on the length of names.
const (
	MaxRoleName   = 64
	MaxPolicyName = 128
)

// DerivedName is a readable stem and a hash, within a limit on its length. It is the same every time, and differs
// between accounts, regions, clusters, enablements and purposes. What users have stored depends on it: never change it.
func (in Input) DerivedName(stem string, limit int, purpose string) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{in.AWS.Account, in.AWS.Region, in.AWS.Cluster, in.Name, purpose}, "\n")))
	return WithSuffix(stem, fmt.Sprintf("-%x", sum[:4]), limit)
}

// WithSuffix cuts an ASCII stem so that the suffix fits.
func WithSuffix(stem, suffix string, limit int) string {
	return stem[:min(len(stem), limit-len(suffix))] + suffix
}
