package iam

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// OIDCProviderType is the type in an OIDCProvider's key.
const OIDCProviderType = "iam.oidc-provider"

// IRSAAudience is the audience of the tokens that EKS gives to pods.
const IRSAAudience = "sts.amazonaws.com"

// OIDCProvider lets IAM trust a cluster's service accounts. It is plan.Permanent: all IRSA roles of the cluster share it.
// Other audiences are not compared, since each role's trust names its own. Nor are thumbprints, which IAM does not need for EKS's issuer.
type OIDCProvider struct {
	AWS       cloud.Target
	IssuerURL string
	// Tags are set at creation only.
	Tags tagset.Tags
}

// Issuer is the URL without its scheme, as ARNs and condition keys have it.
func (o OIDCProvider) Issuer() string { return strings.TrimPrefix(o.IssuerURL, "https://") }

// Key implements plan.Resource.
func (o OIDCProvider) Key() plan.Key { return plan.NewKey(OIDCProviderType, o.Issuer()) }

// ARN is known before the provider exists.
func (o OIDCProvider) ARN() string { return o.AWS.IAMARN("oidc-provider/" + o.Issuer()) }

// Effects implements plan.EffectDeclarer.
func (OIDCProvider) Effects(step plan.Step) plan.Effects { return step.AddsIfNew() }

// Observe implements plan.Resource.
func (o OIDCProvider) Observe(ctx context.Context, claim plan.Claim) (plan.Observation, error) {
	client := o.AWS.IAM
	seen := plan.Observation{Want: plan.Fields{"audience": IRSAAudience}}
	live, err := client.GetOpenIDConnectProvider(ctx, &sdk.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: new(o.ARN())})
	if cloud.IsAbsent(err) {
		seen.Writes = append(seen.Writes, cloud.Write("iam:CreateOpenIDConnectProvider", "", client.CreateOpenIDConnectProvider,
			&sdk.CreateOpenIDConnectProviderInput{
				Url: &o.IssuerURL, ClientIDList: []string{IRSAAudience}, Tags: tagList(tagset.ForCreate(&seen, o.Tags, claim)),
			}))
		return seen, nil
	} else if err != nil {
		return plan.Observation{}, err
	}

	seen.Exists, seen.Owner = true, plan.OwnerOf(tagsOf(live.Tags))
	if slices.Contains(live.ClientIDList, IRSAAudience) {
		seen.Have = seen.Want
		return seen, nil
	}
	seen.Foreign.Unfit = "it lacks the audience " + IRSAAudience
	seen.Writes = append(seen.Writes, cloud.Write("iam:AddClientIDToOpenIDConnectProvider", "", client.AddClientIDToOpenIDConnectProvider,
		&sdk.AddClientIDToOpenIDConnectProviderInput{OpenIDConnectProviderArn: new(o.ARN()), ClientID: new(IRSAAudience)}))
	return seen, nil
}
