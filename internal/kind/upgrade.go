package kind

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Upgrader is a kind that has a part in a cluster's upgrade. It only reads.
type Upgrader interface {
	Kind
	// PlanUpgrade says what is left to do for a hop, whoever set the cluster up. It is asked again at each gate, and once all
	// is done it has no request and no wait.
	PlanUpgrade(ctx context.Context, upgrade *Upgrade)
}

// UpgradeOptions are the requester's choices. See NewUpgrade in api/openapi.yaml.
type UpgradeOptions struct {
	Adopt   bool              `json:"adopt,omitempty"`
	Alarms  []string          `json:"alarms,omitempty"`
	Images  map[string]string `json:"images,omitempty"`
	Waivers []plan.Waiver     `json:"waivers,omitempty"`
}

// Upgrade collects one kind's part in a hop. Its findings are the assessment's. It is not for concurrent use.
type Upgrade struct {
	*Assessment
	plan.Hop
	Options UpgradeOptions
	// Underway says that the upgrade has started, so only requests, waits and holds are read. A kind leaves out its costly checks.
	Underway bool
	// Approved are, in a rollback, the requests that the upgrade listed for its abort. They know what was there before.
	Approved []plan.Proposal
	// LastPinsOf has the last pins of the enablements in Specs.
	LastPinsOf map[string]plan.Pins
	// Workloads reads the cluster's nodes and pods, once for all kinds. The snapshot is shared, and must not be changed.
	Workloads func() (*workload.Snapshot, error)

	Requests             []plan.StagedRequest
	Waits                []plan.StageWait
	Abort                []plan.Proposal
	Holds, RollbackNeeds []string
}

// Request adds a request to a stage.
func (u *Upgrade) Request(stage plan.Stage, offer Offer) {
	if request, valid := u.proposal(offer); valid {
		u.Requests = append(u.Requests, plan.StagedRequest{Stage: stage, Proposal: request})
	}
}

// OnAbort lists a request that an abort may make. The rollback has to ask for the same, or it waits for a person.
func (u *Upgrade) OnAbort(offer Offer) {
	if request, valid := u.proposal(offer); valid {
		u.Abort = append(u.Abort, request)
	}
}

// ApprovedOffer is the request that the upgrade listed for an enablement's way back.
func (u *Upgrade) ApprovedOffer(name string) (offer Offer, found bool) {
	i := slices.IndexFunc(u.Approved, func(request plan.Proposal) bool { return request.Kind == u.KindName && request.Name == name })
	if i < 0 {
		return Offer{Name: name}, false
	}
	offer.Name, offer.Pins = name, u.Approved[i].Pins
	return offer, json.Unmarshal(u.Approved[i].Spec, &offer.Spec) == nil
}

// Await has a stage wait for a change that is not Fitout's to make, and warns of that. The offer is a request that would make it, if there is one.
func (u *Upgrade) Await(stage plan.Stage, offer Offer, warning plan.Finding) {
	u.Waits = append(u.Waits, plan.StageWait{Stage: stage, Object: warning.Object, Message: warning.Message})
	u.Advise(offer, warning)
}

func (u *Upgrade) proposal(offer Offer) (_ plan.Proposal, valid bool) {
	spec, err := u.validated(offer.Spec)
	if err != nil {
		u.Advise(Offer{}, plan.Blocker("upgrade_request_invalid", u.KindName+"/"+offer.Name, "A spec cannot say what the upgrade needs of it: %v.", err).
			WithRemedy("Change it by a request of your own first."))
	}
	return plan.Proposal{Kind: u.KindName, Name: offer.Name, Adopt: offer.Adopt, Spec: spec, Pins: offer.Pins}, err == nil
}

// Ahead is how earlier stages will have changed the world by the time that a previewed request runs.
type Ahead struct {
	// KubernetesVersion is the cluster's by then, if that changes. Input.Cluster has it too, and LiveVersion has today's.
	KubernetesVersion string `json:"kubernetes_version,omitempty"`
	LiveVersion       string `json:"-"`
	// Earlier are the requests that run on the cluster before this one.
	Earlier []plan.Proposal `json:"earlier,omitempty"`
}

// Previewing gives the input of a request whose turn comes later. An earlier request on its enablement counts as applied.
func (in Input) Previewing(kindName string, ahead Ahead) Input {
	for _, earlier := range ahead.Earlier {
		if earlier.Kind == kindName && earlier.Name == in.Name {
			in.LastSpec, in.Adopt = earlier.Spec, in.Adopt || earlier.Adopt
		}
	}
	if ahead.LiveVersion = in.KubernetesVersion(); ahead.KubernetesVersion != "" {
		cluster := *in.Cluster
		cluster.Version, in.Cluster = &ahead.KubernetesVersion, &cluster
	}
	in.Ahead = &ahead
	return in
}

// AheadOf is the world as an upgrade's earlier requests leave it for the one at an index.
func AheadOf(upgrade plan.Upgrade, index int) Ahead {
	ahead := Ahead{KubernetesVersion: upgrade.VersionAt(upgrade.Requests[index].Stage)}
	for _, earlier := range upgrade.Requests[:index] {
		ahead.Earlier = append(ahead.Earlier, earlier.Proposal)
	}
	return ahead
}
