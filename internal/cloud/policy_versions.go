package cloud

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	// The cache holds at most 20 MB. Any customer managed policy that is not padded fits, and all but AWS's largest.
	maxPolicyVersions    = 1000
	maxPolicyVersionSize = 20_000
	// A document cannot change, but the permission to read it can. A session that lasts, as that of drift checks does, asks again after this long.
	policyVersionTTL = 15 * time.Minute
)

// policyVersions is one session's share of the connector's cache of policy documents. A session gets back only what
// it has read itself, so a role that may not read a document is denied it, whoever else has read it.
type policyVersions struct {
	documents *cache.LRUExpireCache
	session   sessionKey
}

// policyVersionKey has the policy's id, since one that is deleted and made again has the same ARN, and a v1 again.
type policyVersionKey struct {
	session                  sessionKey
	arn, policyID, versionID string
}

// DefaultPolicyDocument returns the default version of a managed policy that has just been read, percent-encoded as IAM gives it.
// A version cannot be edited, so it is remembered from one pass to the next.
func (c Clients) DefaultPolicyDocument(ctx context.Context, policy *iamtypes.Policy) (string, error) {
	key := policyVersionKey{c.policyVersions.session, aws.ToString(policy.Arn), aws.ToString(policy.PolicyId), aws.ToString(policy.DefaultVersionId)}
	if document, found := c.policyVersions.documents.Get(key); found {
		return document.(string), nil
	}
	answer, err := c.IAM.GetPolicyVersion(ctx, &iam.GetPolicyVersionInput{PolicyArn: policy.Arn, VersionId: policy.DefaultVersionId})
	if err != nil {
		return "", err
	}
	document := aws.ToString(answer.PolicyVersion.Document)
	// IAM is eventually consistent, and may still answer with a version of an earlier policy of this name.
	isOfEarlierPolicy := aws.ToTime(answer.PolicyVersion.CreateDate).Before(aws.ToTime(policy.CreateDate).Truncate(time.Second))
	if key.policyID != "" && !isOfEarlierPolicy && len(document) <= maxPolicyVersionSize {
		c.policyVersions.documents.Add(key, document, policyVersionTTL)
	}
	return document, nil
}
