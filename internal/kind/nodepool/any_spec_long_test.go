//go:build long

package nodepool_test

import "testing"

func TestLongNoSpecPanics(t *testing.T) { planAnySpec(t, 100) }
