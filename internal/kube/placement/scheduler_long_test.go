//go:build long

package placement_test

import "testing"

// docs/reference/node-pool.md has what it logs.
func TestLongAgainstTheScheduler(t *testing.T) { compareWithScheduler(t, 500) }
