package nodepool

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kube/workload"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/drain"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

// lagging is the spec of a pool that stays on 1.31.
const lagging = "{kubernetes_version:1.31,node_group:workers,release_version:1.31.0-20250915}"

var (
	up   = plan.Hop{From: "1.33", To: "1.34"}
	down = up.Back()
)

type upgradeCase struct {
	given edits
	// hop is up when unset. The cluster is at its From, unless live says otherwise.
	hop  plan.Hop
	live string
	// kubelets has the version of each node of the first group. They are the group's own when unset.
	kubelets string
	options  kind.UpgradeOptions
	underway bool
	approved string
	edit     func(*upgradeFacts)

	// want has the findings, requests, waits and requests for an abort. has and lacks are fragments of all that they say.
	want       string
	has, lacks []string
}

// at puts the oldest group on a version.
func at(version string) edit {
	return group(fmt.Sprintf("Version: '%s', ReleaseVersion: %[1]s.0-20250915", version))
}

func lastSpec(fields string) edit {
	return func(x *fixture) { x.LastSpec = encode(*wt.Parse(map[string]any{"node_group": "workers"}, fields)) }
}

func imageNamed(name string) *ec2types.Image { return wt.Parse(*customAMI, "Name: "+name) }

var upgradeImages = map[string]*ec2types.Image{
	"ami-00000033": imageNamed("corp-eks-1.33-v7"), "ami-00000034": imageNamed("amazon-eks-node-al2023-x86_64-standard-1.34-v20251120"),
	"ami-0000000a": imageNamed("golden-1.2"), "ami-0000000b": imageNamed("golden-1.3"), "ami-0000dead": nil,
}

// onImage is someone's group with a custom image, and ownImage one of Fitout's.
func onImage(id string) edits {
	return edits{legacy, group("AmiType: CUSTOM"), template("ImageId: " + id + ", " + userData(mimeUserData))}
}

func ownImage(id string) edits {
	return edits{func(x *fixture) { x.customAMIs = upgradeImages }, applied(fmt.Sprintf("instance_types: [m5.large], image_id: %s, user_data: join", id))}
}

func images(id string) kind.UpgradeOptions {
	return kind.UpgradeOptions{Adopt: true, Images: map[string]string{"workers": id}}
}

func (c upgradeCase) run(t *testing.T) *kind.Upgrade {
	x := newFixture(t, c.given...)
	hop := lo.CoalesceOrEmpty(c.hop, up)
	x.Cluster.Version, x.customAMIs, x.wayBack = new(lo.CoalesceOrEmpty(c.live, hop.From)), upgradeImages, &eks.WayBack{}
	objects, first := slices.Clone(x.objects), x.groups[0]
	kubelets := lo.CoalesceSliceOrEmpty(strings.Fields(c.kubelets), slices.Repeat([]string{aws.ToString(first.Version)}, int(first.size())))
	for i, version := range kubelets {
		version, isCordoned := strings.CutSuffix(version, "!")
		objects = append(objects, wt.Node(fmt.Sprint(first.name, "-", i+1), []string{"a", "b"}[i%2],
			fmt.Sprintf("spec: {unschedulable: %t}, status: {nodeInfo: {kubeletVersion: v%s.1-eks-99d6cc0}}", isCordoned, version)))
	}
	f := upgradeFacts{
		amiReleases: lo.MapValues(x.amiReleases, func(release amiRelease, _ string) attempt[amiRelease] { return attempt[amiRelease]{value: release} }),
		images: lo.MapValues(upgradeImages, func(image *ec2types.Image, _ string) attempt[*ec2types.Image] {
			return attempt[*ec2types.Image]{value: image}
		}),
	}
	f.groups.value, f.cluster.value = x.groups, wt.Snapshot(objects...)
	if c.edit != nil {
		c.edit(&f)
	}
	in := kind.Input{AWS: x.AWS, Cluster: x.Cluster, Owner: x.Owner.Shared()}
	u := &kind.Upgrade{Assessment: &kind.Assessment{Input: in, Kind: Kind{}, KindName: kindName}, Hop: hop, Options: c.options, Underway: c.underway}
	if x.LastSpec != nil {
		u.Specs = map[string]json.RawMessage{"workers": x.LastSpec}
	}
	if c.approved != "" {
		u.Approved = []plan.Proposal{{Kind: kindName, Name: "workers", Spec: encode(*wt.Parse(map[string]any{"node_group": "workers"}, c.approved))}}
	}
	o := outline(u, f)
	if !c.underway {
		trials := o.trials()
		for _, each := range trials {
			x.cluster, each.facts.value = withoutGuard(o.facts.cluster.value, drain.GuardName("workers")), x.facts
		}
		o.check(trials)
	}
	o.request()
	return u
}

