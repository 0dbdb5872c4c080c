package adot

import (
	"slices"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

const sessionSeconds = 3600

func allow(resource string, actions ...string) policydoc.Statement {
	return policydoc.Statement{Effect: policydoc.Allow, Action: actions, Resource: policydoc.Values{resource}}
}

// allowLogging covers one group, which the collector makes on first use. IAM matches the group itself by that pattern too.
func (d *design) allowLogging(group string) policydoc.Statement {
	return allow(d.AWS.ARN("logs", "log-group:"+group+":*"), "logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents")
}

// addCollectorRole wants a role that only the collector's service account can assume. It returns the last step that this takes.
func (d *design) addCollectorRole(c *collector, purpose string, identity plan.Key) (iam.Role, plan.Key) {
	path := d.IAM.PathFor("/")
	name := d.DerivedName("ADOT-"+c.signal+"-"+d.AWS.Cluster, kind.MaxRoleName, "adot "+purpose+" "+path)
	description := "ADOT " + purpose
	policy := iam.Policy{AWS: d.AWS, Name: name, Path: path, Description: description, Document: policydoc.New(c.grants...), Tags: d.spec.Tags, Role: name}
	role := iam.Role{
		AWS: d.AWS, Name: name, Path: path, Description: description, MaxSession: sessionSeconds, Tags: d.spec.Tags,
		Trust: policydoc.New(d.collectorTrust(c)), Policies: []iam.Attachment{policy.Attachment()},
	}
	d.Report(slices.Concat(d.IAM.Conform(policy.Key(), path, &policy.Tags), d.IAM.ConformRole(&role))...)

	needs := []plan.Key{d.Want(purpose+"'s policy", plan.Exclusive, policy)}
	if c.byIRSA() {
		return role, d.Want(purpose+"'s role", plan.Exclusive, role, append(needs, identity)...)
	}
	association := eks.PodIdentity{AWS: d.AWS, Namespace: c.Namespace, ServiceAccount: c.Name, RoleARN: role.ARN(), Tags: d.spec.Tags}
	return role, d.Want(kit.PurposeAssociation, plan.Exclusive, association, d.Want(purpose+"'s role", plan.Exclusive, role, needs...))
}

func (d *design) collectorTrust(c *collector) policydoc.Statement {
	if c.byIRSA() {
		return kit.IRSATrust(d.Input, "StringEquals", c.Namespace+":"+c.Name)
	}
	return kit.PodIdentityTrustFor(d.Input, c.Namespace, c.Name)
}
