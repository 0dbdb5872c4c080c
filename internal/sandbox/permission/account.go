package permission

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// EnforceTag is the key of the tag that holds a role to its policies. Any other role may do everything.
const EnforceTag = "sandbox:enforce"

// Account looks up what a decision depends on.
type Account struct {
	wire.Scope
	// Serve answers a call as the account's administrator.
	Serve func(context.Context, *wire.Request) (*wire.Response, error)
}

type tag struct{ Key, Value string }

// entity is a role or an instance profile.
type entity struct {
	ARN      string `xml:"Arn"`
	Boundary string `xml:"PermissionsBoundary>PermissionsBoundaryArn"`
	Role     string `xml:"Roles>member>Arn"`
	Tags     []tag  `xml:"Tags>member"`
}

// query leaves the result as it is where the service does not know what is asked for.
func (a Account) query(ctx context.Context, service, operation string, form url.Values, result any) error {
	form.Set("Action", operation)
	answer, err := a.Serve(ctx, &wire.Request{
		Scope: a.Scope, Service: service, Operation: operation, Form: form, Body: []byte(form.Encode()),
		Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
	})
	if isRefusal(err) || err == nil && answer.Status != http.StatusOK {
		return nil
	}
	if err == nil {
		err = xml.Unmarshal(answer.Body, result)
	}
	if err != nil {
		return fmt.Errorf("look up %s: %w", operation, err)
	}
	return nil
}

func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*wire.Error](err)
	return ok && refusal.Status < http.StatusInternalServerError
}

func (a Account) arn(service, resource string) string {
	region := a.Region
	if service == "iam" {
		region = ""
	}
	return fmt.Sprintf("arn:%s:%s:%s:%s:%s", a.Partition(), service, region, a.Account, resource)
}

// role gives one that does not exist no path, as IAM does.
func (a Account) role(ctx context.Context, name string) (entity, error) {
	answer := struct {
		Role entity `xml:"GetRoleResult>Role"`
	}{entity{ARN: a.arn("iam", "role/"+name)}}
	err := a.query(ctx, "iam", "GetRole", url.Values{"RoleName": {name}}, &answer)
	return answer.Role, err
}

func (a Account) instanceProfile(ctx context.Context, name string) (entity, error) {
	answer := struct {
		Profile entity `xml:"GetInstanceProfileResult>InstanceProfile"`
	}{entity{ARN: a.arn("iam", "instance-profile/"+name)}}
	err := a.query(ctx, "iam", "GetInstanceProfile", url.Values{"InstanceProfileName": {name}}, &answer)
	return answer.Profile, err
}

// IsEnforced tells whether a role has the EnforceTag.
func (a Account) IsEnforced(ctx context.Context, roleName string) (bool, error) {
	role, err := a.role(ctx, roleName)
	return resourceKeys(role.Tags).valuesOf("aws:ResourceTag/"+EnforceTag) != nil, err
}

// RightsOf reads a role's policies and its boundary.
func (a Account) RightsOf(ctx context.Context, roleName string) (*Rights, error) {
	role, err := a.role(ctx, roleName)
	if err != nil {
		return nil, err
	}
	var found struct {
		Attached []string `xml:"ListAttachedRolePoliciesResult>AttachedPolicies>member>PolicyArn"`
		Inline   []string `xml:"ListRolePoliciesResult>PolicyNames>member"`
		Version  string   `xml:"GetPolicyResult>Policy>DefaultVersionId"`
		Managed  []string `xml:"GetPolicyVersionResult>PolicyVersion>Document"`
		Embedded []string `xml:"GetRolePolicyResult>PolicyDocument"`
	}
	var faults []error
	ask := func(operation string, form url.Values) {
		faults = append(faults, a.query(ctx, "iam", operation, form, &found))
	}
	ask("ListAttachedRolePolicies", url.Values{"RoleName": {roleName}})
	ask("ListRolePolicies", url.Values{"RoleName": {roleName}})
	askManaged := func(arn string) {
		ask("GetPolicy", url.Values{"PolicyArn": {arn}})
		ask("GetPolicyVersion", url.Values{"PolicyArn": {arn}, "VersionId": {found.Version}})
	}
	parse := func(texts []string) (policies Policies) {
		for _, text := range texts {
			document, err := policydoc.ParseEncoded(text)
			policies, faults = append(policies, document.Statement...), append(faults, err)
		}
		return policies
	}
	for _, arn := range found.Attached {
		askManaged(arn)
	}
	for _, name := range found.Inline {
		ask("GetRolePolicy", url.Values{"RoleName": {roleName}, "PolicyName": {name}})
	}
	rights := &Rights{Policies: parse(append(found.Managed, found.Embedded...))}
	if role.Boundary != "" {
		found.Managed = nil
		askManaged(role.Boundary)
		rights.Boundary = parse(found.Managed)
	}
	return rights, errors.Join(faults...)
}
