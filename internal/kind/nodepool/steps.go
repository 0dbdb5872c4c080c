package nodepool

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// The purposes are stored in records.
const (
	purposeRole     = "node role"
	purposeTemplate = "launch template"
	purposeGroup    = "node group"
	purposeTags     = "tags of the Auto Scaling group"
	purposeHold     = "hold on the autoscaler"
	purposeUnhold   = "end of the hold on the autoscaler"
	purposeMove     = "move of the pods"
	purposeOldGroup = "emptied node group"
)

func (d *design) addSteps(context.Context) error {
	group := eks.NodeGroup{
		AWS: d.AWS, Run: d.Run, Name: d.target, GroupSettings: d.want.GroupSettings, StartSize: d.startSize(), Force: d.spec.Force && !d.guarded, OwnsRole: d.makesRole(),
		BeforeRoll: func(ctx context.Context) (string, error) { return cloudwatch.FirstRinging(ctx, d.AWS, d.spec.Alarms) },
	}
	if d.spec.Manage {
		group.BeforeDeletion = d.drain([]string{d.target}).Occupant
	}
	if d.guarded {
		settings := d.drain([]string{d.target}).Settings
		settings.Alarms, settings.Disrupts = nil, d.disrupted() // The group reads the alarms itself.
		group.Guard = drain.Guard{Kube: d.Kube, Run: d.Run, Settings: settings}
	}
	needs := []plan.Key{d.addRole()}
	if d.change >= replacement || d.hasOwnTemplate(d.base) {
		group.Template = &ec2.LaunchTemplate{AWS: d.AWS, Name: d.templateName(d.target), Content: d.want.template, Tags: d.spec.Tags}
		group.Template.OwnUserData = lo.FromPtr(d.spec.UserData) != ""
		needs = append(needs, d.Want(purposeTemplate, plan.Exclusive, *group.Template))
	} else {
		group.InstanceTypes = d.base.InstanceTypes // They may be in its template.
	}
	d.remember(group.Template)
	// Of all groups, only the one that the spec names is ever taken over.
	adopt := d.target == d.spec.NodeGroup || d.Recorded(group.Key())
	d.WantResource(plan.DesiredResource{Resource: group, Purpose: purposeGroup, Sharing: plan.Exclusive, Needs: needs, Adopt: adopt})
	tags := d.Want(purposeTags, plan.OneShot, d.scalingTags(), group.Key())
	probe := d.addProbe(group.Key())
	if d.move != nil {
		d.addMove(group.Key(), tags, probe, d.Want(purposeUnhold, plan.OneShot, autoscaling.Hold{AWS: d.AWS, NodeGroup: d.target}, group.Key()))
	}
	return nil
}

// addProbe is due where nodes are launched, and for a first group whose own run did not get as far as to prove it.
func (d *design) addProbe(group plan.Key) plan.Key {
	launches := d.change >= rolling || d.LastSpec == nil && d.HoldsAs(group, plan.Created)
	due := launches && d.sizeAfterwards() > 0 && d.spec.Probe && d.spec.Manage
	if due && d.isWindows() {
		d.Report(launch.NoProbeOnWindows())
		return ""
	}
	probe := launch.NewProbe(&d.Builder)
	probe.NodeGroup, probe.Timeout = d.target, d.spec.ReadyTimeout.value()
	return launch.WantProbe(&d.Builder, due, plan.DesiredResource{Resource: probe, Needs: []plan.Key{group}})
}

func (d *design) addRemoval(context.Context) error {
	if d.move != nil {
		d.addMove()
	}
	return nil
}

func (d *design) drain(from []string, to ...string) drain.Move {
	s := d.spec
	settings := drain.Settings{
		Pool: d.Name, From: from, To: slices.DeleteFunc(slices.Clone(to), func(name string) bool { return name == "" }),
		BatchSize: s.BatchSize, Soak: s.Soak.value(), ReadyTimeout: s.ReadyTimeout.value(), DrainTimeout: s.DrainTimeout.value(), Force: s.Force, Alarms: s.Alarms,
	}
	for _, waiver := range s.Waivers {
		if waiver.Code == "cannot_schedule" || waiver.Code == "no_room" {
			settings.Unplaced = append(settings.Unplaced, waiver.Object)
		}
	}
	return drain.Move{Kube: d.Kube, Run: d.Run, Settings: settings}
}

// disrupted has the workloads whose gap or loss the plan names. A run goes by its approved plan, whatever has appeared since.
func (d *design) disrupted() []string {
	names := strings.Fields(d.Pins[disruptsPin])
	if !d.Run.InProgress() {
		names = nil
		for _, harm := range d.harms() {
			if harm.isAccepted {
				names = append(names, harm.Object)
			}
		}
	}
	if len(names) > 0 {
		d.SetPin(disruptsPin, strings.Join(names, " "))
	}
	return names
}

