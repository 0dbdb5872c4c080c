package addon

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The pins. Each holds JSON, so the field names of settings and change are a format.
const (
	settingsPin = "settings"
	changePin   = "change"
)

// The pins that an upgrade gives a request, so that its plan is the one that was previewed.
const (
	// versionPin is what an alias stands for, and viaPin the versions on the way, with spaces between.
	versionPin = "version"
	viaPin     = "via"
	// overwritePin is for a request after another, which may take the last field from another manager before its turn.
	overwritePin = "overwrite"
)

// settings are what the add-on should be. The next request starts from them.
type settings struct {
	eks.AddonSettings
	Namespace string `json:"namespace"`
	// Kept are the values that were taken over, and that the spec says nothing of.
	Kept     map[string]any `json:"kept,omitempty"`
	Identity identity       `json:"identity"`
	// WasSelfManaged says that the software was there before the add-on.
	WasSelfManaged bool `json:"was_self_managed,omitempty"`
	Preserve       bool `json:"preserve,omitempty"`
}

// change is how one run gets there. Once it has begun, the world no longer shows that. From, Via, Replaces and Edits are as in eks.AddonChange.
type change struct {
	From      string   `json:"from,omitempty"`
	Via       []string `json:"via,omitempty"`
	Replaces  []string `json:"replaces,omitempty"`
	Edits     []string `json:"edits,omitempty"`
	Overwrite bool     `json:"overwrite,omitempty"`
	Probe     bool     `json:"probe,omitempty"`
	// NoNodes says that its pods have nowhere to run, so the run does not wait for them.
	NoNodes bool `json:"no_nodes,omitempty"`
	// Restarts are the workloads whose IRSA role changes, for which EKS restarts no pod.
	Restarts []restart `json:"restarts,omitempty"`
	// Before is what an abort goes back to, if it can.
	Before *eks.AddonSettings `json:"before,omitempty"`
}

type restart struct {
	Kind           string `json:"kind"`
	Name           string `json:"name"`
	ServiceAccount string `json:"service_account"`
}

// readPin gives nil for a pin that is not there.
func readPin[Value any](pins plan.Pins, name string) (value *Value) {
	_ = json.Unmarshal([]byte(pins[name]), &value) // Only build writes them.
	return value
}

// request is what every decision starts from.
type request struct {
	in    kind.Input
	spec  spec
	facts facts
	// last is nil until a request has succeeded.
	last *settings
}

func newRequest(in kind.Input) *request {
	return &request{in: in, spec: parseSpec(in.Spec), last: lastSettings(in)}
}

func lastSettings(in kind.Input) *settings {
	if in.LastSpec == nil {
		return nil
	}
	return readPin[settings](in.LastPins, settingsPin)
}

func (r *request) key() plan.Key { return eks.Addon{Name: r.spec.Addon}.Key() }

// addonRecord is the enablement's record of the add-on that it is for. The agent that it relies on is another.
func addonRecord(in kind.Input) (plan.Record, bool) {
	return lo.Find(in.Records, func(record plan.Record) bool {
		return record.Key.Type() == eks.AddonType && record.Sharing == plan.Exclusive
	})
}

// isSettled tells whether the run has begun on the add-on, and so goes by its pins alone.
func (r *request) isSettled() bool { return r.in.Run.Aborting() || r.in.Run.Begun(r.key()) }

func (r *request) isOurs() bool {
	return r.facts.live != nil && plan.OwnerOf(r.facts.live.Tags) == r.in.Owner
}

// isPrerequisite tells whether Fitout installed the add-on for other enablements. Taking that over needs no `adopt`.
func (r *request) isPrerequisite() bool {
	return r.facts.live != nil && plan.OwnerOf(r.facts.live.Tags) == r.in.Owner.Shared() && !r.in.Guest
}

func (r *request) adopts() bool {
	return r.isPrerequisite() || r.facts.live != nil && r.in.Adopts(r.key(), plan.OwnerOf(r.facts.live.Tags))
}

func (r *request) isSomeoneElses() bool { return r.facts.live != nil && !r.isOurs() && !r.adopts() }

// isInstalled is false for an add-on that is on its way out.
func (r *request) isInstalled() bool {
	going := []ekstypes.AddonStatus{ekstypes.AddonStatusDeleting, ekstypes.AddonStatusDeleteFailed}
	return r.facts.live != nil && !slices.Contains(going, r.facts.live.Status)
}

// hasCopy tells whether some of the add-on's objects are there without it.
func (r *request) hasCopy() bool { return r.facts.live == nil && len(r.facts.objects) > 0 }

func (r *request) namespace() string {
	if live := r.facts.live; live != nil && live.NamespaceConfig != nil && aws.ToString(live.NamespaceConfig.Namespace) != "" {
		return *live.NamespaceConfig.Namespace
	}
	return cmp.Or(r.facts.offer.Namespace, lo.FromPtr(r.last).Namespace, metav1.NamespaceSystem)
}
