package nodepool

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/kind/kit/podcheck"
	"github.com/fitout-eks/fitout/internal/kind/kit/prelaunch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The purposes are stored in records.
const (
	purposeRole        = "node role"
	purposeRoleMapping = "node role's line in aws-auth"
	purposeTemplate    = "launch template"
	purposeGroup       = "node group"
	purposeTags        = "tags of the Auto Scaling group"
	purposeHold        = "hold on the autoscaler"
	purposeUnhold      = "end of the hold on the autoscaler"
	purposeMove        = "move of the pods"
	purposeMoveBack    = "move of the pods back"
	purposeOldGroup    = "emptied node group"
)

// These pin what a drain may do beyond the ordinary.
const (
	disruptsPin = "disrupts"
	growsPin    = "adds nodes"
)

// steps adds the resources of a change to its builder, and has the parts of a desired state that a builder does not take.
type steps struct {
	*change
	// checked is what the pod checks have found.
	checked podcheck.Result
	// makesNewRole says that a replacement makes the role, which its rollback then deletes.
	makesNewRole bool
	deletions    []plan.Deletion
	rollback     *plan.Rollback
}

func addSteps(c *change, checked podcheck.Result) *steps {
	s := &steps{change: c, checked: checked}
	if c.isRemoval() {
		s.addMove()
		return s
	}
	group := s.addGroup()
	tags := c.Want(purposeTags, plan.OneShot, scalingTags(c), group)
	probe := s.addProbe(group)
	if c.move != nil {
		unhold := c.Want(purposeUnhold, plan.OneShot, autoscaling.Hold{AWS: c.AWS, NodeGroup: c.target}, group)
		s.addMove(group, tags, probe, unhold)
	}
	return s
}

// addGroup adds the group that stays, with its role and its launch template.
func (s *steps) addGroup() plan.Key {
	group := eks.NodeGroup{
		AWS: s.AWS, Run: s.Run, Name: s.target, GroupSettings: s.want.GroupSettings, StartSize: s.startSize(),
		AuthenticationMode: eks.ModeOf(s.Cluster),
		Force:              s.spec.Force && !s.guarded, OwnsRole: isOwnRole(s.request, s.want.RoleARN), BeforeRoll: alarmGate(s.AWS, s.spec.Alarms),
		Reversible: s.isReversible(), RollsAgain: s.rollsAgain && !s.makesGroup(),
	}
	ownPods := newDrain(s.request, []string{s.target}, nil)
	if s.spec.Manage {
		group.BeforeDeletion = ownPods.RemainingPod
	}
	if s.guarded {
		settings := ownPods.Settings
		settings.Alarms = nil // The group reads them itself.
		settings.Disrupts = s.pinDisrupted()
		group.Guard = drain.Guard{Kube: s.Kube, Run: s.Run, Settings: settings}
	}
	needs := []plan.Key{s.addRole()}
	if s.makesGroup() || s.pool.hasOwnTemplate {
		group.Template = &ec2.LaunchTemplate{
			AWS: s.AWS, Name: templateName(s.Input, s.target), Content: s.want.template, Tags: s.spec.Tags, OwnUserData: lo.FromPtr(s.spec.UserData) != "",
		}
		needs = append(needs, s.Want(purposeTemplate, plan.Exclusive, *group.Template))
	} else {
		group.InstanceTypes = s.pool.base.InstanceTypes // They may be in its template.
	}
	saveShape(s.change, group.Template)
	// Of all groups, only the one that the spec names is ever taken over.
	adopt := s.target == s.spec.NodeGroup || s.Recorded(group.Key())
	return s.WantResource(plan.DesiredResource{Resource: group, Purpose: purposeGroup, Sharing: plan.Exclusive, Needs: needs, Adopt: adopt})
}

// addProbe adds a probe where nodes are launched, and for a first group whose own run did not get as far as to prove it.
func (s *steps) addProbe(group plan.Key) plan.Key {
	launches := s.class >= rolling || s.LastSpec == nil && s.HoldsAs(group, plan.Created)
	mayHaveNodes := s.sizeAfterwards() > 0 || s.Ahead != nil // An empty group may have grown by its turn.
	due := launches && mayHaveNodes && s.spec.Probe && s.spec.Manage
	if due && s.want.isWindows() {
		s.Report(launch.NoProbeOnWindows())
		return ""
	}
	probe := launch.NewProbe(&s.Builder)
	probe.NodeGroup, probe.Timeout = s.target, s.spec.ReadyTimeout.value()
	return launch.WantProbe(&s.Builder, due, plan.DesiredResource{Resource: probe, Needs: []plan.Key{group}})
}