func runUpgradeCases(t *testing.T, cases map[string]upgradeCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			u := c.run(t)
			var got []string
			var text string
			show := func(label string, request plan.Proposal) {
				text += fmt.Sprintf("%s: %s %v\n", label, strings.ReplaceAll(string(request.Spec), `"`, ""), request.Pins)
			}
			for _, advice := range u.Advice {
				got, text = append(got, fmt.Sprint(advice.Severity, " ", advice.Code)), text+advice.Message+" "+advice.Remedy+"\n"
				show("offer", lo.FromPtr(advice.Request))
				if advice.Remedy == "" {
					t.Errorf("%s has no remedy", advice.Code)
				}
			}
			for _, request := range u.Requests {
				got = append(got, string(request.Stage))
				show(string(request.Stage), request.Proposal)
			}
			for _, wait := range u.Waits {
				got = append(got, "wait "+string(wait.Stage))
			}
			for _, request := range u.Abort {
				got = append(got, "abort")
				show("abort", request)
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %q, want %q", strings.Join(got, ", "), c.want)
			}
			for _, fragment := range slices.Concat(c.has, c.lacks) {
				if isThere := strings.Contains(text, fragment); isThere != slices.Contains(c.has, fragment) {
					t.Errorf("whether it has %q is %t", fragment, isThere)
				}
			}
			if t.Failed() {
				t.Log(text)
			}
		})
	}
}

