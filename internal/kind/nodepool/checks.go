package nodepool

import (
	"context"

	watchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/fitout-eks/fitout/internal/cloud"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/cloudwatch"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func one(finding plan.Finding) ([]plan.Finding, error) { return []plan.Finding{finding}, nil }

// looksAhead is true while the change has not begun. Once pods are moving, a blocker would take the request back to planning and
// away from its rollback, so from then on the move minds them itself, and pauses.
func (d *design) looksAhead() bool {
	return !d.Run.AfterWait() && !d.Run.Begun(drain.Move{Settings: drain.Settings{Pool: d.Name}}.Key()) && (!d.isGroupBegun() || d.move != nil)
}

func (d *design) isGroupBegun() bool { return d.Run.Begun(eks.NodeGroup{Name: d.target}.Key()) }

// restartsNodes is also true for a removal.
func (d *design) restartsNodes() bool { return d.change == rolling || d.move != nil }

func (d *design) check(ctx context.Context) error {
	if !d.looksAhead() {
		return nil
	}
	var checks []kit.Check
	add := func(applies bool, about string, run func(context.Context) ([]plan.Finding, error)) {
		if applies {
			checks = append(checks, kit.Check{About: about, Run: run})
		}
	}
	launches := d.change >= rolling && !d.isGroupBegun() && (d.change != replacement || d.member(d.target) == nil)
	add(launches, "the image", d.checkImage)
	add(launches, "the instance types", d.checkInstanceTypes)
	add(launches, "the user data", d.checkUserData)
	add(launches && d.change >= replacement, "the labels in the user data", d.checkGroupLabel)
	add(launches && !d.spec.KeepTemplate, "the disk", d.checkDisk)
	add(launches, "the network", d.checkNetwork)
	add(launches, "the zones' instance types", d.checkOfferings)
	add(launches && d.change >= replacement, "the node role", d.checkRole)
	add(launches && d.change >= replacement, "the node role's access entry", d.checkEntry)
	add(launches && d.member(d.target) == nil, "the number of node groups", d.checkQuota)
	add(d.base != nil && d.Spec != nil && (d.change >= rolling || d.base.isUnowned()), "the old node role", d.checkApplicationGrants)
	add(d.move != nil, "who else has the node role", d.checkRolesNotShared)
	add(launches && d.member(d.target) == nil, "who else has the new node role", d.checkNewRoleNotShared)
	add(launches && d.change == replacement, "what else scales the old group", d.checkScalingRules)
	add(d.Spec == nil && d.move != nil, "the group that the pool was to replace", d.checkNoneLeftHeld)
	add(d.restartsNodes(), "the alarms", d.checkAlarms)
	for _, check := range checks { // One at a time, since they share their facts.
		findings, err := kit.RunChecks(ctx, check)
		if err != nil {
			return err
		}
		d.Report(findings...)
	}
	d.checkOldGroups()
	d.checkMemory()
	if err := d.checkPods(ctx); err != nil {
		return err
	}
	if d.restartsNodes() || launches {
		d.ReportUnusedWaivers()
	}
	return nil
}

func (d *design) checkAlarms(ctx context.Context) ([]plan.Finding, error) {
	alarms, err := cloudwatch.ReadAlarms(ctx, d.AWS, d.spec.Alarms)
	if failure, _ := cloud.Classify(err); failure.Denied { // The run could not do without them.
		return one(plan.Blocker("access_denied", "alarms", "Fitout cannot read the alarms: %s", failure.Message).WithRemedy("%s", failure.Remedy))
	} else if err != nil {
		return nil, err
	}
	var findings []plan.Finding
	for _, alarm := range alarms {
		switch alarm.State {
		case "":
			findings = append(findings, plan.Blocker("alarm_not_found", alarm.Name, "There is no alarm %s in %s.", alarm.Name, d.AWS.Region).WithRemedy("Correct alarms."))
		case watchtypes.StateValueAlarm:
			findings = append(findings, plan.Warning("alarm_not_ok", alarm.Name, "The alarm %s is ringing, so the run would pause before it moves a pod.", alarm.Name).
				WithRemedy("Approve this once it is quiet.").TransientIf(true))
		case watchtypes.StateValueInsufficientData:
			findings = append(findings, plan.Warning("alarm_not_ok", alarm.Name, "The alarm %s has too little data, which the run takes for quiet.", alarm.Name).
				WithRemedy("Check that it would ring.").TransientIf(true))
		}
	}
	return findings, nil
}

func (d *design) reportWaivable(finding plan.Finding) { d.Report(d.Waivable(finding)) }
