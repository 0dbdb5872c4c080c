package permission

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// eksTypes maps the collections in EKS's routes to the types in its ARNs.
var eksTypes = map[string]string{
	"access-entries": "access-entry", "addons": "addon", "fargate-profiles": "fargateprofile",
	"node-groups": "nodegroup", "pod-identity-associations": "podidentityassociation",
}

// eksReads are the reads whose resource is evaluated.
var eksReads = []string{
	"DescribeCluster", "ListUpdates", "DescribeUpdate", "ListInsights", "DescribeInsight", "StartInsightsRefresh", "DescribeInsightsRefresh",
}

type eksInput struct {
	accessEntry
	NodeRole, RoleARN, ServiceAccountRoleARN, PolicyARN, Version string

	AccessScope struct {
		Type       string
		Namespaces []string
	}
	AccessConfig            struct{ AuthenticationMode string }
	UpgradePolicy           struct{ SupportType string }
	LaunchTemplate          struct{ ID string }
	PodIdentityAssociations []struct{ RoleARN string }
}

func (a Account) eksNeeds(ctx context.Context, req *wire.Request, own Need) ([]Need, error) {
	var in eksInput
	if err := decode(req, &in); err != nil {
		return nil, err
	}
	own = own.on(a.eksResource(req), requestKeys(tagsInMap(in.Tags)))
	own.Keys.setIfAny("eks:authenticationMode", in.AccessConfig.AuthenticationMode)
	own.Keys.setIfAny("eks:supportType", in.UpgradePolicy.SupportType)
	if req.Operation == "CreateCluster" || req.Operation == "UpdateClusterVersion" {
		own.Keys.setIfAny("eks:kubernetesVersion", in.Version)
	}
	own, err := a.withAccessKeys(ctx, *req, in, own)
	if err != nil {
		return nil, err
	}
	tagged, err := a.withResourceTags(ctx, *req, own)
	if err != nil {
		return nil, err
	}
	needs := append(withTagging(tagged, "eks:TagResource"), in.passedRoles()...)
	if in.LaunchTemplate.ID == "" {
		return needs, nil
	}
	// EKS tries the template with the caller's rights. AWS does not say that it names the template in that call.
	launch, err := a.launchNeeds(ctx, in.LaunchTemplate.ID)
	for i := range launch {
		launch[i] = launch[i].on(launch[i].Resource, Keys{"aws:ViaAWSService": {"true"}})
		delete(launch[i].Keys, "ec2:LaunchTemplate")
	}
	return append(needs, launch...), err
}

// eksResource is the cluster for a call that creates something in it. A * stands for the id that ends an ARN.
func (a Account) eksResource(req *wire.Request) string {
	if arn, isTagging := strings.CutPrefix(req.URL.Path, "/tags/"); isTagging {
		return arn
	}
	query := req.URL.Query()
	switch route := strings.Split(strings.TrimPrefix(req.URL.Path, "/"), "/"); {
	case len(route) < 2:
		return "*"
	case len(route) > 2 && route[2] == "updates" && query.Has("nodegroupName"):
		return a.arn("eks", path.Join("nodegroup", route[1], query.Get("nodegroupName"), "*"))
	case len(route) > 2 && route[2] == "updates" && query.Has("addonName"):
		return a.arn("eks", path.Join("addon", route[1], query.Get("addonName"), "*"))
	case len(route) < 4 || eksTypes[route[2]] == "":
		return a.arn("eks", "cluster/"+route[1])
	default:
		return a.arn("eks", path.Join(eksTypes[route[2]], route[1], route[3], "*"))
	}
}

func (in eksInput) passedRoles() (needs []Need) {
	pass := func(roleARN, service string) {
		if roleARN != "" {
			needs = append(needs, passing(roleARN, service))
		}
	}
	pass(cmp.Or(in.NodeRole, in.ServiceAccountRoleARN), "eks.amazonaws.com")
	pass(in.RoleARN, "pods.eks.amazonaws.com")
	for _, association := range in.PodIdentityAssociations {
		pass(association.RoleARN, "pods.eks.amazonaws.com")
	}
	if in.Type != "" && in.Type != "STANDARD" {
		// AWS does not say which iam:PassedToService this sends, so it has none.
		needs = append(needs, Need{Action: "iam:PassRole", Resource: in.PrincipalARN})
	}
	return needs
}
