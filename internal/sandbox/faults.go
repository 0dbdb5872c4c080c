package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/sandbox/wire"
)

// Effect is what a Fault does.
type Effect string

// Effects that decide how a call ends. A call meets at most one: that of the oldest fault that hits it.
const (
	// Throttle refuses the call with the service's own throttling code.
	Throttle Effect = "throttle"
	// ServerError answers 500 and writes nothing.
	ServerError Effect = "server_error"
	// Deny refuses the call with an explicit deny that names the action.
	Deny Effect = "deny"
	// Unauthorized answers a Kubernetes call with a 401, whatever its token.
	Unauthorized Effect = "unauthorized"
	// LoseResponse makes the call, then cuts the connection.
	LoseResponse Effect = "lose_response"
	// HoldResponse makes the call, then holds the answer until the client goes or the fault is removed.
	HoldResponse Effect = "hold_response"
	// HoldRequest holds the call until the fault is removed, then makes it even if the client has gone.
	HoldRequest Effect = "hold_request"
)

// Effects that combine with any other.
const (
	// Latency delays the call by Delay.
	Latency Effect = "latency"
	// Lag hits the calls that create an IAM role, policy, instance profile or attachment, and hides what they
	// made for Delay, or until the fault is removed.
	Lag Effect = "lag"
	// ShortPages makes the lists of IAM, EKS and EventBridge come one item a page.
	ShortPages Effect = "short_pages"
)

// Effects on the add-ons of an account, whoever looks at them. Of a fault's filters only Account applies.
const (
	// AddonPending keeps new add-ons CREATING, and changed ones UPDATING, until the fault is removed.
	AddonPending Effect = "addon_pending"
	// AddonDegraded makes add-ons DEGRADED, with InsufficientNumberOfReplicas, until the fault is removed.
	AddonDegraded Effect = "addon_degraded"
)

// Effects on the managed node groups of an account, whoever makes them. Of a fault's filters Account and NodeGroup apply.
const (
	// NodeGroupFailure ends new groups in CREATE_FAILED with no Nodes, and fails version updates, with Reason as the code.
	NodeGroupFailure Effect = "node_group_failure"
	// NodeGroupPending keeps groups CREATING, UPDATING or DELETING, or only in Status, until the fault is removed.
	NodeGroupPending Effect = "node_group_pending"
	// ShortDrain has a rolling update give up on a drain that gets no further for Delay.
	ShortDrain Effect = "short_drain"
	// SizeLag has EKS repeat the first desired size that it gives for a group, whatever its Auto Scaling group does since.
	SizeLag Effect = "size_lag"
	// ReleaseLag has SSM's newest release of each image published just now, and EKS refuse it. Only Account applies.
	ReleaseLag Effect = "release_lag"
)

// Effects on the versions and insights of an account's clusters. Of a fault's filters Account and Cluster apply.
const (
	// ClusterUpdatePending keeps a cluster's own updates InProgress for Delay, or until the fault is removed.
	ClusterUpdatePending Effect = "cluster_update_pending"
	// StatusLag has a cluster read ACTIVE during its updates.
	StatusLag Effect = "status_lag"
	// ClusterUpdateFailure fails version updates at their end, with Reason as the code. The cluster keeps its version.
	ClusterUpdateFailure Effect = "cluster_update_failure"
	// ClusterIssue adds a health issue, with Reason as the code.
	ClusterIssue Effect = "cluster_issue"
	// StrictSkew refuses an upgrade unless the managed groups and Fargate pods have the cluster's version.
	StrictSkew Effect = "strict_skew"
	// StrictInsights refuses an upgrade without force while an upgrade insight is an ERROR.
	StrictInsights Effect = "strict_insights"
	// StrictGroupRollback refuses to take a group back to a version that is older than the one it was created with.
	StrictGroupRollback Effect = "strict_group_rollback"
	// NewerFeature refuses a rollback, even a forced one, as when the cluster uses a feature that the older version lacks.
	NewerFeature Effect = "newer_feature"
	// RefreshPending keeps a refresh of insights IN_PROGRESS until the fault is removed.
	RefreshPending Effect = "refresh_pending"
	// RefreshFailure ends a refresh of insights in FAILED, and leaves them as they were.
	RefreshFailure Effect = "refresh_failure"
	// ExtraInsight has each refresh find Insight, in place of any of the same name and version.
	ExtraInsight Effect = "extra_insight"
)

