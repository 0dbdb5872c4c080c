// Package kind says what a kind is, and holds what kinds have in common. Each kind is a package below.
package kind

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/input"
	"github.com/fitout-eks/fitout/internal/kube"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/helm"
)

// Kind turns a spec and facts about a cluster into resources and findings. It reads, and never writes.
type Kind interface {
	// Schema names the spec's schema in the OpenAPI document.
	Schema() input.Schema
	// Validate finds the faults of a spec that its schema cannot express. It needs no cluster.
	Validate(spec json.RawMessage) input.Errors
	// FreeForm lists the fields of a spec that take any text, and so may hold a secret, as JSON pointers.
	FreeForm() []string
	// Build says what the enablement should consist of.
	Build(ctx context.Context, in Input) (plan.DesiredState, error)
}

// Namer is a kind whose enablements are named after something in their spec, unless a request gives a name.
type Namer interface {
	DefaultName(spec json.RawMessage) string
}

// Namespaced is a kind that acts within one namespace, to which a grant on a shared cluster can limit it.
type Namespaced interface {
	// Namespace is empty for no spec.
	Namespace(spec json.RawMessage) string
}

// ReleaseChecker is a kind that can leave things halfway, in a state that only Fitout would undo.
type ReleaseChecker interface {
	// CheckRelease finds the reasons against letting go. It is asked only while the cluster is there.
	CheckRelease(ctx context.Context, in Input) ([]plan.Finding, error)
}

// Input is all that a kind is told.
type Input struct {
	AWS cloud.Target
	// Cluster is nil for a removal after the cluster has gone.
	Cluster *ekstypes.Cluster
	// Kube dials the cluster's Kubernetes API on first use. A design of AWS resources alone must leave it unused.
	Kube   *kube.Cluster
	Charts *helm.Sources
	// Name and Owner are the enablement's.
	Name  string
	Owner plan.Owner
	// Spec has passed its checks. It is nil for a removal, which wants no resources and only a guard.
	Spec json.RawMessage
	// LastSpec is that of the last request that succeeded, if any. RemovalSpec is what a removal came with, which may be empty.
	LastSpec, RemovalSpec json.RawMessage
	// Pins bind, since they are an approved plan's. LastPins are those of the last request that succeeded.
	Pins, LastPins plan.Pins
	Records        []plan.Record
	IAM            IAMRules
	Run            plan.Run
	// Unfinished says that an earlier run has left something half done.
	Unfinished bool
	// Adopt is the request's. Guest, UsedByOthers and HeldByOthers are as in plan.Inventory.
	Adopt, Guest bool
	UsedByOthers []plan.Key
	HeldByOthers map[plan.Key]string
}

// Adopts tells whether the request takes over a resource that is marked as the found owner's.
func (b Input) Adopts(key plan.Key, found plan.Owner) bool {
	return b.Adopt && found.IsAdoptableBy(b.Owner) && b.HeldByOthers[key] == ""
}

// Owns tells whether the enablement has made or adopted a resource.
func (b Input) Owns(key plan.Key) bool {
	return b.HoldsAs(key, plan.Created) || b.HoldsAs(key, plan.Adopted)
}

// HoldsAs tells whether a resource is on record in one way.
func (b Input) HoldsAs(key plan.Key, ownership plan.Ownership) bool {
	return slices.ContainsFunc(b.Records, func(record plan.Record) bool { return record.Key == key && record.Ownership == ownership })
}

// Recorded tells whether the enablement holds a resource, in whatever way.
func (b Input) Recorded(key plan.Key) bool {
	return slices.ContainsFunc(b.Records, func(record plan.Record) bool { return record.Key == key })
}

// KubernetesVersion is the cluster's, such as "1.34".
func (b Input) KubernetesVersion() string { return aws.ToString(b.Cluster.Version) }

// IPFamily is that of the cluster's pods.
func (b Input) IPFamily() ekstypes.IpFamily {
	if network := b.Cluster.KubernetesNetworkConfig; network != nil {
		return cmp.Or(network.IpFamily, ekstypes.IpFamilyIpv4)
	}
	return ekstypes.IpFamilyIpv4
}

// NotLookingInside is why checks are skipped for a spec that leaves Kubernetes to others.
const NotLookingInside = "it does not look into the cluster"

// Check is a look at the account that only yields findings.
type Check struct {
	// About completes "Fitout could not check".
	About string
	Run   func(ctx context.Context) ([]plan.Finding, error)
}

// RunChecks runs checks at the same time. One that Fitout lacks the right to run says so in a warning.
func RunChecks(ctx context.Context, checks ...Check) ([]plan.Finding, error) {
	findings := make([][]plan.Finding, len(checks))
	err := cloud.Each(checks, func(i int, check Check) (err error) {
		findings[i], err = check.Run(ctx)
		if failure, _ := cloud.Classify(err); failure.Denied {
			findings[i] = append(findings[i], plan.Skipped("", check.About, failure.Message).WithRemedy("%s", failure.Remedy))
			return nil
		}
		return err
	})
	return slices.Concat(findings...), err
}
