// Package kind is the contract that every kind keeps. Each kind is a package below, `all` lists them, and `kit` has their shared parts.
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
	"github.com/fitout-eks/fitout/internal/tfstate"
)

// Kind turns a spec and facts about a cluster into resources and findings. It reads, and never writes.
type Kind interface {
	Describe() Descriptor
	// Validate finds the errors in a spec that its schema cannot express. It needs no cluster.
	Validate(spec json.RawMessage) input.Errors
	// Build gathers facts about the cluster, and says from those what the enablement should consist of.
	Build(ctx context.Context, in Input) (plan.DesiredState, error)
}

// Descriptor is all that the services, the pages and the command line know of a kind.
type Descriptor struct {
	// Name is the one in a request, such as "node-pool". It is stored, and is part of the ownership tags.
	Name string
	// Title names the kind within a sentence, such as "node pool" or "Karpenter".
	Title string
	// Spec and Outputs name schemas of the OpenAPI document.
	Spec, Outputs input.Schema
	// FreeForm lists the fields of a spec that take any text, and so may hold a secret, as JSON pointers.
	FreeForm []string
	// FreeFormOutputs lists the outputs that repeat those fields, beside the charts that are handed over.
	FreeFormOutputs []string
	// VersionOutputs are the outputs that may have the version that runs. Pages show the first that is set.
	VersionOutputs []string
	// Assesses says what an Assessor looks at, such as "managed node groups".
	Assesses string
	// UpgradeOnly says that only an upgrade asks for it. Its steps are one-shot, so it leaves no enablement.
	UpgradeOnly bool
}

// The actions of a request. A release stops managing an enablement, and deletes nothing.
const (
	ActionApply   = "apply"
	ActionRemove  = "remove"
	ActionRelease = "release"
)

// Namer is a kind whose enablements are named after something in their spec, unless a request gives a name.
type Namer interface {
	DefaultName(spec json.RawMessage) string
}

// Namespaced is a kind that acts within namespaces, to which a grant on a shared cluster can limit it.
type Namespaced interface {
	// Namespaces is empty for no spec. A name may have wildcards, and "*" also stands for the whole cluster.
	Namespaces(spec json.RawMessage) []string
}

// Assessor is a kind that can say what needs attention on a cluster. It only reads.
type Assessor interface {
	Kind
	Assess(ctx context.Context, assessment *Assessment)
}

// Importer is a kind that can take over resources of a Terraform state.
type Importer interface {
	// Import adds a request for each thing that it can adopt, and says why it leaves what only looks like one.
	Import(reader *tfstate.Reader)
}

// ReleaseChecker is a kind that can leave things halfway, in a state that only Fitout would undo.
type ReleaseChecker interface {
	// CheckRelease finds the reasons against a release. It is called only while the cluster exists.
	CheckRelease(ctx context.Context, in Input) ([]plan.Finding, error)
}

// Input is all that a kind is told.
type Input struct {
	AWS cloud.Target
	// WriteRoleARN is the role that runs act as. It is empty where they use Fitout's own identity.
	WriteRoleARN string
	// Cluster is nil for a removal after the cluster has gone.
	Cluster *ekstypes.Cluster
	// Kube dials the cluster's Kubernetes API on first use. A request for AWS resources alone must leave it unused.
	Kube   *kube.Cluster
	Charts *helm.Sources
	// Name and Owner are the enablement's.
	Name  string
	Owner plan.Owner
	// Spec is valid. It is nil for a removal, which wants no resources and only a guard.
	Spec json.RawMessage
	// LastSpec is that of the last request that succeeded, if any. RemovalSpec is what a removal came with, which may be empty.
	LastSpec, RemovalSpec json.RawMessage
	// Pins bind, since they are an approved plan's. LastPins are those of the last request that succeeded.
	Pins, LastPins plan.Pins
	Records        []plan.Record
	IAM            IAMRules
	Run            plan.Run
	// Ahead is set in the preview of a later stage.
	Ahead *Ahead
	// Unfinished says that an earlier run has left something half done.
	Unfinished bool
	// Adopt is the request's. Guest, UsedByOthers and HeldByOthers are as in plan.Inventory.
	Adopt, Guest bool
	UsedByOthers []plan.Key
	HeldByOthers map[plan.Key]string
}

// Adopts tells whether the request takes over a resource whose ownership tags name the found owner.
func (in Input) Adopts(key plan.Key, found plan.Owner) bool {
	return in.Adopt && found.IsAdoptableBy(in.Owner) && in.HeldByOthers[key] == ""
}

// Owns tells whether the enablement has made or adopted a resource.
func (in Input) Owns(key plan.Key) bool {
	return in.HoldsAs(key, plan.Created) || in.HoldsAs(key, plan.Adopted)
}

// HoldsAs tells whether a resource is on record with the given ownership.
func (in Input) HoldsAs(key plan.Key, ownership plan.Ownership) bool {
	return slices.ContainsFunc(in.Records, func(record plan.Record) bool { return record.Key == key && record.Ownership == ownership })
}

// Recorded tells whether the enablement has a resource on record, with any ownership.
func (in Input) Recorded(key plan.Key) bool {
	return slices.ContainsFunc(in.Records, func(record plan.Record) bool { return record.Key == key })
}

// KubernetesVersion is the cluster's, such as "1.34".
func (in Input) KubernetesVersion() string { return aws.ToString(in.Cluster.Version) }

// IPFamily is that of the cluster's pods.
func (in Input) IPFamily() ekstypes.IpFamily {
	if network := in.Cluster.KubernetesNetworkConfig; network != nil {
		return cmp.Or(network.IpFamily, ekstypes.IpFamilyIpv4)
	}
	return ekstypes.IpFamilyIpv4
}