// Effects on the pods of an account's clusters. Of a fault's filters Account and Pod apply, and to the first two NodeGroup and Image.
const (
	// PodFailure keeps the containers of pods, old and new, waiting with Reason until the fault is removed.
	PodFailure Effect = "pod_failure"
	// PodDelay keeps pods that start unready for Delay, or until the fault is removed.
	PodDelay Effect = "pod_delay"
	// MissCredentials creates pods without the Pod Identity or IRSA settings that are due to them, as when an
	// association is not live yet. Skip and Times count those pods.
	MissCredentials Effect = "miss_credentials"
)

var (
	outcomeEffects   = []Effect{Throttle, ServerError, Deny, Unauthorized, LoseResponse, HoldResponse, HoldRequest}
	combiningEffects = []Effect{Latency, Lag, ShortPages}
	clusterEffects   = []Effect{
		AddonPending, AddonDegraded, NodeGroupFailure, NodeGroupPending, ShortDrain, SizeLag, ReleaseLag, PodFailure, PodDelay, MissCredentials,
		ClusterUpdatePending, StatusLag, ClusterUpdateFailure, ClusterIssue, StrictSkew, StrictInsights, StrictGroupRollback, NewerFeature,
		RefreshPending, RefreshFailure, ExtraInsight,
	}
)

var pagedDescribes = []string{"DescribeAddonVersions", "DescribeClusterVersions"}

