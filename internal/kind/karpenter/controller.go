package karpenter

import (
	"maps"
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

// controllerRole is the role without its trust and policies.
func (p params) controllerRole(paths kit.IAMPaths) iam.Role {
	s := p.spec
	return iam.Role{
		AWS: p.in.AWS, Name: p.controllerRoleName(), Path: paths.RulesFor(p.controllerRoleKey()).PathFor(s.RolePath),
		Description: s.RoleDescription, MaxSession: s.RoleMaxSession, Boundary: s.RoleBoundary, Tags: tagset.Merge(s.Tags, s.RoleTags),
	}
}

// emptyControllerPolicy is the first of the controller's own policies, under the spec's path and with no document yet.
func (p params) emptyControllerPolicy() iam.Policy {
	s := p.spec
	return iam.Policy{
		AWS: p.in.AWS, Name: p.iamName(s.PolicyName, s.PolicyNameIsPrefix, kind.MaxPolicyName, purposeControllerPolicy, p.in.IAM.PathFor(s.PolicyPath)),
		Path: s.PolicyPath, Description: s.PolicyDescription, Tags: s.Tags,
	}
}

// controllerPolicies are the managed policies that hold the controller's permissions. It is an error if they do not fit.
func controllerPolicies(p params, f facts) ([]iam.Policy, error) {
	documents, err := splitPolicy(controllerStatements(p, f))
	if err != nil {
		return nil, err
	}
	first := p.emptyControllerPolicy()
	policies := make([]iam.Policy, len(documents))
	for i, document := range documents {
		policy := first
		policy.Document, policy.Role = document, p.controllerRoleName()
		if i > 0 {
			policy.Name = kind.WithSuffix(first.Name, kit.PartSuffix(i, document), kind.MaxPolicyName)
		}
		policy.Path = f.paths.PathBeside(policy.Key(), first.Key(), policy.Path)
		policies[i] = policy
	}
	return policies, nil
}

// addController adds the controller's role, and what gives it to the controller's pods.
func (b *builder) addController() {
	s, role := b.spec, b.controllerRole(b.facts.paths)
	if !s.CreateRole {
		b.Report(plan.Warning("no_controller_role", "create_iam_role", "No controller role is made, so Karpenter needs one from elsewhere.").
			WithRemedy("Make sure that it has one, or set create_iam_role to true."))
		return
	}
	if b.roleNamesClash() {
		b.Report(plan.Blocker("name_taken", string(role.Key()), "The controller role and the node role would both be named %s.", role.Name).
			WithRemedy("Give iam_role_name and node_iam_role_name different values."))
		return
	}

	var needs []plan.Key
	if s.EnableIRSA {
		needs = append(needs, b.WantOIDCProvider(s.Tags))
	}
	role.Trust = controllerTrust(b.params)
	b.Report(checkTrust(b.params, role.Trust)...)
	// The service account is left open, since the trust policy may admit others.
	users := kit.RoleUsers{ByPodIdentity: s.EnablePodIdentity, ByIRSA: s.EnableIRSA, Tags: tagset.Merge(role.Tags, b.IAM.Tags)}
	b.Report(kit.CheckStatementEffects(b.Input, "iam_policy_statements", s.PolicyStatements, users)...)

	if s.InlinePolicy {
		role.Inline = b.inlinePolicy()
	} else {
		for _, policy := range b.addControllerPolicies() {
			role.Policies, needs = append(role.Policies, policy.Attachment()), append(needs, policy.Key())
		}
	}
	role.Requested = iam.Requested{
		Policies:   slices.Collect(maps.Values(s.RolePolicies)),
		Statements: map[string][]policydoc.Statement{"iam_policy_statements": kit.Policies(s.PolicyStatements)},
	}
	role.Policies = append(role.Policies, attachments(role.Requested.Policies)...)
	b.Report(b.facts.paths.RulesFor(role.Key()).ConformRole(&role)...)
	b.Want(purposeControllerRole, plan.Exclusive, role, needs...)
	b.outputs.IAMRoleName, b.outputs.IAMRoleARN = &role.Name, new(role.ARN())
	b.assignOutput(&b.outputs.IAMRoleUniqueID, role, iam.UniqueID)

	if s.EnablePodIdentity {
		b.addPodIdentity(role)
	}
}

func (b *builder) inlinePolicy() map[string]policydoc.Document {
	document := policydoc.New(controllerStatements(b.params, b.facts)...)
	if size := document.Size(); size > policydoc.MaxInlineSize {
		b.Report(plan.Blocker("policy_too_large", "iam_policy_statements",
			"The controller's permissions need %d characters, and a role's inline policies hold %d.", size, policydoc.MaxInlineSize).
			WithRemedy("Give fewer or shorter statements, or set enable_inline_policy to false."))
	}
	return map[string]policydoc.Document{b.emptyControllerPolicy().Name: document}
}

func (b *builder) addControllerPolicies() []iam.Policy {
	policies, err := controllerPolicies(b.params, b.facts)
	if err != nil {
		b.Report(plan.Blocker("policy_too_large", "iam_policy_statements", "The controller's permissions do not fit: %v.", err).
			WithRemedy("Give fewer or shorter statements, for example with wildcards."))
	}
	for i := range policies {
		policy := &policies[i]
		b.Report(b.facts.paths.RulesFor(policy.Key()).Conform(policy.Key(), policy.Path, &policy.Tags)...)
		var after []plan.Key
		// A first policy that is already there gives up statements only once the role has them from the others.
		if i == 0 && b.facts.firstPolicyExists {
			policy.FollowsRole, after = true, []plan.Key{b.controllerRoleKey()}
		}
		b.WantResource(plan.DesiredResource{Resource: *policy, Purpose: purposeControllerPolicy, Sharing: plan.Exclusive, After: after})
	}
	return policies
}

func (b *builder) addPodIdentity(role iam.Role) {
	s := b.spec
	if !s.CreateAssociation && s.EnableIRSA {
		return // The controller uses IRSA, and the role is only ready for a later move.
	}
	if s.CreateAgent {
		b.WantAgent(b.facts.compute, s.Tags)
	} else if !b.facts.compute.HasAgentBuiltIn() {
		b.Report(plan.Warning("no_pod_identity_agent", "create_pod_identity_agent", "The controller gets no credentials unless the Pod Identity agent runs.").
			WithRemedy("Make sure that it is installed, or set create_pod_identity_agent to true."))
	}
	if !s.CreateAssociation {
		b.Report(plan.Warning("no_association", "create_pod_identity_association",
			"The controller gets no credentials until its service account is associated with the role.").
			WithRemedy("Make the association elsewhere, or set create_pod_identity_association to true."))
		return
	}
	b.Want(kit.PurposeAssociation, plan.Exclusive,
		eks.PodIdentity{AWS: b.AWS, Namespace: s.Namespace, ServiceAccount: s.ServiceAccount, RoleARN: role.ARN(), Tags: s.Tags}, role.Key())
}
