package kit

import (
	"fmt"
	"slices"

	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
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

// keyProblem says why a key cannot encrypt, if it cannot.
func keyProblem(key *kmstypes.KeyMetadata) string {
	switch {
	case key == nil:
		return "does not exist"
	case key.KeyState != kmstypes.KeyStateEnabled:
		return fmt.Sprintf("is in the state %s", key.KeyState)
	case key.KeySpec != kmstypes.KeySpecSymmetricDefault:
		return "is not a symmetric encryption key"
	}
	return ""
}