func TestTheRequestsOfAnUpgrade(t *testing.T) {
	own := func(version string, more ...edit) edits {
		return append(edits{managed, at(version), lastSpec("")}, more...)
	}
	adopt, failure := kind.UpgradeOptions{Adopt: true}, errors.New("it failed")
	const moves, waits = "node_groups, abort", "warning node_group_not_owned, wait node_groups"
	runUpgradeCases(t, map[string]upgradeCase{
		"its own pool": {
			given: own("1.33", lastSpec("labels: {a: b}")), options: kind.UpgradeOptions{Alarms: []string{"errors"}}, want: moves,
			has: has("node_groups: {kubernetes_version:1.34,labels:{a:b},node_group:workers,release_version:1.34.0-20251120}", `"guarded":true,"alarms":["errors"]`,
				"abort: {kubernetes_version:1.33,labels:{a:b},node_group:workers,release_version:1.33.0-20250915}"),
		},
		"latest stays in the spec": {
			given: own("1.33", lastSpec("release_version: latest")), want: moves,
			has: has("release_version:latest} map[release:1.34.0-20251120", "release_version:latest} map[release:1.33.0-20250915"),
		},
		"a release of today is passed over": {
			given: own("1.33"), want: moves, has: has("release_version:1.34.0-20250915"),
			edit: func(f *upgradeFacts) {
				f.amiReleases[amiReleaseParameter("AL2023_x86_64_STANDARD", "1.34")] = attempt[amiRelease]{value: amiRelease{newest: newRelease, previous: oldRelease}}
			},
		},
		"Bottlerocket": {given: edits{legacy, at("1.33"), group("AmiType: BOTTLEROCKET_x86_64")}, options: adopt, want: "adopt, " + moves},
		"Windows":      {given: edits{legacy, at("1.33"), group("AmiType: WINDOWS_CORE_2022_x86_64")}, options: adopt, want: "adopt, " + moves},
		"one that was left behind": {
			given: own("1.31"), want: "warning nodes_behind_cluster, catch_up, " + moves + ", abort",
			has: has("catch_up: {kubernetes_version:1.33", "abort: {kubernetes_version:1.33,node_group:workers,release_version:1.33.0-20251120}", "abort: "+lagging),
		},
		"and is someone else's": {
			given: edits{legacy, at("1.32")}, want: "warning nodes_behind_cluster, warning node_group_not_owned, wait catch_up, wait node_groups",
			has: has("workers is not Fitout's", "before the control plane moves"),
		},
		"and whose control plane has moved": {given: own("1.32"), live: "1.34", want: moves},
		"only the rest has to follow":       {given: own("1.33"), hop: plan.Hop{From: "1.34", To: "1.34"}, want: moves, lacks: has("reversible")},
		"adopted": {
			given: edits{legacy, at("1.33")}, options: adopt, want: "adopt, " + moves, has: has("adopt: {keep_launch_template:true,node_group:workers}"),
		},
		"not adopted":            {given: edits{legacy, at("1.33")}, want: waits, has: has("With `adopt`")},
		"another installation's": {given: edits{legacy, at("1.33"), group("Tags: {'fitout:installation': ins_2}")}, options: adopt, want: waits},
		"a controller's":         {given: edits{legacy, at("1.33"), group("Tags: {crossplane-kind: nodegroup}")}, options: adopt, want: waits, has: has("Crossplane")},
		"no change, no adoption": {given: edits{legacy}, options: adopt},
		"only its spec lags":     {given: own("1.34", lastSpec("kubernetes_version: '1.33'")), live: "1.34", want: "node_groups", has: has("release_version:" + oldRelease)},
		"a kubelet lags":         {given: own("1.34"), live: "1.34", kubelets: "1.34 1.33", want: "node_groups", has: has(`"kubelets":"1.34"`)},
		"and is on its way out":  {given: own("1.34"), live: "1.34", kubelets: "1.34 1.33!", want: "warning kubelets_differ, wait node_groups", has: has("workers-2")},
		"the spec wants a new group": {
			given: own("1.33", lastSpec("strategy: replace")), want: "warning rollback_unproven, " + moves, has: has(`upgrade:{"reversible"`, `{"guarded":true,"goes_back"`),
		},
		"the spec wants no guard": {given: own("1.33", lastSpec("strategy: rolling")), want: moves, has: has(`{"guarded":true,"reversible"`)},

		"no groups":            {given: own("1.33"), edit: func(f *upgradeFacts) { f.groups.err = failure }, want: "blocker check_failed"},
		"no groups, at a gate": {given: own("1.33"), edit: func(f *upgradeFacts) { f.groups.err = failure }, underway: true, want: "warning check_skipped"},
		"no kubelets":          {given: own("1.33"), edit: func(f *upgradeFacts) { f.cluster.err = failure }, want: "warning check_skipped, " + moves},

		"back to the release that it had": {
			given: own("1.34", lastSpec("kubernetes_version: '1.34', labels: {new: since}")), hop: down, approved: "kubernetes_version: '1.33', release_version: 1.33.0-20250915",
			want: "node_groups", has: has("{kubernetes_version:1.33,labels:{new:since},node_group:workers,release_version:1.33.0-20250915}"),
		},
		"back from someone else's upgrade": {given: own("1.34"), hop: down, want: "node_groups", has: has("release_version:1.33.0-20251120")},
		"back before it has moved":         {given: own("1.33"), hop: down, approved: "kubernetes_version: '1.33'"},
		"back, and lagging":                {given: own("1.32"), hop: down},
		"back after a failed update":       {given: own("1.33"), hop: down, kubelets: "1.33 1.34", want: "node_groups", has: has(`"kubelets":"1.33"`)},
		"back from half a replacement":     {given: own("1.33", held), hop: down, underway: true, want: "node_groups", lacks: has("kubelets")},
	})
}

