// Package workloadidentity is the kind that gives the pods of one service account an IAM role.
package workloadidentity

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

const (
	// The service account follows it. That is stored, and says whose the role is even if no request has succeeded.
	purposeRoleOf     = "role of "
	purposePolicy     = "policy"
	purposeAnnotation = "IRSA annotation"
	purposeTrial      = "trial of a new pod"
	purposeRestart    = "restart"
	purposeOldTrust   = "old trust"
)

// That of the schema Slug.
const maxName = 63

// Kind implements kind.Kind and kind.Namer.
type Kind struct{}

// Describe implements kind.Kind.
func (Kind) Describe() kind.Descriptor {
	return kind.Descriptor{
		Name: "workload-identity", Title: "workload identity", Spec: specSchema, Outputs: "WorkloadIdentityOutputs",
	}
}

// Validate implements kind.Kind.
func (Kind) Validate(raw json.RawMessage) input.Errors { return readSpec(raw).validate() }

// DefaultName implements kind.Namer. Enablements are stored under it: never change it.
func (Kind) DefaultName(raw json.RawMessage) string {
	name := readSpec(raw).ServiceAccount
	if len(name) <= maxName {
		return name
	}
	return kind.WithSuffix(name, fmt.Sprintf("-%.4x", sha256.Sum256([]byte(name))), maxName)
}

type design struct {
	kit.Builder
	spec spec
	mode mode
	role iam.Role

	compute kit.Compute
	// liveRole is empty unless the role exists, and is the enablement's or is being adopted.
	liveRole iam.LiveRole
	// liveAssociation is the service account's, whoever made it.
	liveAssociation *ekstypes.PodIdentityAssociation
	// inside is nil where Fitout has not looked into the cluster.
	inside *inside
}

// Namespace implements kind.Namespaced.
func (Kind) Namespace(raw json.RawMessage) string { return readSpec(raw).Namespace }

// Build implements kind.Kind.
func (Kind) Build(ctx context.Context, in kind.Input) (plan.DesiredState, error) {
	if in.Spec == nil {
		return designRemoval(ctx, in)
	}
	d := &design{Builder: kit.Builder{Input: in}, spec: readSpec(in.Spec)}
	d.InCluster = d.spec.InCluster
	d.checkSubject()
	if err := d.RunInOrder(ctx, d.readAccount, d.lookInside, d.chooseMode, d.addRole); err != nil {
		return plan.DesiredState{}, err
	} else if d.Blocked() {
		return d.Incomplete()
	}
	d.addBinding()
	d.ReportIgnored(specSchema, d.ignoredFields())

	desired, err := d.DesiredState()
	desired.KeepRule = func(_ context.Context, record plan.Record) (string, error) { return d.WhyHandedOver(record), nil }
	desired.Outputs = func(map[plan.Key]plan.Fields) any {
		return api.WorkloadIdentityOutputs{
			RoleARN: d.role.ARN(), RoleName: d.role.Name, Mode: string(d.mode),
			Namespace: d.spec.Namespace, ServiceAccount: d.spec.ServiceAccount, Manifests: lo.EmptyableToPtr(d.Handover.Manifests),
		}
	}
	return desired, err
}

// recordedRole is the role that the enablement holds, if any, and the service account that it is for.
func (d *design) recordedRole() (name, subject string) {
	for _, record := range d.Records {
		if subject, isRole := strings.CutPrefix(record.Purpose, purposeRoleOf); isRole {
			return record.Key.Name(), subject
		}
	}
	return "", ""
}

// checkSubject keeps a request from another team's role: two namespaces may each have a service account of one name.
func (d *design) checkSubject() {
	if _, held := d.recordedRole(); held != "" && held != d.spec.subject() {
		d.Report(plan.Blocker("name_in_use", d.Name, "The enablement %s is for the service account %s, and this request is for %s.", d.Name, held, d.spec.subject()).
			WithRemedy("Give the request a `name` of its own, such as %.*s. A role never moves to another service account.", maxName, d.spec.Namespace+"-"+d.spec.ServiceAccount))
	}
}