// Fault describes what goes wrong, and for which calls. A filter that is empty matches every call.
type Fault struct {
	Effect Effect `json:"effect"`

	Account       string `json:"account,omitempty"`
	Session       string `json:"session,omitempty"`        // A prefix of the role session's name.
	ExceptSession string `json:"except_session,omitempty"` // A session that is never hit.
	Service       string `json:"service,omitempty"`
	Operation     string `json:"operation,omitempty"`
	WritesOnly    bool   `json:"writes_only,omitempty"`
	Object        string `json:"object,omitempty"`     // A prefix of a Kubernetes call's namespace/name.
	Pod           string `json:"pod,omitempty"`        // A prefix of a pod's name.
	Image         string `json:"image,omitempty"`      // A part of the name of one of a pod's images, such as "coredns:v1.12.4".
	Cluster       string `json:"cluster,omitempty"`    // A prefix of a cluster's name.
	NodeGroup     string `json:"node_group,omitempty"` // A prefix of a node group's name.
	Status        string `json:"status,omitempty"`     // The one state that a NodeGroupPending holds.

	// Skip matching calls pass, and then Times calls are hit. Zero Times means until the fault is removed.
	Skip  int `json:"skip,omitempty"`
	Times int `json:"times,omitempty"`

	// Delay is the length of a Latency, a Lag, a PodDelay, a ShortDrain or a ClusterUpdatePending.
	Delay time.Duration `json:"-"`

	// Reason and Message are those of a PodFailure, where the default reason is CrashLoopBackOff, of a NodeGroupFailure
	// (NodeCreationFailure), of a ClusterUpdateFailure (Unknown) or of a ClusterIssue (Other).
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`

	// Insight is that of an ExtraInsight.
	Insight *Insight `json:"insight,omitempty"`
}

func (f Fault) validate() error {
	switch {
	case !slices.Contains(slices.Concat(outcomeEffects, combiningEffects, clusterEffects), f.Effect):
		return fmt.Errorf("unknown effect %q", f.Effect)
	case f.Service != "" && f.Service != Kubernetes && !wire.Serves(f.Service):
		return fmt.Errorf("unknown service %q", f.Service)
	case f.Skip < 0 || f.Times < 0:
		return errors.New("skip and times cannot be negative")
	case !slices.Contains([]string{"", "CREATING", "UPDATING", "DELETING"}, f.Status):
		return fmt.Errorf("unknown status %q", f.Status)
	case (f.Effect == Latency || f.Effect == Lag || f.Effect == PodDelay || f.Effect == ShortDrain) && f.Delay <= 0:
		return fmt.Errorf("%s needs a delay", f.Effect)
	case f.Effect == ExtraInsight:
		return lo.FromPtr(f.Insight).Validate()
	}
	return nil
}

func (f Fault) matches(call Call) bool {
	switch {
	case slices.Contains(clusterEffects, f.Effect),
		f.Effect == Unauthorized && call.Service != Kubernetes,
		f.Effect == Lag && (call.Service != "iam" || !slices.Contains(laggingWrites, call.Operation)),
		f.Effect == ShortPages && !strings.HasPrefix(call.Operation, "List") && !slices.Contains(pagedDescribes, call.Operation):
		return false
	}
	return f.covers(call.Account) && !f.spares(call.Session) && strings.HasPrefix(call.Session, f.Session) &&
		(f.Service == "" || f.Service == call.Service) &&
		(f.Operation == "" || f.Operation == call.Operation) && strings.HasPrefix(call.Object, f.Object) &&
		(!f.WritesOnly || call.Write)
}

func (f Fault) covers(account string) bool { return f.Account == "" || f.Account == account }

func (f Fault) spares(session string) bool {
	return f.ExceptSession != "" && f.ExceptSession == session
}

// ActiveFault is a Fault that has been added to a sandbox.
type ActiveFault struct {
	id    int
	fault Fault
	set   *faultSet

	hits       atomic.Int64
	removed    chan struct{}
	lateWrites sync.WaitGroup

	// The set's mutex guards these.
	matched     int
	hiddenUntil map[entity]time.Time
	sizes       map[string]int // By a node group's ARN.
}

// AddFault puts a fault into effect.
func (s *Sandbox) AddFault(f Fault) (*ActiveFault, error) {
	if err := f.validate(); err != nil {
		return nil, fmt.Errorf("add a fault: %w", err)
	}
	defer s.faults.changed()
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.lastID++
	active := &ActiveFault{
		id: s.faults.lastID, fault: f, set: &s.faults,
		removed: make(chan struct{}), hiddenUntil: map[entity]time.Time{}, sizes: map[string]int{},
	}
	s.faults.active = append(s.faults.active, active)
	return active, nil
}

// Hits returns how many calls the fault has hit. A lost or held response counts once its write is done.
func (a *ActiveFault) Hits() int { return int(a.hits.Load()) }

// Remove ends the fault and lets its held calls go. It returns when the requests that it held have been served.
// It can be called more than once.
func (a *ActiveFault) Remove() {
	a.set.mu.Lock()
	if i := slices.Index(a.set.active, a); i >= 0 {
		a.set.active = slices.Delete(a.set.active, i, i+1)
		close(a.removed)
	}
	a.set.mu.Unlock()
	a.set.changed()
	a.lateWrites.Wait()
}

// is reports whether the fault, which may be nil, has the effect.
func (a *ActiveFault) is(effect Effect) bool { return a != nil && a.fault.Effect == effect }

// takesTurn counts a match, and reports whether Skip and Times let the fault hit it. The set must be locked.
func (a *ActiveFault) takesTurn() bool {
	a.matched++
	return a.matched > a.fault.Skip && (a.fault.Times == 0 || a.matched <= a.fault.Skip+a.fault.Times)
}

func (a *ActiveFault) hold(ctx context.Context) {
	select {
	case <-a.removed:
	case <-ctx.Done():
	}
}

type faultSet struct {
	mu     sync.Mutex
	active []*ActiveFault
	lastID int
	// changed tells the clusters to look at the faults again.
	changed func()
}

func (s *faultSet) list() []*ActiveFault {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.active)
}

// first returns the oldest fault with the effect that applies, and counts a hit.
func (s *faultSet) first(effect Effect, applies func(Fault) bool) (Fault, bool) {
	for _, a := range s.list() {
		if a.is(effect) && applies(a.fault) {
			a.hits.Add(1)
			return a.fault, true
		}
	}
	return Fault{}, false
}

// strike counts the call against each fault that it matches, and returns the faults that hit it.
func (s *faultSet) strike(call Call) strikes {
	s.mu.Lock()
	defer s.mu.Unlock()
	var struck strikes
	for _, a := range s.active {
		f := a.fault
		if !f.matches(call) || (slices.Contains(outcomeEffects, f.Effect) && struck.outcome() != nil) {
			continue
		}
		if !a.takesTurn() {
			continue
		}
		struck = append(struck, a)
		if a.is(HoldRequest) {
			a.lateWrites.Add(1)
		}
		if !a.is(LoseResponse) && !a.is(HoldResponse) {
			a.hits.Add(1)
		}
	}
	return struck
}

// strikes are the faults that hit one call.
type strikes []*ActiveFault

func (s strikes) with(effect Effect) strikes {
	return lo.Filter(s, func(a *ActiveFault, _ int) bool { return a.is(effect) })
}

// outcome returns the fault that decides how the call ends, or nil.
func (s strikes) outcome() *ActiveFault {
	for _, a := range s {
		if slices.Contains(outcomeEffects, a.fault.Effect) {
			return a
		}
	}
	return nil
}