func TestThePreflightOfNodeGroups(t *testing.T) {
	theirs := func(more ...edit) edits { return append(edits{legacy, at("1.33")}, more...) }
	adopt := kind.UpgradeOptions{Adopt: true}
	strict := running(wt.App{Name: "db", On: []string{"workers-1", "workers-2"}, Budget: "minAvailable: 2"})
	waived := kind.UpgradeOptions{Adopt: true, Waivers: []plan.Waiver{
		{Code: "budget_allows_no_eviction", Object: "PodDisruptionBudget/shop/db", Reason: "known"}, {Code: "insight", Object: "x", Reason: "unrelated"},
	}}
	guardLeft := func(f *upgradeFacts) {
		wt.Find(f.cluster.value, "db").Pods[0].Budgets[0].Guard = drain.GuardName("workers")
	}
	onAL2 := edits{legacy, at("1.32"), group("AmiType: AL2_x86_64")}
	const moves = "adopt, node_groups, abort"
	runUpgradeCases(t, map[string]upgradeCase{
		"a strict budget":   {given: theirs(strict), options: adopt, want: "blocker budget_allows_no_eviction, " + moves},
		"whoever drains it": {given: theirs(strict), want: "blocker budget_allows_no_eviction, warning node_group_not_owned, wait node_groups"},
		"its waiver is passed on": {
			given: theirs(strict), options: waived, want: "warning budget_allows_no_eviction, " + moves, has: has("reason:known}]}"), lacks: has("unrelated"),
		},
		"what its own guard has left": {
			given: theirs(strict), options: adopt, want: moves,
			edit: guardLeft,
		},
		"which an abort takes down": {given: edits{managed, at("1.33"), lastSpec(""), strict}, hop: down, edit: guardLeft, want: "node_groups"},
		"also after a catch-up that has failed": {
			given: edits{managed, at("1.31"), lastSpec(""), strict}, hop: down, live: "1.33", underway: true, edit: guardLeft, want: "node_groups", has: has(lagging),
		},
		"no addresses": {
			given: theirs(func(x *fixture) {
				for id, subnet := range x.network.Subnets {
					subnet.Free = 1
					x.network.Subnets[id] = subnet
				}
			}),
			options: adopt, want: "blocker no_free_addresses, " + moves, has: has("For the node group workers: "),
		},
		"AL2": {
			given: onAL2, hop: plan.Hop{From: "1.32", To: "1.33"}, want: "blocker amazon_linux_2", has: has("offer: {ami_family:al2023,node_group:workers}"),
		},
		"AL2 is never done": {given: onAL2, underway: true, want: "warning amazon_linux_2, wait node_groups"},
		"no image":          {given: theirs(), edit: func(f *upgradeFacts) { f.amiReleases = nil }, want: "blocker image_unavailable"},
		"no nodes":          {given: theirs(group("ScalingConfig: {MinSize: 0, DesiredSize: 0}")), options: adopt, want: moves},
		"updating":          {given: theirs(group("Status: UPDATING")), options: adopt, want: "info node_group_updating, " + moves},
		"short of capacity": {
			given: theirs(group("Status: DEGRADED, Health: {Issues: [{Code: AsgInstanceLaunchFailures}]}")), options: adopt, want: "warning node_group_degraded, " + moves,
		},
		"past updating": {
			given: theirs(group("Status: DEGRADED, Health: {Issues: [{Code: IamNodeRoleNotFound}]}")), options: adopt, want: "blocker node_group_degraded, " + moves,
		},
		"half replaced": {given: theirs(held), options: adopt, want: "blocker replacement_unfinished"},
		"kept out of the cluster": {
			given: edits{managed, at("1.33"), lastSpec("manage_kubernetes: false")}, want: "blocker needs_kubernetes, warning check_skipped, node_groups, abort",
		},
		"and left to EKS": {
			given: edits{managed, at("1.33"), lastSpec("manage_kubernetes: false, strategy: rolling")}, want: "warning check_skipped, node_groups, abort",
			lacks: has("guarded"),
		},
	})
}

