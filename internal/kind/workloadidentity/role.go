package workloadidentity

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

const sessionSeconds = 3600

func (d *design) roleName() string {
	stem := d.spec.ServiceAccount + "-" + d.spec.Namespace + "-" + d.AWS.Cluster
	return cmp.Or(d.spec.RoleName, d.DerivedName(stem, kind.MaxRoleName, "workload identity "+d.spec.subject()))
}

// trust admits this service account of this cluster and, unless the spec says so, no other.
func (d *design) trust(by mode) policydoc.Statement {
	if by == irsa {
		return kit.IRSATrust(d.Input, "StringEquals", d.spec.Namespace+":"+d.spec.ServiceAccount)
	}
	if d.spec.TrustAny {
		return kit.PodIdentityTrust()
	}
	return kit.PodIdentityTrustFor(d.Input, d.spec.Namespace, d.spec.ServiceAccount)
}

func (d *design) addRole(ctx context.Context) error {
	d.role = iam.Role{
		AWS: d.AWS, Name: d.roleName(), Path: d.IAM.PathFor("/"), MaxSession: sessionSeconds, Tags: d.spec.Tags,
		Description: fmt.Sprintf("For the pods of %s on %s", d.spec.subject(), d.AWS.Cluster), Trust: policydoc.New(d.trust(d.mode)),
	}
	if d.liveRole.Exists() && (d.Adopt || d.HoldsAs(d.role.Key(), plan.Adopted)) {
		d.role.Path = aws.ToString(d.liveRole.Path) // IAM cannot move it.
		if d.IAM.Boundary == "" {
			d.role.Boundary = d.liveRole.Boundary() // A spec cannot name one.
		}
		if err := d.ExemptIfAdopted(ctx, d.role, d.role.Path); err != nil {
			return err
		}
	}
	if d.spec.TrustAny && d.mode == podIdentity {
		d.Report(plan.Warning("wide_trust", "trust_any_association", "Any service account of any cluster that is associated with the role %s may assume it.", d.role.Name).
			WithRemedy("Leave trust_any_association out once no other association has the role."))
	}
	if live := aws.ToString(d.liveRole.RoleName); live != "" && live != d.role.Name {
		d.Report(plan.Blocker("immutable_field", "role_name", "The role is named %s, and would now be %s. Running pods and resource policies know it by its name.", live, d.role.Name).
			WithRemedy("Set role_name to %s, or remove the enablement and ask again.", live))
	}
	if d.checkARNs(); d.Blocked() {
		return nil
	}

	preset, err := d.presetStatements()
	if err != nil {
		return err
	}
	var needs []plan.Key
	for _, policy := range slices.Concat(d.policiesFor(d.spec.Preset, preset), d.policiesFor("statements", kit.Policies(d.spec.Statements))) {
		if err := d.ExemptIfAdopted(ctx, policy, policy.Path); err != nil {
			return err
		}
		policy.Path = d.PathBeside(policy.Key(), d.role.Key(), policy.Path)
		d.Report(d.RulesFor(policy.Key()).Conform(policy.Key(), policy.Path, &policy.Tags)...)
		d.role.Policies, needs = append(d.role.Policies, policy.Attachment()), append(needs, d.Want(purposePolicy, plan.Exclusive, policy))
	}
	for _, arn := range sets.List(sets.New(d.spec.Policies...)) {
		d.role.Policies = append(d.role.Policies, iam.Attachment{ARN: arn})
	}
	d.Report(d.RulesFor(d.role.Key()).ConformRole(&d.role)...)
	d.checkStatements(preset)
	if d.mode == irsa {
		needs = append(needs, d.WantOIDCProvider(d.spec.Tags))
	}
	var role plan.Resource = d.role
	if d.isLeaving(d.mode.other()) {
		role = d.movingRole()
	}
	d.Want(purposeRoleOf+d.spec.subject(), plan.Exclusive, role, needs...)
	return d.checkPermissions(ctx)
}

// policiesFor splits the statements of one source to fit.
func (d *design) policiesFor(source string, statements []policydoc.Statement) []iam.Policy {
	documents, err := policydoc.Split(statements)
	if err != nil {
		d.Report(plan.Blocker("policy_too_large", source, "The role's permissions do not fit: %v.", err).
			WithRemedy("Give shorter statements, for example with wildcards."))
	}
	policies := make([]iam.Policy, len(documents))
	for i, document := range documents {
		name := d.role.Name + "-" + source
		if len(documents) > 1 {
			name += kit.PartSuffix(i, document)
		}
		policies[i] = iam.Policy{AWS: d.AWS, Name: name, Path: d.role.Path, Description: d.role.Description, Document: document, Tags: d.spec.Tags, Role: d.role.Name}
	}
	return policies
}
