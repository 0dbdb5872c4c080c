package cloud

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// EKS accepts a token for 15 minutes. The rest is left for clocks that disagree.
const tokenLife = 10 * time.Minute

// KubernetesToken mints the bearer token that the cluster's API server accepts, and says how long it may be used.
func (t Target) KubernetesToken(ctx context.Context) (token string, life time.Duration, err error) {
	credentials, err := t.STS.Options().Credentials.Retrieve(ctx)
	if err != nil {
		return "", 0, fmt.Errorf("getting credentials for a Kubernetes token: %w", err)
	}
	signed, err := sts.NewPresignClient(t.STS).PresignGetCallerIdentity(ctx, &sts.GetCallerIdentityInput{},
		sts.WithPresignClientFromClientOptions(withoutRateLimit, sts.WithAPIOptions(
			smithyhttp.SetHeaderValue("x-k8s-aws-id", t.Cluster),
			smithyhttp.SetHeaderValue("X-Amz-Expires", "60"), // EKS demands it, and ignores its value.
		)))
	if err != nil {
		return "", 0, fmt.Errorf("signing a Kubernetes token: %w", err)
	}
	life = tokenLife
	if credentials.CanExpire {
		life = min(life, time.Until(credentials.Expires))
	}
	return "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(signed.URL)), life, nil
}

// withoutRateLimit is for a call that is signed and never sent.
func withoutRateLimit(options *sts.Options) { options.APIOptions = nil }

// Principal is the ARN of the role or user that the clients act as. STS does not tell the path of Fitout's own role.
func (c Clients) Principal(ctx context.Context) (string, error) {
	if c.roleARN != "" {
		return c.roleARN, nil
	}
	answer, err := c.STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", err
	}
	caller, err := arn.Parse(aws.ToString(answer.Arn))
	if err != nil {
		return "", fmt.Errorf("reading the caller's ARN: %w", err)
	}
	if session, assumed := strings.CutPrefix(caller.Resource, "assumed-role/"); assumed {
		role, _, _ := strings.Cut(session, "/")
		caller.Service, caller.Resource = "iam", "role/"+role
	}
	return caller.String(), nil
}

// WithoutPath is a role's ARN as aws-auth needs it. Any other ARN is left as it is.
func WithoutPath(roleARN string) string {
	account, role, isRole := strings.Cut(roleARN, ":role/")
	if !isRole {
		return roleARN
	}
	return account + ":role/" + role[strings.LastIndex(role, "/")+1:]
}

// CallerAccount asks STS which account the clients reach, and so proves that their role can be assumed.
func (c Clients) CallerAccount(ctx context.Context) (string, error) {
	identity, err := c.STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", fmt.Errorf("asking which account this is: %w", err)
	}
	return aws.ToString(identity.Account), nil
}
