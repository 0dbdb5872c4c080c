package nodepool

import (
	"encoding/json"
	"slices"
	"strings"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/kind/kit/launch"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/autoscaling"
	"github.com/fitout-eks/fitout/internal/resource/ec2"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/kube"
)

// buildRollback is the desired state of a run that is being aborted. It needs no facts, so that whatever made the run go wrong cannot block it.
func buildRollback(in kind.Input, spec spec) plan.DesiredState {
	return rollbackDesiredState(newRequest(in, spec), pinnedMove(in), in.Pins[newRolePin] != "")
}

// rollbackDesiredState undoes a move: it opens the old nodes again, moves the pods to them, and deletes what was made for the new ones.
func rollbackDesiredState(r *request, forward *move, deletesRole bool) plan.DesiredState {
	state := plan.DesiredState{Partial: true}
	var prepared []plan.Key
	setHold := func(purpose, group string, held bool) {
		hold := autoscaling.Hold{AWS: r.AWS, NodeGroup: group, Held: held}
		state.Resources = append(state.Resources, plan.DesiredResource{Resource: hold, Purpose: purpose, Sharing: plan.OneShot})
		prepared = append(prepared, hold.Key())
	}
	for _, name := range forward.from {
		setHold(purposeUnhold, name, false)
	}
	if forward.to != "" {
		setHold(purposeHold, forward.to, true)
	}
	// The probe's pod selects the new group, so it could not move.
	if probe := launch.NewProbe(&r.Builder); launch.HasProbe(&r.Builder) || r.Wants(probe.Key()) {
		state.Deletions = []plan.Deletion{{Key: probe.Key(), Resource: probe, Purpose: launch.PurposeProbe}}
		prepared = append(prepared, probe.Key())
	}

	pods := newDrain(r, strings.Fields(forward.to), forward.from)
	pods.IsRollback, pods.Soak = true, 0
	pods.Alarms = nil   // An alarm is what people abort for.
	pods.Unplaced = nil // The waivers were for the new nodes.
	pods.NodePools = forward.pools.All
	if len(pods.NodePools) > 0 {
		pods.Disrupts = strings.Fields(r.Pins[disruptsPin]) // Any other single pod has come from elsewhere, and stays.
	}
	for _, deletion := range forward.pools.Deletions(&r.Builder, pods) {
		state.Deletions, prepared = append(state.Deletions, deletion), append(prepared, deletion.Key)
	}
	state.Resources = append(state.Resources, plan.DesiredResource{Resource: pods, Purpose: purposeMoveBack, Sharing: plan.OneShot, Needs: prepared})
	if forward.to == "" {
		return state
	}

	after := pods.Key()
	thenDelete := func(purpose string, resource removable) {
		state.Deletions = append(state.Deletions, plan.Deletion{Key: resource.Key(), Resource: resource, Purpose: purpose, After: []plan.Key{after}})
		after = resource.Key()
	}
	thenDelete(purposeOldGroup, eks.NodeGroup{AWS: r.AWS, Run: r.Run, Name: forward.to, BeforeDeletion: pods.WhyNotDelete})
	thenDelete(purposeTemplate, ec2.LaunchTemplate{AWS: r.AWS, Name: templateName(r.Input, forward.to)})
	if !deletesRole {
		return state
	}
	isMapping := func(key plan.Key) bool { return key.Type() == kube.NodeRoleMappingType }
	if r.Pins[mappedRolePin] != "" || slices.ContainsFunc(r.Wanted(), isMapping) {
		thenDelete(purposeRoleMapping, sharedRoleMapping{kube.NodeRoleMapping{Kube: r.Kube, RoleARN: ownRole(r).ARN()}})
	}
	thenDelete(purposeRole, eks.UnusedRole{Role: ownRole(r)})
	if r.IPFamily() == ekstypes.IpFamilyIpv6 {
		thenDelete(kit.PurposeIPv6Policy, ownIPv6Policy(r))
	}
	return state
}

type removable interface {
	plan.Removable
	Key() plan.Key
}

// rollbackSpec is the spec of a new request that rolls back. It asks for the base as it is, so its plan moves the pods back there.
func rollbackSpec(r *request, base *nodeGroup) json.RawMessage {
	fields := unchangedSpec(base)
	if r.LastSpec != nil {
		clear(fields)
		_ = json.Unmarshal(r.LastSpec, &fields) // It has been validated.
		delete(fields, "user_data")             // It may hold secrets, and the group keeps what a spec does not name.
		if r.last.AMIRelease == latest {
			fields["release_version"] = base.ReleaseVersion
		}
	}
	return encode(fields)
}