func TestCustomImagesInAnUpgrade(t *testing.T) {
	const old, fresh, onOld, onNew = "ami-00000033", "ami-00000034", "1.33 1.33", "1.34 1.34"
	empty := group("ScalingConfig: {MinSize: 0, DesiredSize: 0}")
	waived := kind.UpgradeOptions{Waivers: []plan.Waiver{{Code: "custom_image", Object: "workers", Reason: "Its pipeline does it"}}}
	runUpgradeCases(t, map[string]upgradeCase{
		"no image is given": {given: onImage(old), kubelets: onOld, want: "blocker custom_image", has: has("images: {workers: AMI}")},
		"its owner has one": {given: onImage(old), kubelets: onOld, options: waived, want: "warning custom_image, wait node_groups"},
		"its own pool": {
			given: ownImage(old), kubelets: onOld, options: images(fresh), want: "node_groups, abort",
			has: has("node_groups: {image_id:"+fresh, "abort: {image_id:"+old), lacks: has("kubernetes_version"),
		},
		"someone else's template": {
			given: onImage(old), kubelets: onOld, options: images(fresh), want: "warning template_copied, adopt, node_groups, abort",
			has: has("node_groups: {image_id:"+fresh+",imds_hop_limit:2,node_group:workers}", "abort: {image_id:"+old+",imds_hop_limit:2,node_group:workers}"),
		},
		"an image of the old version": {given: ownImage("ami-0000000a"), kubelets: onOld, options: images(old), want: "blocker image_unavailable"},
		"an image that is gone":       {given: ownImage(old), kubelets: onOld, options: images("ami-0000dead"), want: "blocker image_unavailable, node_groups, abort"},
		"an image of no known version": {
			given: ownImage(old), kubelets: onOld, options: images("ami-0000000b"), want: "warning image_unchecked, node_groups, abort",
		},
		"which turns out to be old": {
			given: ownImage("ami-0000000b"), kubelets: onOld, options: images("ami-0000000b"), underway: true, want: "warning image_unavailable, wait node_groups",
		},
		"done":              {given: ownImage(fresh), kubelets: onNew, options: images(fresh), live: "1.34"},
		"done by its owner": {given: onImage("ami-0000000b"), kubelets: onNew, options: images(fresh), live: "1.34"},
		"lagging": {
			given: ownImage("ami-0000000a"), kubelets: "1.33 1.32", options: images(fresh), want: "warning nodes_behind_cluster, node_groups, abort",
		},
		"past the skew": {
			given: ownImage("ami-0000000a"), kubelets: "1.33 1.30", options: images(fresh), want: "blocker nodes_behind_cluster, node_groups, abort",
		},
		"no node shows its version": {given: append(onImage("ami-0000000a"), empty), want: "blocker custom_image"},
		"but its name does":         {given: append(onImage(fresh), empty), live: "1.34"},
		"back to the image from before": {
			given: ownImage(fresh), kubelets: onNew, hop: down, options: images(fresh), approved: "image_id: " + old, want: "node_groups", has: has("{image_id:" + old),
		},
		"back before it has moved": {given: ownImage(old), kubelets: onOld, hop: down, options: images(fresh), approved: "image_id: " + old},
		"back to no known image":   {given: ownImage(fresh), kubelets: onNew, hop: down, options: images(fresh), want: "blocker custom_image"},
		"back to a given one":      {given: ownImage(fresh), kubelets: onNew, hop: down, options: images(old), want: "node_groups"},
	})
}

func TestTheChoicesOfAnUpgradeBindARequest(t *testing.T) {
	pinned := func(choices upgradeChoices) edit { return func(x *fixture) { x.Pins = choices.pins() } }
	wayBack := func(refusals ...string) edit {
		return func(x *fixture) { x.wayBack = &eks.WayBack{Refusals: refusals} }
	}
	preview := func(earlier ...plan.Proposal) edit {
		return func(x *fixture) { x.Ahead, x.Adopt = &kind.Ahead{Earlier: earlier}, len(earlier) > 0 }
	}
	const newer, older, rolls = "kubernetes_version: '1.34'", "kubernetes_version: '1.33'", "warning change_rolling"
	elsewhere := running(wt.Node("other-1", "a", ""), wt.App{Kind: workload.StatefulSet, Name: "db", On: []string{"other-1"}})
	runBuildCases(t, map[string]buildCase{
		"without them, a new group": {given: edits{managed, at("1.33")}, spec: newer, want: "change_replace"},
		"with them, the group stays": {
			given: edits{managed, at("1.33"), pinned(upgradeChoices{Guarded: true, Reversible: true})}, spec: newer, want: rolls,
			has: has("Guarded:true", "EKS can take it back"),
		},
		"a release that has come since is not taken": {
			given: edits{managed, at("1.33"), pinned(upgradeChoices{Guarded: true}), func(x *fixture) { x.Pins[amiReleasePin] = oldRelease }},
			spec:  newer + ", release_version: latest", want: rolls, has: has("Release:" + oldRelease),
		},
		"back in the window": {given: edits{managed, wayBack()}, spec: older, want: rolls + ", warning version_lowered", has: has("Version:1.33", "Guarded:true")},
		"back too late": {
			given: edits{managed, wayBack("The 7 days have ended.")}, spec: older, want: "blocker version_unsupported, " + rolls, has: has("7 days have ended"),
		},
		"back by two": {given: edits{managed, wayBack()}, spec: "kubernetes_version: '1.32'", want: "blocker version_unsupported, " + rolls},
		"a preview names what may come": {
			given: edits{managed, at("1.33"), elsewhere, preview()}, spec: newer + ", strategy: guarded", want: rolls + ", warning moves_with_gap", has: has("by then"),
		},
		"a plan only what is there": {given: edits{managed, at("1.33"), elsewhere}, spec: newer + ", strategy: guarded", want: rolls},
		"a preview after an adoption may replace": {
			given: edits{legacy, preview(plan.Proposal{Kind: kindName, Name: "workers", Adopt: true})}, want: "change_replace",
		},
	})
}

