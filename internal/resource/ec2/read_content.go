package ec2

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/fitout-eks/fitout/internal/cloud"
)

// ReadContent finds a version of a template by the digest of its content. It returns nil where there is none.
func ReadContent(ctx context.Context, target cloud.Target, name, digest string) (*Content, error) {
	versions, err := readVersions(ctx, target, &sdk.DescribeLaunchTemplateVersionsInput{LaunchTemplateName: &name})
	for _, version := range versions {
		if version.Content.Digest() == digest {
			return &version.Content, nil
		}
	}
	return nil, err
}
