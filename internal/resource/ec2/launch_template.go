package ec2

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// LaunchTemplateType is the type in a LaunchTemplate's key.
const LaunchTemplateType = "ec2.launch-template"

// LaunchTemplate is a template of which some version has the wanted content. A version changes nothing until a node group
// names it, so others do no harm, and going back to earlier content takes no new one.
type LaunchTemplate struct {
	AWS     cloud.Target
	Name    string
	Content Content
	Tags    tagset.Tags
	// OwnUserData says that the requester wrote the user data, as against its being carried over.
	OwnUserData bool
}

// TemplateVersion is one version of a launch template.
type TemplateVersion struct {
	TemplateID string
	Number     int64
	Content    Content
}

// Key implements plan.Resource.
func (t LaunchTemplate) Key() plan.Key { return plan.NewKey(LaunchTemplateType, t.Name) }

func (t LaunchTemplate) read(ctx context.Context) (*types.LaunchTemplate, error) {
	answer, err := t.AWS.EC2.DescribeLaunchTemplates(ctx, &sdk.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{t.Name}})
	if cloud.IsAbsent(err) || err == nil && len(answer.LaunchTemplates) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &answer.LaunchTemplates[0], nil
}

// Effects implements plan.EffectDeclarer.
func (t LaunchTemplate) Effects(step plan.Step) plan.Effects {
	if t.OwnUserData && step.Touches(UserDataField) {
		return plan.Effects{plan.RunsOwnCode}
	}
	return plan.Effects{plan.Adds}
}

// Observe implements plan.Resource.
func (t LaunchTemplate) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	seen, client := plan.Observation{Have: plan.Fields{}, Want: t.Content.Fields()}, t.AWS.EC2
	live, err := t.read(ctx)
	if err != nil {
		return seen, err
	}
	if live == nil {
		tags := types.TagSpecification{ResourceType: types.ResourceTypeLaunchTemplate, Tags: TagList(tagset.ForCreate(&seen, t.Tags, claim))}
		seen.Writes = []plan.Write{cloud.Write("ec2:CreateLaunchTemplate", "", client.CreateLaunchTemplate, &sdk.CreateLaunchTemplateInput{
			LaunchTemplateName: &t.Name, LaunchTemplateData: &t.Content.RequestLaunchTemplateData, TagSpecifications: []types.TagSpecification{tags},
		})}
		return seen, nil
	}
	versions, err := readVersions(ctx, t.AWS, &sdk.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: live.LaunchTemplateId})
	if err != nil {
		return seen, err
	}
	seen.Exists = true
	if t.among(versions) != nil {
		seen.Have = t.Content.Fields()
	} else {
		if len(versions) > 0 {
			seen.Have = versions[0].Content.Fields()
		}
		seen.Writes = []plan.Write{cloud.Write("ec2:CreateLaunchTemplateVersion", t.Content.Digest(), client.CreateLaunchTemplateVersion,
			&sdk.CreateLaunchTemplateVersionInput{LaunchTemplateId: live.LaunchTemplateId, LaunchTemplateData: &t.Content.RequestLaunchTemplateData})}
	}
	ids := []string{aws.ToString(live.LaunchTemplateId)}
	tagset.Compare(&seen, TagsOf(live.Tags), t.Tags, claim, untagging(t.AWS, ids[0]),
		func(tags tagset.Tags) plan.Write {
			return cloud.Write("ec2:CreateTags", "", client.CreateTags, &sdk.CreateTagsInput{Resources: ids, Tags: TagList(tags)})
		})
	return seen, nil
}

// ObserveRemoval implements plan.Removable.
func (t LaunchTemplate) ObserveRemoval(ctx context.Context, _ plan.Claim) (plan.Observation, error) {
	live, err := t.read(ctx)
	if live == nil {
		return plan.Observation{}, err
	}
	return plan.Observation{
		Exists: true, Owner: plan.OwnerOf(TagsOf(live.Tags)), Have: plan.Fields{"id": aws.ToString(live.LaunchTemplateId)},
		Writes: []plan.Write{
			cloud.Write("ec2:DeleteLaunchTemplate", "", t.AWS.EC2.DeleteLaunchTemplate,
				&sdk.DeleteLaunchTemplateInput{LaunchTemplateId: live.LaunchTemplateId}),
		},
	}, nil
}

// WantedVersion is the newest version with the wanted content, or nil while there is none.
func (t LaunchTemplate) WantedVersion(ctx context.Context) (*TemplateVersion, error) {
	versions, err := readVersions(ctx, t.AWS, &sdk.DescribeLaunchTemplateVersionsInput{LaunchTemplateName: &t.Name})
	return t.among(versions), err
}

func (t LaunchTemplate) among(versions []TemplateVersion) *TemplateVersion {
	if i := slices.IndexFunc(versions, func(version TemplateVersion) bool { return version.Content.Digest() == t.Content.Digest() }); i >= 0 {
		return &versions[i]
	}
	return nil
}

// ReadTemplateVersion returns nil for a version that does not exist.
func ReadTemplateVersion(ctx context.Context, target cloud.Target, id, number string) (*TemplateVersion, error) {
	versions, err := readVersions(ctx, target, &sdk.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, Versions: []string{number}})
	if len(versions) == 0 {
		return nil, err
	}
	return &versions[0], nil
}

// readVersions gives the newest first.
func readVersions(ctx context.Context, target cloud.Target, input *sdk.DescribeLaunchTemplateVersionsInput) ([]TemplateVersion, error) {
	listed, err := cloud.All(ctx, sdk.NewDescribeLaunchTemplateVersionsPaginator(target.EC2, input),
		func(page *sdk.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
			return page.LaunchTemplateVersions
		})
	if err != nil && !cloud.IsAbsent(err) {
		return nil, err
	}
	versions := make([]TemplateVersion, len(listed))
	for i, version := range listed {
		versions[i] = TemplateVersion{TemplateID: aws.ToString(version.LaunchTemplateId), Number: aws.ToInt64(version.VersionNumber)}
		if versions[i].Content, err = contentOf(version.LaunchTemplateData); err != nil {
			return nil, fmt.Errorf("reading version %d of the launch template %s: %w", versions[i].Number, versions[i].TemplateID, err)
		}
	}
	slices.SortFunc(versions, func(a, b TemplateVersion) int { return int(b.Number - a.Number) })
	return versions, nil
}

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
