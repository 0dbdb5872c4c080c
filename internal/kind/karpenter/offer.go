package karpenter

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

// offer is the request that gives the controller's role the permissions of its release.
func (r *running) offer(ctx context.Context) kind.Offer {
	offer := r.OfferFor(r.role.Owner(), "default")
	if given, _ := offer.Spec["karpenter_version"].(string); version(given).Minor() != r.version.Minor() {
		offer.Set("karpenter_version", r.version.Minor())
		offer.Set("enable_v1_permissions", nil)
	}
	if !offer.Adopt {
		r.addOthersQueue(offer)
		return offer
	}
	if !r.keepTrust(offer) {
		return kind.NoOffer("No request is offered, since the role trusts others than this cluster's pods, or under conditions that a spec cannot keep.")
	}
	nodeRole, err := r.findNodeRole(ctx)
	if !r.Ran(r.name, "which role Karpenter's nodes have", err) || nodeRole == "" {
		return kind.NoOffer("No request is offered, since Fitout did not find the role of Karpenter's nodes.")
	}
	// The request takes the role and adds a policy. The queue, the nodes' role and the networks stay their owner's.
	maps.Copy(offer.Spec, map[string]any{
		"namespace": r.namespace, "service_account": r.serviceAccount,
		"create_node_iam_role": false, "node_iam_role_arn": nodeRole, "create_access_entry": false,
		"enable_spot_termination": false, "create_spot_service_linked_role": false, "create_discovery_tags": false,
	})
	r.keepRole(offer)
	return offer
}

// keepRole says all that the role is and may do, since a role that is adopted loses what its spec leaves out.
func (r *running) keepRole(offer kind.Offer) {
	role := r.role
	maps.Copy(offer.Spec, map[string]any{
		"iam_role_name": role.RoleName, "iam_role_use_name_prefix": false, "iam_role_path": role.Path,
		"iam_role_description": aws.ToString(role.Description), "iam_role_max_session_duration": role.MaxSessionDuration,
	})
	if boundary := role.PermissionsBoundary; boundary != nil {
		offer.Set("iam_role_permissions_boundary_arn", boundary.PermissionsBoundaryArn)
	}
	for _, arn := range role.Attached {
		offer.Section("iam_role_policies")[iam.NameInARN(arn)] = arn
	}
	addStatements(offer, slices.Concat(role.InlineStatements(), r.queueNeeds()))
}

// addOthersQueue is for a controller that cannot read its queue, which is not the one that its enablement makes.
func (r *running) addOthersQueue(offer kind.Offer) {
	own := &design{Builder: kit.Builder{Input: r.Input}, spec: readSpec(r.Specs[offer.Name])}
	own.Name = offer.Name
	if isOwn := own.spec.EnableSpotTermination && own.queueName() == r.queue; !isOwn && len(missingFrom(r.permissions, r.queueNeeds())) > 0 {
		addStatements(offer, r.queueNeeds())
	}
}

func (r *running) queueNeeds() []policydoc.Statement {
	return slices.DeleteFunc(r.needs(), func(need policydoc.Statement) bool { return need.Sid != "ReadQueue" })
}

func addStatements(offer kind.Offer, statements []policydoc.Statement) {
	const field = "iam_policy_statements"
	for _, statement := range statements {
		given, _ := offer.Spec[field].([]any)
		offer.Set(field, append(given, statementOf(statement)))
	}
}

// statementOf leaves out the sid, which need not be unique across a role's policies.
func statementOf(s policydoc.Statement) kit.Statement {
	statement := kit.Statement{Effect: s.Effect, Actions: s.Action, NotActions: s.NotAction, Resources: s.Resource, NotResources: s.NotResource}
	for _, test := range slices.Sorted(maps.Keys(s.Condition)) {
		for _, variable := range slices.Sorted(maps.Keys(s.Condition[test])) {
			statement.Conditions = append(statement.Conditions, kit.Condition{Test: test, Variable: variable, Values: s.Condition[test][variable]})
		}
	}
	return statement
}

// keepTrust returns false for a trust policy with a principal or a condition that a spec cannot name.
func (r *running) keepTrust(offer kind.Offer) bool {
	provider, pods := kit.OIDCProvider(r.Input), kit.PodIdentityTrust().Principal
	var byPodIdentity, byIRSA bool
	var accounts []string
	for _, statement := range r.role.Trust.Statement {
		switch {
		case statement.Effect != policydoc.Allow:
			return false
		case maps.EqualFunc(statement.Principal, pods, slices.Equal) && len(statement.Condition) == 0:
			byPodIdentity = true
		case maps.EqualFunc(statement.Principal, policydoc.Principals{"Federated": {provider.ARN()}}, slices.Equal):
			byIRSA = true
		default:
			return false
		}
		for test, variables := range statement.Condition {
			for _, subject := range variables[provider.Issuer()+":sub"] {
				accounts = append(accounts, strings.TrimPrefix(subject, "system:serviceaccount:"))
				if strings.HasSuffix(test, "Like") {
					offer.Set("irsa_assume_role_condition_test", "StringLike")
				}
			}
		}
	}
	offer.Set("enable_pod_identity", byPodIdentity || !r.byIRSA)
	offer.Set("create_pod_identity_association", !r.byIRSA)
	offer.Set("enable_irsa", byIRSA || r.byIRSA)
	offer.Set("irsa_namespace_service_accounts", sets.List(sets.New(accounts...)))
	return true
}

// findNodeRole gives one that the controller may pass by name, or else a node class's. It is empty where there is neither.
func (r *running) findNodeRole(ctx context.Context) (arn string, err error) {
	var names []string
	for _, statement := range r.permissions.Statement {
		for _, resource := range statement.Resource {
			if statement.Effect == policydoc.Allow && statement.HasAction("iam:PassRole") && strings.HasPrefix(resource, r.AWS.IAMARN("role/")) && !strings.ContainsAny(resource, "*?$") {
				names = append(names, iam.NameInARN(resource))
			}
		}
	}
	if len(names) == 0 {
		classes, err := r.Kube.List(ctx, kube.Kind("karpenter.k8s.aws/", "EC2NodeClass"), kube.Query{})
		if err != nil {
			return "", err
		}
		for _, class := range classes {
			if name, _, _ := unstructured.NestedString(class.Object, "spec", "role"); name != "" {
				names = append(names, iam.NameInARN(name))
			}
		}
	}
	for _, name := range sets.List(sets.New(names...)) {
		if role, err := iam.ReadRole(ctx, r.AWS, name); err != nil || role.Exists() {
			return aws.ToString(role.Arn), err
		}
	}
	return "", nil
}
