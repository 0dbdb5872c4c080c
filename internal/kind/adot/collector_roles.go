package adot

import (
	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/resource/tagset"
)

const sessionSeconds = 3600

func allow(resource string, actions ...string) policydoc.Statement {
	return policydoc.Statement{Effect: policydoc.Allow, Action: actions, Resource: policydoc.Values{resource}}
}

// allowLogging covers one group, which the collector makes on first use. IAM matches the group itself by that pattern too.
func allowLogging(place cloud.Place, group string) policydoc.Statement {
	return allow(place.ARN("logs", "log-group:"+group+":*"), "logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents")
}

// wantCollectorRole wants a role that only the collector's service account can assume. Ready is the last step that this takes.
func wantCollectorRole(b *kit.Builder, c *collector, tags tagset.Tags, identityProvider plan.Key) (roleARN string, ready plan.Key) {
	purpose, path := c.purpose(), b.IAM.PathFor("/")
	name := b.DerivedName("ADOT-"+c.signal+"-"+b.AWS.Cluster, kind.MaxRoleName, "adot "+purpose+" "+path)
	description := "ADOT " + purpose
	policy := iam.Policy{AWS: b.AWS, Name: name, Path: path, Description: description, Document: policydoc.New(c.permissions...), Tags: tags, Role: name}
	role := iam.Role{
		AWS: b.AWS, Name: name, Path: path, Description: description, MaxSession: sessionSeconds, Tags: tags,
		Trust: policydoc.New(collectorTrust(b.Input, c)), Policies: []iam.Attachment{policy.Attachment()},
	}
	b.Report(b.IAM.Conform(policy.Key(), path, &policy.Tags)...)
	b.Report(b.IAM.ConformRole(&role)...)

	b.Want(purpose+"'s policy", plan.Exclusive, policy)
	if c.byIRSA() {
		return role.ARN(), b.Want(purpose+"'s role", plan.Exclusive, role, policy.Key(), identityProvider)
	}
	b.Want(purpose+"'s role", plan.Exclusive, role, policy.Key())
	association := eks.PodIdentity{AWS: b.AWS, Namespace: c.Namespace, ServiceAccount: c.Name, RoleARN: role.ARN(), Tags: tags}
	return role.ARN(), b.Want(kit.PurposeAssociation, plan.Exclusive, association, role.Key())
}

func collectorTrust(in kind.Input, c *collector) policydoc.Statement {
	if c.byIRSA() {
		return kit.IRSATrust(in, "StringEquals", c.Namespace+":"+c.Name)
	}
	return kit.PodIdentityTrustFor(in, c.Namespace, c.Name)
}
