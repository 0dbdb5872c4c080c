package planner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/english"
	"github.com/fitout-eks/fitout/internal/resource"
)

// GatePatience is how long ill health, or a read that fails, may last before it halts an upgrade.
const GatePatience = 5 * time.Minute

// churnPatience is for pods that are being replaced. On a busy cluster one deploy or consolidation follows another, and none is stuck.
const churnPatience = 30 * time.Minute

// Gate tells whether a cluster is as healthy as it was when its upgrade started. It only reads.
type Gate struct {
	Assessment
	Alarms []string
	Since  Baseline
}

// Baseline is a cluster's health at one time. It is stored as JSON.
type Baseline struct {
	At time.Time `json:"at"`
	// Ill names what was unhealthy already.
	Ill []string `json:"ill,omitempty"`
	// Ready counts the ready pods of each workload that had any.
	Ready map[string]int `json:"ready,omitempty"`
	// Updates are the cluster's that had ended and need no second look: all but the one that gave it its version.
	Updates []string `json:"updates,omitempty"`
}

// Health is what a gate has found, in whole sentences.
type Health struct {
	// Halts will not pass by themselves: an alarm that fires or does not exist, or a cluster that is gone.
	Halts []string
	// Worse is what is less healthy than in the baseline.
	Worse []string
	// OnlyChurn says that all of that is pods which are being replaced, and have not had their time yet.
	OnlyChurn bool
	// Unread is what could not be checked.
	Unread []string
	// Updates are those of the cluster that are under way.
	Updates []string
	// UpgradedAt is when the update was created that brought the cluster up to its version. It is zero where there is none.
	UpgradedAt time.Time
}

// Verdict says what an upgrade does at a gate.
type Verdict string

// The verdicts, the gravest first.
const (
	// GateHalt halts it now.
	GateHalt Verdict = "halt"
	// GateUnhealthy and GateUnread may pass, and halt it once they have lasted for Health.Patience.
	GateUnhealthy Verdict = "unhealthy"
	GateUnread    Verdict = "unread"
	// GateBusy has it wait for as long as it takes.
	GateBusy Verdict = "busy"
	GateOpen Verdict = "open"
)

// Verdict is the gravest that applies.
func (h Health) Verdict() Verdict {
	verdict, _ := h.gravest()
	return verdict
}

// Patience is how long the gate may stay closed for such health.
func (h Health) Patience() time.Duration { return lo.Ternary(h.OnlyChurn, churnPatience, GatePatience) }

// Detail gives the first few reasons for the verdict.
func (h Health) Detail() string {
	const most = 5
	_, reasons := h.gravest()
	if len(reasons) > most {
		return fmt.Sprintf("%s There are %d reasons in all.", strings.Join(reasons[:most], " "), len(reasons))
	}
	return strings.Join(reasons, " ")
}

func (h Health) gravest() (Verdict, []string) {
	switch {
	case len(h.Halts) > 0:
		return GateHalt, h.Halts
	case len(h.Worse) > 0 && len(h.Updates) == 0:
		return GateUnhealthy, h.Worse
	case len(h.Unread) > 0 && len(h.Updates) == 0:
		return GateUnread, h.Unread
	case len(h.Updates) > 0: // It drops connections, and may disturb the cluster for longer than GatePatience.
		return GateBusy, h.Updates
	}
	return GateOpen, nil
}

// Baseline reads the cluster's health now. It fails unless it can read all of it.
func (g Gate) Baseline(ctx context.Context) (Baseline, error) {
	live, sighting, err := g.Cluster.Find(ctx, g.Input.AWS.Clients)
	if err != nil {
		return Baseline{}, err
	} else if blocker, unusable := whyUnusable(g.Cluster.Name, live, sighting.Presence); unusable {
		return Baseline{}, errors.New(blocker.Message)
	}
	g.Alarms, g.Since = nil, Baseline{}
	found := g.readVitals(ctx, live)
	if len(found.unread) > 0 {
		return Baseline{}, fmt.Errorf("reading %s: %w", found.unread[0].what, found.unread[0].err)
	}
	return found.baseline(), nil
}

// Run holds the cluster against the baseline. It fails only where EKS does not describe the cluster.
func (g Gate) Run(ctx context.Context) (Health, Sighting, error) {
	live, sighting, err := g.Cluster.Find(ctx, g.Input.AWS.Clients)
	if err != nil {
		return Health{}, sighting, err
	} else if blocker, unusable := whyUnusable(g.Cluster.Name, live, sighting.Presence); unusable {
		return Health{Halts: []string{blocker.Message}}, sighting, nil
	}
	return g.readVitals(ctx, live).judge(g.Since), sighting, nil
}

func (v vitals) baseline() Baseline {
	move, _ := v.updates.LastMove()
	return Baseline{
		At: v.at, Ill: slices.Sorted(maps.Keys(v.illnesses(v.at))), Ready: v.readyPods(), Updates: lo.Without(v.updates.EndedIDs(), move.ID()),
	}
}

func (v vitals) judge(since Baseline) (health Health) {
	for _, alarm := range v.alarms {
		switch alarm.State {
		case "":
			health.Halts = append(health.Halts, fmt.Sprintf("The alarm %s does not exist.", alarm.Name))
		case watchtypes.StateValueAlarm:
			health.Halts = append(health.Halts, fmt.Sprintf("The alarm %s is firing: %s", alarm.Name, english.Sentence(alarm.Reason)))
		}
	}
	illnesses := v.illnesses(since.At)
	for _, name := range slices.Sorted(maps.Keys(illnesses)) {
		if !slices.Contains(since.Ill, name) {
			health.Worse = append(health.Worse, illnesses[name])
		}
	}
	short, replacing := v.shortOfPods(since)
	health.Worse = slices.Concat(health.Worse, short, replacing)
	health.OnlyChurn = len(replacing) > 0 && len(replacing) == len(health.Worse)
	for _, failed := range v.unread {
		health.Unread = append(health.Unread, fmt.Sprintf("Fitout could not check %s: %s", failed.what, resource.Explain(failed.err).Describe()))
	}
	if update, running := v.updates.Running(); running {
		health.Updates = []string{fmt.Sprintf("EKS is at work on %s.", update)}
	} else if v.cluster.Status == ekstypes.ClusterStatusUpdating {
		health.Updates = []string{"EKS is updating the cluster."}
	}
	if move, _ := v.updates.LastMove(); move.Type == ekstypes.UpdateTypeVersionUpdate && !move.IsRunning() {
		health.UpgradedAt = lo.FromPtr(move.CreatedAt)
	}
	return health
}
