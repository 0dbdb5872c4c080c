package karpenter

import (
	"context"
	"maps"
	"slices"
	"strings"

	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// controllerRole has its identity, but not yet its trust and policies.
func (d *design) controllerRole() iam.Role {
	s := d.spec
	role := iam.Role{
		AWS: d.AWS, Name: d.iamName(s.RoleName, s.RoleNameIsPrefix, kind.MaxRoleName, purposeControllerRole, d.IAM.PathFor(s.RolePath)),
		Description: s.RoleDescription, MaxSession: s.RoleMaxSession, Boundary: s.RoleBoundary, Tags: tagset.Merge(s.Tags, s.RoleTags),
	}
	role.Path = d.RulesFor(role.Key()).PathFor(s.RolePath)
	return role
}

// controllerPolicy is the first of the controller's own, under the spec's path and with no document yet.
func (d *design) controllerPolicy() iam.Policy {
	s := d.spec
	return iam.Policy{
		AWS: d.AWS, Name: d.iamName(s.PolicyName, s.PolicyNameIsPrefix, kind.MaxPolicyName, purposeControllerPolicy, d.IAM.PathFor(s.PolicyPath)),
		Path: s.PolicyPath, Description: s.PolicyDescription, Tags: s.Tags,
	}
}

// addController wants the controller's role, and the ways by which its pods come to hold it.
func (d *design) addController(ctx context.Context) error {
	s, role := d.spec, d.controllerRole()
	if !s.CreateRole {
		d.Report(plan.Warning("no_controller_role", "create_iam_role", "No controller role is made, so Karpenter needs one from elsewhere.").
			WithRemedy("Make sure that it has one, or set create_iam_role to true."))
		return nil
	}
	if s.CreateNodeRole && strings.EqualFold(role.Name, d.nodeRoleName()) {
		d.Report(plan.Blocker("name_taken", string(role.Key()), "The controller role and the node role would both be named %s.", role.Name).
			WithRemedy("Give iam_role_name and node_iam_role_name different values."))
		return nil
	}

	var needs []plan.Key
	if s.EnableIRSA {
		needs = append(needs, d.WantOIDCProvider(s.Tags))
	}
	role.Trust = d.controllerTrust()
	d.Report(kit.CheckStatementEffects(d.Input, "iam_policy_statements", s.PolicyStatements, d.controllerUsers(role))...)

	var policies []iam.Policy
	var err error
	if s.InlinePolicy {
		role.Inline = d.inlinePolicy()
	} else if policies, err = d.addControllerPolicies(ctx, role.Key()); err != nil {
		return err
	}
	for _, policy := range policies {
		role.Policies, needs = append(role.Policies, policy.Attachment()), append(needs, policy.Key())
	}
	role.Policies = append(role.Policies, outsidePolicies(slices.Collect(maps.Values(s.RolePolicies)))...)
	d.Report(d.RulesFor(role.Key()).ConformRole(&role)...)
	d.Want(purposeControllerRole, plan.Exclusive, role, needs...)
	d.outputs.IAMRoleName, d.outputs.IAMRoleARN = &role.Name, new(role.ARN())
	d.output(&d.outputs.IAMRoleUniqueID, role, iam.UniqueID)

	if s.EnablePodIdentity {
		d.addPodIdentity(role)
	}
	return nil
}

// controllerUsers leaves the service account open, since the trust policy may admit others.
func (d *design) controllerUsers(role iam.Role) kit.RoleUsers {
	return kit.RoleUsers{ByPodIdentity: d.spec.EnablePodIdentity, ByIRSA: d.spec.EnableIRSA, Tags: tagset.Merge(role.Tags, d.IAM.Tags)}
}

func (d *design) inlinePolicy() map[string]policydoc.Document {
	document := policydoc.New(d.controllerStatements()...)
	if size := document.Size(); size > policydoc.MaxInlineSize {
		d.Report(plan.Blocker("policy_too_large", "iam_policy_statements", "The controller's permissions need %d characters, and a role's inline policies hold %d.", size, policydoc.MaxInlineSize).
			WithRemedy("Give fewer or shorter statements, or set enable_inline_policy to false."))
	}
	return map[string]policydoc.Document{d.controllerPolicy().Name: document}
}

func (d *design) addControllerPolicies(ctx context.Context, role plan.Key) ([]iam.Policy, error) {
	documents, err := d.controllerDocuments()
	if err != nil {
		d.Report(plan.Blocker("policy_too_large", "iam_policy_statements", "The controller's permissions do not fit: %v.", err).
			WithRemedy("Give fewer or shorter statements, for example with wildcards."))
		return nil, nil
	}
	first := d.controllerPolicy()
	policies := make([]iam.Policy, len(documents))
	for i, document := range documents {
		policy := first
		policy.Document, policy.Role = document, role.Name()
		if i > 0 {
			policy.Name = kind.WithSuffix(first.Name, kit.PartSuffix(i, document), kind.MaxPolicyName)
		}
		policy.Path = d.PathBeside(policy.Key(), first.Key(), policy.Path)
		d.Report(d.RulesFor(policy.Key()).Conform(policy.Key(), policy.Path, &policy.Tags)...)
		node := plan.DesiredResource{Resource: policy, Purpose: purposeControllerPolicy, Sharing: plan.Exclusive}

		// A first policy that is already there gives up statements only once the role has them from the others.
		if i == 0 && len(documents) > 1 {
			_, err := d.AWS.IAM.GetPolicy(ctx, &iamsdk.GetPolicyInput{PolicyArn: new(policy.ARN())})
			if err == nil {
				policy.FollowsRole = true
				node.After = []plan.Key{role}
			} else if !cloud.IsAbsent(err) {
				return nil, err
			}
		}
		d.WantResource(node)
		policies[i] = policy
	}
	return policies, nil
}

func (d *design) addPodIdentity(role iam.Role) {
	s := d.spec
	if !s.CreateAssociation && s.EnableIRSA {
		return // The controller uses IRSA, and the role is only ready for a later move.
	}
	if s.CreateAgent {
		d.WantAgent(d.facts.compute, s.Tags)
	} else if !d.facts.compute.HasAgentBuiltIn() {
		d.Report(plan.Warning("no_pod_identity_agent", "create_pod_identity_agent", "The controller gets no credentials unless the Pod Identity agent runs.").
			WithRemedy("Make sure that it is installed, or set create_pod_identity_agent to true."))
	}
	if !s.CreateAssociation {
		d.Report(plan.Warning("no_association", "create_pod_identity_association", "The controller gets no credentials until its service account is associated with the role.").
			WithRemedy("Make the association elsewhere, or set create_pod_identity_association to true."))
		return
	}
	d.Want(kit.PurposeAssociation, plan.Exclusive,
		eks.PodIdentity{AWS: d.AWS, Namespace: s.Namespace, ServiceAccount: s.ServiceAccount, RoleARN: role.ARN(), Tags: s.Tags}, role.Key())
}
