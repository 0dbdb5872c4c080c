package moto

import (
	"context"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// ClusterNeeds names what a cluster depends on in EC2 and KMS.
type ClusterNeeds struct {
	Subnets, Groups []string
	Key             string // An ARN, or empty.
}

// ClusterState is what has become of a ClusterNeeds.
type ClusterState struct {
	FreeAddresses map[string]int // Of the subnets that exist.
	MissingGroups []string
	KeyState      string // Empty for a key that does not exist.
}

// ClusterState reads all of it in one call.
func (s *Server) ClusterState(ctx context.Context, scope wire.Scope, needs ClusterNeeds) (state ClusterState, err error) {
	err = s.ask(ctx, scope, "clusters", "State", needs, &state)
	return state, err
}