func TestAnUpgradesAlarmsReachTheRunOnlyOnTheWayUp(t *testing.T) {
	for want, choices := range map[string]upgradeChoices{"errors latency": {Alarms: []string{"errors"}}, "": {GoesBack: true}} {
		r := newRequest(kind.Input{Pins: choices.pins()}, spec{Alarms: []string{"latency"}})
		planned, _ := r.DesiredState()
		if got := newRequest(kind.Input{Pins: planned.Pins}, spec{Alarms: []string{"latency"}}).spec.Alarms; strings.Join(got, " ") != want {
			t.Errorf("the run has the alarms %q, want %q", got, want)
		}
	}
}

func TestAPreviewCoversAPlanThatDisruptsLess(t *testing.T) {
	planWith := func(ahead *kind.Ahead, objects ...any) plan.Plan {
		x := newFixture(t, managed, at("1.33"), running(append(objects, wt.Node("other-1", "a", ""))...))
		x.Pins, x.Ahead = upgradeChoices{Guarded: true}.pins(), ahead
		desired := x.build("kubernetes_version: '1.34'")
		step := plan.Step{ID: groupKey("workers"), Action: plan.ActionUpdate, Changes: plan.Diff(nil, wanted[eks.NodeGroup](t, desired).Guard.Fields())}
		return plan.Plan{Steps: []plan.Step{step}, Findings: desired.Findings}
	}
	app := func(controller, name, node string) wt.App {
		return wt.App{Kind: controller, Name: name, On: []string{node}}
	}
	preview := planWith(&kind.Ahead{}, app(workload.StatefulSet, "db", "other-1"), app(workload.StatefulSet, "queue", "workers-1"))
	if differences := preview.Uncovered(planWith(nil, app(workload.StatefulSet, "db", "workers-2"), app(workload.Job, "report", "workers-1"))); len(differences) > 0 {
		t.Errorf("pods that came and went are not covered: %q", differences)
	}
	if len(preview.Uncovered(planWith(nil, app(workload.StatefulSet, "ledger", "workers-2")))) == 0 {
		t.Error("the gap of a new workload is covered")
	}
}

// It checks 200 nodes in 25 groups, with 5,000 pods of which a fifth are single Deployments. It leaves out the reading.
func BenchmarkPreflightOfManyGroups(b *testing.B) {
	const groups, nodes, pods = 25, 200, 5000
	x := newFixture(nil)
	x.Cluster.Version = new(up.From)
	var f upgradeFacts
	var objects []any
	for i := range groups {
		legacy(x)
		group(fmt.Sprintf("Version: '1.33', ScalingConfig: {DesiredSize: %d, MaxSize: 100}", nodes/groups))(x)
		x.groups[0].name = fmt.Sprint("group", i)
		f.groups.value = append(f.groups.value, x.groups[0])
	}
	nodeName := func(i int) string { return fmt.Sprint("group", i%groups, "-", i%nodes) }
	for i := range nodes {
		objects = append(objects, wt.Node(nodeName(i), []string{"a", "b"}[i%2], "status: {nodeInfo: {kubeletVersion: v1.33.1}}"))
	}
	for i := 0; i < pods; i += 5 {
		objects = append(objects, wt.App{Name: fmt.Sprint("single", i), On: []string{nodeName(i / 5)}},
			wt.App{Name: fmt.Sprint("web", i), On: []string{nodeName(i), nodeName(i + 1), nodeName(i + 2), nodeName(i + 3)}})
	}
	f.cluster.value = wt.Snapshot(objects...)
	f.amiReleases = map[string]attempt[amiRelease]{amiReleaseParameter("AL2023_x86_64_STANDARD", up.To): {value: amiRelease{newest: newRelease}}}
	b.ReportAllocs()
	for b.Loop() {
		o := outline(&kind.Upgrade{Assessment: &kind.Assessment{Input: x.Input, Kind: Kind{}, KindName: kindName}, Hop: up}, f)
		trials := o.trials()
		for _, each := range trials {
			each.facts.value = new(*x.facts)
			each.facts.value.groups, each.facts.value.cluster = each.pool.groups, f.cluster.value
		}
		if o.check(trials); len(trials) != groups || len(o.Advice) > 0 {
			b.Fatalf("%d groups were checked: %v", len(trials), o.Advice)
		}
	}
}