// addMove empties the old groups, if there are any, once the steps that it needs are done. Then it deletes them.
func (s *steps) addMove(needs ...plan.Key) {
	if s.move == nil {
		return
	}
	if !s.spec.Manage {
		s.Report(plan.Blocker("needs_kubernetes", "manage_kubernetes",
			"Pods have to be moved off the group's nodes, which takes the cluster's Kubernetes API.").
			WithRemedy("Set manage_kubernetes to true. For a private endpoint, have an admin set the cluster's proxy_url."))
		return
	}
	s.Pin(fromPin, strings.Join(s.move.from, " "))
	s.Pin(toPin, s.move.to)
	prepared := slices.Clone(needs)
	for _, name := range s.move.from {
		prepared = append(prepared, s.Want(purposeHold, plan.OneShot, autoscaling.Hold{AWS: s.AWS, NodeGroup: name, Held: true}, needs...))
	}
	pods := newDrain(s.request, s.move.from, strings.Fields(s.move.to))
	pods.Disrupts, pods.Grows = s.pinDisrupted(), mayAddNodes(s.change)
	if pods.Grows {
		s.SetPin(growsPin, "true")
	}
	s.move.pools = prelaunch.Choose(&s.Builder, s.checked.Destinations, s.spec.Probe)
	pods.NodePools = s.move.pools.All
	s.Want(purposeMove, plan.OneShot, pods, s.move.pools.Want(&s.Builder, pods, prepared...)...)

	var deleted []plan.Key
	for _, name := range s.move.from {
		old := eks.NodeGroup{AWS: s.AWS, Run: s.Run, Name: name, BeforeDeletion: pods.WhyNotDelete}
		s.deletions = append(s.deletions, plan.Deletion{
			Key: old.Key(), Resource: old, Purpose: purposeOldGroup, After: []plan.Key{pods.Key()}, Replaced: s.move.to != "",
		})
		deleted = append(deleted, old.Key())
	}
	// A move to the group that the pool started from is itself the rollback.
	if base := s.pool.base; base != nil && base.name != s.move.to {
		s.rollback = plan.NewRollback(rollbackDesiredState(s.request, s.move, s.makesNewRole), deleted)
		s.rollback.Spec = rollbackSpec(s.request, base)
	}
}

// pinDisrupted gives the workloads whose gap or loss the plan names. A run goes by its approved plan, whatever has appeared since.
func (s *steps) pinDisrupted() []string {
	names := s.checked.Disrupted
	if s.Run.InProgress() {
		names = strings.Fields(s.Pins[disruptsPin])
	}
	if len(names) > 0 {
		s.SetPin(disruptsPin, strings.Join(names, " "))
	}
	return names
}

// mayAddNodes tells whether a move grows the group that it goes to, when a pod finds no room.
func mayAddNodes(c *change) bool {
	if c.Run.InProgress() {
		return c.Pins[growsPin] != ""
	}
	// A full group may have shrunk by the turn of a preview.
	return c.move != nil && c.move.to != "" && (c.sizeAfterwards() < c.want.Max || c.Ahead != nil)
}

// newDrain moves pods from some groups to others, with the spec's settings.
func newDrain(r *request, from, to []string) drain.Move {
	s := r.spec
	settings := drain.Settings{
		Pool: r.Name, From: from, To: to, BatchSize: s.BatchSize, Force: s.Force, Alarms: s.Alarms, Itemised: r.upgrade != nil,
		Soak: s.Soak.value(), ReadyTimeout: s.ReadyTimeout.value(), DrainTimeout: s.DrainTimeout.value(),
	}
	for _, waiver := range s.Waivers {
		if slices.Contains([]string{"cannot_schedule", "no_room", "strands_karpenter"}, waiver.Code) {
			settings.Unplaced = append(settings.Unplaced, waiver.Object)
		}
	}
	return drain.Move{Kube: r.Kube, Run: r.Run, Settings: settings}
}
