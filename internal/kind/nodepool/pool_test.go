package nodepool

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/fitout-eks/fitout/internal/kind"
	wt "github.com/fitout-eks/fitout/internal/kube/workload/workloadtest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
)

func TestWhichGroupsAreThePools(t *testing.T) {
	tagged := func(tags string) edit { return group("Tags: {" + tags + "}") }
	anotherPools := tagged("'fitout:installation': ins_1, 'fitout:cluster': clu_1, 'fitout:enablement': node-pool/first")
	halfTagged := tagged("'fitout:installation': ins_1")
	autoMode := func(x *fixture) {
		x.Cluster = wt.Parse(*x.Cluster, "ComputeConfig: {Enabled: true, NodePools: [system]}")
	}
	selfManaged := func(tags string) edit {
		return func(x *fixture) {
			x.clusterASGs = append(x.clusterASGs, *wt.Parse(scalingtypes.AutoScalingGroup{}, "AutoScalingGroupName: eksctl-1, Tags: ["+tags+"]"))
		}
	}
	madeAgain := func(x *fixture) {
		successor := x.groups[0]
		legacy(x)
		x.groups[0].CreatedAt = new(wt.Now.Add(time.Hour))
		x.groups = append(x.groups, successor)
	}
	const keep, taken, eksctlTag = "keep_launch_template: true", "blocker name_taken", "{Key: alpha.eksctl.io/nodegroup-name, Value: workers}"
	runBuildCases(t, map[string]buildCase{
		"Terraform's is taken over": {given: edits{legacy}, spec: keep, want: "warning taken_over", has: has("destroy = false")},
		"so is eksctl's": {
			given: edits{legacy, tagged("alpha.eksctl.io/nodegroup-name: workers")}, spec: keep,
			want: "warning taken_over", has: has("the stack eksctl-orders-nodegroup-workers"),
		},
		"another pool's":            {given: edits{legacy, anotherPools}, want: taken, has: has("give the request the name first")},
		"one that lost some tags":   {given: edits{legacy, halfTagged}, want: taken, has: has("set `adopt: true`")},
		"which adopt takes back":    {given: edits{legacy, halfTagged, func(x *fixture) { x.Adopt = true }}, spec: keep},
		"a guest takes over none":   {given: edits{legacy, func(x *fixture) { x.Guest = true }}, want: taken, has: has("a team with a grant")},
		"one that is being deleted": {given: edits{managed, group("Status: DELETING")}, want: "blocker not_ready"},
		"one on another's record": {
			given: edits{legacy, func(x *fixture) { x.HeldByOthers = map[plan.Key]string{groupKey("workers"): "node-pool/first"} }},
			want:  taken, has: has("on record as belonging to node-pool/first"),
		},
		"Terraform has made the first again": {given: edits{legacy, applied(""), madeAgain}, want: "warning name_reused"},
		"the pool cannot be renamed":         {given: edits{managed}, spec: "node_group: other", want: "blocker immutable_field", has: has("cannot become other")},
		"a pool of Auto Mode":                {given: edits{autoMode}, spec: "node_group: system", want: "blocker auto_mode", has: has("needs no request")},
		"a group beside Auto Mode":           {given: edits{autoMode}, want: "warning auto_mode, change_create"},
		"a self-managed group":               {given: edits{selfManaged(eksctlTag)}, want: "blocker self_managed", has: has("eksctl-1")},
		"a managed group's Auto Scaling group": {
			given: edits{selfManaged(eksctlTag + ", {Key: 'eks:nodegroup-name', Value: other}")}, want: "change_create",
		},
	})
}

func TestWhatSomeoneDeletedComesBackAsItWas(t *testing.T) {
	withUserData := applied(fmt.Sprintf("user_data: %q", mimeUserData))
	groupGone := func(x *fixture) { x.groups = nil }
	templateGone := func(x *fixture) { x.groups[0].template = nil }
	templateLeft := func(x *fixture) { x.savedTemplate = &x.groups[0].template.Content }
	runBuildCases(t, map[string]buildCase{
		"the group":    {given: edits{managed, groupGone}, want: "change_create", has: has("InstanceTypes:[m5.large]", "Max:4")},
		"the template": {given: edits{managed, templateGone}, want: "change_replace", has: has("its launch template has been deleted")},
		"the group, whose template has the user data": {given: edits{withUserData, templateLeft, groupGone}, want: "change_create", has: has("UserData:")},
		"both, with the user data": {
			given: edits{withUserData, groupGone}, want: "blocker launch_template_missing, change_create", has: has("its user data with it", "group: "),
		},
		"which the spec does without": {given: edits{withUserData, groupGone}, spec: `user_data: ""`, want: "change_create"},
		"someone else's template":     {given: edits{legacy, template(""), templateGone}, want: "blocker launch_template_missing", lacks: has("group: ")},
	})
}

// The pin is stored, so the names of its fields are a format, also those of eks.GroupSettings.
func TestAShapeThatAnEarlierVersionSavedIsLoaded(t *testing.T) {
	x := newFixture(t)
	x.Records = []plan.Record{{Key: groupKey("workers")}}
	x.LastPins = plan.Pins{shapePin: `{"settings": {"RoleARN": "` + otherRole + `", "Subnets": ["subnet-b"], "InstanceTypes": ["m5.large"],
		"AMIType": "AL2023_x86_64_STANDARD", "CapacityType": "SPOT", "Version": "1.34", "Release": "1.34.0-20250915", "Min": 3, "Max": 7,
		"Labels": {"Set": {"a": "b"}}}}`}
	saved := loadShape(newRequest(x.Input, spec{}), nil, nil)
	want := eks.GroupSettings{
		RoleARN: otherRole, Subnets: []string{"subnet-b"}, InstanceTypes: []string{"m5.large"}, AMIType: "AL2023_x86_64_STANDARD", CapacityType: "SPOT",
		Version: "1.34", AMIRelease: oldRelease, Min: 3, Max: 7, Labels: eks.Entries{Set: map[string]string{"a": "b"}},
	}
	if saved == nil || !reflect.DeepEqual(saved.Settings, want) {
		t.Errorf("got %+v", saved)
	}
}

func TestUserDataIsNeverPinned(t *testing.T) {
	pin := newFixture(t).build(fmt.Sprintf("user_data: %q", mimeUserData)).Pins[shapePin]
	if !strings.Contains(pin, `"UserData":null`) || !strings.Contains(pin, `"has_user_data":true`) {
		t.Error(pin)
	}
}

func TestCheckRelease(t *testing.T) {
	for name, c := range map[string]struct {
		given edits
		want  string
	}{
		"a settled pool":          {given: edits{managed}},
		"a held group":            {edits{managed, held}, "cordoned and hidden"},
		"one not on record":       {edits{legacy, held}, "cordoned and hidden"},
		"another's held group":    {given: edits{legacy, held, group("Tags: {'fitout:installation': ins_2}")}},
		"an update was cut short": {edits{managed, func(x *fixture) { x.Unfinished = true }}, "half done"},
	} {
		t.Run(name, func(t *testing.T) {
			x := newFixture(t, c.given...)
			blocker, isBlocked := plan.FirstBlocker(checkRelease(x.Input, x.groups))
			if isBlocked != (c.want != "") || !strings.Contains(blocker.Message, c.want) {
				t.Errorf("got %+v", blocker)
			}
		})
	}
	in := kind.Input{Name: "pool", Records: []plan.Record{{Key: groupKey("workers-0a1b2c")}}}
	if got := strings.Join(groupsThatMayBeHeld(in), " "); got != "pool workers workers-0a1b2c" {
		t.Errorf("it reads %s", got)
	}
}
