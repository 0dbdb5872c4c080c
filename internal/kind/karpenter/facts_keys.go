package karpenter

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
)

// keyFacts is the KMS keys that encrypt the queue and the nodes' volumes.
type keyFacts struct {
	queue kmsKey
	// defaultVolume is the account's default key for EBS. It is zero where that is an alias of AWS's.
	defaultVolume kmsKey
	// volumes are those of kms_key_arns.
	volumes []kmsKey
}

// kmsKey is what could be read of a key.
type kmsKey struct {
	arn        string
	awsManaged bool
	// problem says why it cannot encrypt, and completes "The key".
	problem string
	// denied says that Fitout may not describe it.
	denied bool
	// policy is nil where Fitout cannot read it.
	policy *policydoc.Document
}

func describeKey(ctx context.Context, in kind.Input, id string) (kmsKey, error) {
	metadata, problem, err := kit.DescribeKey(ctx, in, id)
	key := kmsKey{problem: problem, denied: cloud.IsDenied(err)}
	if metadata != nil {
		key.arn, key.awsManaged = aws.ToString(metadata.Arn), metadata.KeyManager == kmstypes.KeyManagerTypeAws
	}
	return key, err
}

func (r *factReader) readQueueKey(ctx context.Context) (err error) {
	id, key := r.spec.queueKey(), &r.keys.queue
	if id == "" || isAWSAlias(id) {
		return nil
	}
	*key, err = describeKey(ctx, r.in, id)
	if key.denied && !isKeyARN(id) {
		return nil // That is a blocker, and not a skipped check.
	}
	if !key.isUsableCustomerKey() {
		return err
	}
	policy, readable, err := kit.KeyPolicy(ctx, r.in, key.arn)
	if readable {
		key.policy = &policy
	}
	return err
}

func (r *factReader) readDefaultVolumeKey(ctx context.Context) error {
	if !r.spec.CreateRole {
		return nil
	}
	setting, err := r.in.AWS.EC2.GetEbsDefaultKmsKeyId(ctx, &ec2sdk.GetEbsDefaultKmsKeyIdInput{})
	if err != nil {
		return err
	}
	id := aws.ToString(setting.KmsKeyId)
	if isAWSAlias(id) {
		return nil
	}
	key, err := describeKey(ctx, r.in, id)
	if err != nil && !key.denied {
		return err
	}
	key.arn = cmp.Or(key.arn, id)
	r.keys.defaultVolume = key
	return nil
}

func (r *factReader) readVolumeKeys(ctx context.Context) error {
	if !r.spec.CreateRole {
		return nil
	}
	for _, arn := range sets.List(sets.New(r.spec.VolumeKeyARNs...)) {
		policy, readable, err := kit.KeyPolicy(ctx, r.in, arn)
		if cloud.UnlessAbsent(err) != nil {
			return err
		}
		key := kmsKey{arn: arn}
		if readable || cloud.IsAbsent(err) {
			described, err := describeKey(ctx, r.in, arn)
			if err != nil {
				return err
			}
			key.problem, key.policy = described.problem, &policy
		}
		r.keys.volumes = append(r.keys.volumes, key)
	}
	return nil
}
