package kit

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	kmssdk "github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
)

// VolumeKeyActions are what launching with an encrypted volume takes.
var VolumeKeyActions = policydoc.Values{"kms:Encrypt", "kms:Decrypt", "kms:ReEncrypt*", "kms:GenerateDataKey*", "kms:DescribeKey", "kms:CreateGrant"}

// AskKeyOwner is the remedy for a key policy that lacks a statement.
func AskKeyOwner(statement policydoc.Statement) string {
	return "Fitout never edits a key. Ask its owner to have this statement in the key policy: " + statement.JSON()
}

// AdmitsAll tells whether a key policy lets a principal do all of some actions.
func AdmitsAll(policy policydoc.Document, principal string, actions policydoc.Values) bool {
	return !slices.ContainsFunc(actions, func(action string) bool { return !policy.Admits(principal, action) })
}

// DescribeKey gives a fault for a key that cannot encrypt, and no key where there is none.
func DescribeKey(ctx context.Context, in kind.Input, id string) (key *kmstypes.KeyMetadata, fault string, err error) {
	answer, err := in.AWS.KMS.DescribeKey(ctx, &kmssdk.DescribeKeyInput{KeyId: &id})
	switch {
	case cloud.IsAbsent(err):
		return nil, "does not exist", nil
	case err != nil:
		return nil, "", err
	case answer.KeyMetadata.KeyState != kmstypes.KeyStateEnabled:
		fault = fmt.Sprintf("is in the state %s", answer.KeyMetadata.KeyState)
	case answer.KeyMetadata.KeySpec != kmstypes.KeySpecSymmetricDefault:
		fault = "is not a symmetric encryption key"
	}
	return answer.KeyMetadata, fault, nil
}

// KeyPolicy cannot read the policy of another account's key, or of one that keeps Fitout out.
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
