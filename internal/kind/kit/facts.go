package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	kmssdk "github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// ReadCompute asks only EKS, and not the cluster's Kubernetes API.
func ReadCompute(ctx context.Context, in kind.Input) (Compute, error) {
	compute := Compute{AutoMode: in.Cluster.ComputeConfig != nil && aws.ToBool(in.Cluster.ComputeConfig.Enabled)}
	err := cloud.Together(
		func() (err error) {
			compute.NodeGroups, err = eks.NodeGroupNames(ctx, in.AWS)
			return err
		},
		func() (err error) {
			compute.FargateProfiles, err = readFargateProfiles(ctx, in)
			return err
		})
	return compute, err
}

func readFargateProfiles(ctx context.Context, in kind.Input) ([]ekstypes.FargateProfile, error) {
	names, err := cloud.All(ctx, ekssdk.NewListFargateProfilesPaginator(in.AWS.EKS, &ekssdk.ListFargateProfilesInput{ClusterName: &in.AWS.Cluster}),
		func(page *ekssdk.ListFargateProfilesOutput) []string { return page.FargateProfileNames })
	// A region without Fargate, as in GovCloud, denies the call to everyone. Only a denial by IAM says what may not be performed.
	if cloud.IsDenied(err) && !strings.Contains(err.Error(), "not authorized to perform") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var profiles []ekstypes.FargateProfile
	for _, name := range slices.Sorted(slices.Values(names)) {
		answer, err := in.AWS.EKS.DescribeFargateProfile(ctx, &ekssdk.DescribeFargateProfileInput{ClusterName: &in.AWS.Cluster, FargateProfileName: &name})
		if err == nil {
			profiles = append(profiles, *answer.FargateProfile)
		} else if !cloud.IsAbsent(err) {
			return nil, err
		}
	}
	return profiles, nil
}

// ReadNodes lists the cluster's Linux nodes that are not Fargate's.
func ReadNodes(ctx context.Context, in kind.Input) ([]*corev1.Node, error) {
	return kube.List[corev1.Node](ctx, in.Kube, kube.Kind("v1", "Node"), kube.Query{Labels: "kubernetes.io/os=linux,eks.amazonaws.com/compute-type!=fargate"})
}

// ReadExempt tells whether an IAM entity at a path is exempt from the operator's path. It makes a call only where MayBeExempt holds.
func ReadExempt(ctx context.Context, in kind.Input, entity iam.Entity, path string) (bool, error) {
	if !MayBeExempt(in, entity.Key(), path) {
		return false, nil
	}
	exists, err := entity.Exists(ctx)
	if err != nil {
		return false, fmt.Errorf("looking for %s: %w", entity.Key(), err)
	}
	return exists, nil
}

// DescribeKey reads a KMS key, which is nil if it is missing. The problem says why it cannot encrypt, and completes "The key".
func DescribeKey(ctx context.Context, in kind.Input, id string) (key *kmstypes.KeyMetadata, problem string, err error) {
	answer, err := in.AWS.KMS.DescribeKey(ctx, &kmssdk.DescribeKeyInput{KeyId: &id})
	if err == nil {
		key = answer.KeyMetadata
	} else if !cloud.IsAbsent(err) {
		return nil, "", err
	}
	return key, keyProblem(key), nil
}

// KeyPolicy reads a KMS key's policy. That of another account's key, or of one that denies Fitout, is not readable.
func KeyPolicy(ctx context.Context, in kind.Input, keyARN string) (policy policydoc.Document, readable bool, err error) {
	if place, err := cloud.PlaceOf(keyARN); err != nil || place.Account != in.AWS.Account {
		return policy, false, err
	}
	answer, err := in.AWS.KMS.GetKeyPolicy(ctx, &kmssdk.GetKeyPolicyInput{KeyId: &keyARN, PolicyName: new("default")})
	if cloud.IsDenied(err) {
		return policy, false, nil
	} else if err != nil {
		return policy, false, err
	}
	policy, err = policydoc.Parse(aws.ToString(answer.Policy))
	return policy, err == nil, err
}