func (d *design) grows() bool {
	grows := d.Pins[growsPin] != ""
	if !d.Run.InProgress() {
		grows = d.move.to != "" && d.sizeAfterwards() < d.want.Max
	}
	if grows {
		d.SetPin(growsPin, "true")
	}
	return grows
}

// addMove empties the old groups once the steps that it needs are done, and then deletes them.
func (d *design) addMove(needs ...plan.Key) {
	if !d.spec.Manage {
		d.Report(plan.Blocker("needs_kubernetes", "manage_kubernetes", "Pods have to be moved off the group's nodes, which takes the cluster's Kubernetes API.").
			WithRemedy("Set manage_kubernetes to true. For a private endpoint, have an admin set the cluster's proxy_url."))
		return
	}
	d.Pin(fromPin, strings.Join(d.move.from, " "))
	d.Pin(toPin, d.move.to)
	prepared := slices.Clone(needs)
	for _, name := range d.move.from {
		prepared = append(prepared, d.Want(purposeHold, plan.OneShot, autoscaling.Hold{AWS: d.AWS, NodeGroup: name, Held: true}, needs...))
	}
	pods := d.drain(d.move.from, d.move.to)
	pods.Disrupts, pods.Grows = d.disrupted(), d.grows()
	d.Want(purposeMove, plan.OneShot, pods, prepared...)
	var deletions []plan.Key
	for _, name := range d.move.from {
		old := eks.NodeGroup{AWS: d.AWS, Run: d.Run, Name: name, BeforeDeletion: pods.Objection}
		d.retirements = append(d.retirements, plan.Deletion{
			Key: old.Key(), Resource: old, Purpose: purposeOldGroup, After: []plan.Key{pods.Key()}, Replaced: d.move.to != "",
		})
		deletions = append(deletions, old.Key())
	}
	// A move to the group that the pool started from is itself the rollback.
	if d.base != nil && d.base.name != d.move.to {
		d.back = plan.NewRollback(d.wayBack(d.move), deletions)
		d.back.Spec = d.specThatGoesBack()
	}
}

// specThatGoesBack asks for the base as it is, whose plan then moves the pods back to it.
func (d *design) specThatGoesBack() json.RawMessage {
	fields := map[string]any{"node_group": d.base.name, "keep_launch_template": true}
	if d.LastSpec != nil {
		clear(fields)
		_ = json.Unmarshal(d.LastSpec, &fields) // It has been checked.
		delete(fields, "user_data")             // It may hold secrets, and the group keeps what a spec does not name.
		if d.last.Release == latest {
			fields["release_version"] = d.base.ReleaseVersion
		}
	}
	text, _ := json.Marshal(fields) // Plain data always encodes.
	return text
}

// wayBack opens the old nodes again, moves the pods to them, and deletes what was made for the new ones.
// It reads nothing, so that whatever made the run go wrong cannot block it.
func (d *design) wayBack(forward *move) plan.DesiredState {
	back := plan.DesiredState{Partial: true}
	var prepared []plan.Key
	hold := func(purpose, group string, held bool) {
		node := plan.DesiredResource{Resource: autoscaling.Hold{AWS: d.AWS, NodeGroup: group, Held: held}, Purpose: purpose, Sharing: plan.OneShot}
		back.Resources, prepared = append(back.Resources, node), append(prepared, node.Resource.Key())
	}
	for _, name := range forward.from {
		hold(purposeUnhold, name, false)
	}
	pods := d.drain(strings.Fields(forward.to), forward.from...)
	pods.Back, pods.Soak, pods.Alarms = true, 0, nil // An alarm is what people abort for.
	pods.Unplaced = nil                              // The waivers were for the new nodes.
	if forward.to != "" {
		hold(purposeHold, forward.to, true)
	}
	// The probe's pod selects the new group, so it could not move.
	if probe := launch.NewProbe(&d.Builder); launch.HasProbe(&d.Builder) || d.Wants(probe.Key()) {
		back.Deletions = []plan.Deletion{{Key: probe.Key(), Resource: probe, Purpose: launch.PurposeProbe}}
		prepared = append(prepared, probe.Key())
	}
	back.Resources = append(back.Resources, plan.DesiredResource{Resource: pods, Purpose: "move of the pods back", Sharing: plan.OneShot, Needs: prepared})
	if forward.to == "" {
		return back
	}

	after := pods.Key()
	retire := func(purpose string, resource removable) {
		back.Deletions = append(back.Deletions, plan.Deletion{Key: resource.Key(), Resource: resource, Purpose: purpose, After: []plan.Key{after}})
		after = resource.Key()
	}
	retire(purposeOldGroup, eks.NodeGroup{AWS: d.AWS, Run: d.Run, Name: forward.to, BeforeDeletion: pods.Objection})
	retire(purposeTemplate, ec2.LaunchTemplate{AWS: d.AWS, Name: d.templateName(forward.to)})
	for _, made := range d.madeForNewRole() {
		retire(made.purpose, made.resource)
	}
	return back
}

type removable interface {
	plan.Removable
	Key() plan.Key
}
