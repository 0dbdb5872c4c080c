package nodepool

import (
	"testing"

	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
)

const (
	toLatest = "release_version: latest"
	rolled   = "warning change_rolling"
)

var selectsWorkers = wt.App{Name: "web", On: []string{"workers-1", "workers-2"}, Pod: "nodeSelector: {" + workload.GroupLabel + ": workers}"}

func TestClassOfAChange(t *testing.T) {
	pool := edits{managed}
	hardened := template(`MetadataOptions: {HttpTokens: required, HttpPutResponseHopLimit: 1},
		BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {Encrypted: true, VolumeType: gp3}}]`)
	runBuildCases(t, map[string]buildCase{
		"nothing":                   {given: pool},
		"nothing, with replace":     {given: pool, spec: "strategy: replace"},
		"a hardened template stays": {given: edits{legacy, hardened}, want: "warning taken_over", lacks: has("template: ")},
		"sizes":                     {given: pool, spec: "max_size: 9", want: "change_in_place", has: has("the sizes change. No node restarts")},
		"a NoSchedule taint":        {given: pool, spec: "taints: [{key: out, effect: NoSchedule}]", want: "change_in_place"},
		"a NoExecute taint":         {given: pool, spec: "taints: [{key: out, effect: NoExecute}]", want: replaced, has: has("all at once")},
		"labels, with replace":      {given: pool, spec: "labels: {a: b}, strategy: replace", want: replaced, has: has("asks for a new group")},
		"the capacity type":         {given: pool, spec: "capacity_type: SPOT", want: replaced, has: has("cannot change a group's capacity_type")},
		"an older release":          {given: pool, spec: "release_version: 1.34.0-20250101", want: replaced, has: has("cannot go back")},
		"Fitout's template":         {given: pool, spec: "imds_hop_limit: 2, strategy: guarded", want: rolled, has: has("the launch template changes")},
		"no template": {
			given: edits{legacy}, want: takenOverAndReplaced, has: has("has no launch template", "moves 0 pods off 2 nodes", "2 more nodes"),
		},
		"another's template":        {given: edits{legacy, template("")}, want: takenOverAndReplaced, has: has("is not Fitout's")},
		"a first group that failed": {given: edits{managed, group("Status: CREATE_FAILED")}, want: created},
		"another's that failed":     {given: edits{legacy, hardened, group("Status: CREATE_FAILED")}, want: takenOverAndReplaced, has: has("failed to start")},
		"a kept template":           {given: pool, spec: "capacity_type: SPOT, keep_launch_template: true", want: "blocker template_kept"},
		"an adoption":               {given: edits{legacy, func(x *fixture) { x.Adopt = true }}, want: "blocker adoption_would_replace"},
		"a removal":                 {given: pool, spec: remove, want: "change_removal"},
		"a removal of nothing":      {spec: remove},
	})
}

func TestStrategy(t *testing.T) {
	stays := func(why string, given ...edit) buildCase {
		return buildCase{given: append(edits{managed}, given...), spec: toLatest, want: rolled, has: has("The group stays, since "+why, "Guarded:true")}
	}
	peak := func(config, nodes string) buildCase {
		return buildCase{given: edits{managed, group(config)}, spec: toLatest + ", strategy: guarded", want: rolled, has: has("up to " + nodes + " more nodes")}
	}
	unfinished := func(x *fixture) { x.Unfinished = true }
	guardLeft := edits{managed, unfinished, func(x *fixture) { x.hasGuardBudgets = true }}
	const offline, bare = "manage_kubernetes: false, ", toLatest + ", strategy: rolling"
	runBuildCases(t, map[string]buildCase{
		"a new group by default":     {given: edits{managed}, spec: toLatest, want: replaced, has: has(oldRelease+" to "+newRelease, "an abort goes back")},
		"an adoption keeps it":       stays("the request adopts it", func(x *fixture) { x.Adopt = true }),
		"an empty group stays":       stays("it has no nodes", group("ScalingConfig: {DesiredSize: 0}")),
		"so does one being updated":  stays("EKS is updating it", group("Status: UPDATING")),
		"one behind the cluster":     stays("a new one would have to have Kubernetes 1.35", clusterVersion("1.35")),
		"one with a load balancer":   stays("its Auto Scaling group is attached to web", asg("TargetGroupARNs: [web]")),
		"one with a schedule":        stays("its Auto Scaling group has the schedule", func(x *fixture) { x.scalingRules = []string{"the schedule"} }),
		"one that may have one":      stays("Fitout may not read", func(x *fixture) { x.scalingRulesDenied = true }),
		"one that is selected":       stays("Deployment/shop/web selects nodes by its name", running(selectsWorkers)),
		"two nodes for each zone":    peak("", "4"),
		"or as many as go at once":   peak("UpdateConfig: {MaxUnavailable: 7}", "7"),
		"or a share of the group":    peak("UpdateConfig: {MaxUnavailablePercentage: 50}, ScalingConfig: {DesiredSize: 9}", "5"),
		"or none":                    peak("UpdateConfig: {UpdateStrategy: MINIMAL}", "0"),
		"no guard, when asked":       {given: edits{managed}, spec: bare, want: rolled, has: has("unguarded", "Guarded:false")},
		"a roll ignores soak":        {given: edits{managed}, spec: bare + ", soak: 1h", want: rolled + ", warning field_ignored"},
		"a guard was left":           {given: guardLeft, want: "change_in_place", has: has("takes down the guard", "Guarded:true")},
		"no roll would leave it":     {given: guardLeft, spec: bare, want: "blocker replacement_unfinished"},
		"none was left":              {given: edits{managed, unfinished}, has: has("Guarded:false")},
		"a held group is reopened":   {given: edits{managed, held}, want: replaced, has: has("ends a replacement that was left unfinished")},
		"and cannot be rolled":       {given: edits{managed, held}, spec: bare, want: "blocker replacement_unfinished", has: has("Go back first")},
		"no move without Kubernetes": {given: edits{managed}, spec: offline + "capacity_type: SPOT", want: "blocker needs_kubernetes"},
		"nor a guard": {
			given: edits{managed}, spec: offline + toLatest, want: "blocker needs_kubernetes, " + rolled + ", warning check_skipped",
			has: has("set strategy to rolling"),
		},
		"but EKS's own roll": {given: edits{managed}, spec: offline + bare, want: rolled + ", warning check_skipped"},
	})
}
