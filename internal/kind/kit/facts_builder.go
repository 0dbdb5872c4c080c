package kit

import (
	"context"

	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// RunInOrder runs the parts of a build in order. Each builds on those before it, so none runs once there is a blocker.
func (b *Builder) RunInOrder(ctx context.Context, parts ...func(context.Context) error) error {
	for _, part := range parts {
		if b.Blocked() {
			break
		}
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ExemptIfAdopted is ReadExempt and Exempt in one.
func (b *Builder) ExemptIfAdopted(ctx context.Context, entity iam.Entity, path string) error {
	exempt, err := ReadExempt(ctx, b.Input, entity, path)
	if exempt {
		b.Exempt(entity.Key())
	}
	return err
}
