package web

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/plan"
)

func grants(effect, actions string, resources ...string) []policydoc.Grant {
	return []policydoc.Grant{{Effect: effect, Actions: strings.Fields(actions), Resources: resources}}
}

func TestTheSummaryHidesNoWideAccess(t *testing.T) {
	const reads = "ec2:DescribeA ec2:DescribeB ec2:DescribeC ec2:DescribeD ec2:DescribeE iam:GetRole"
	for want, role := range map[string]plan.RoleAccess{
		"Gains s3:GetObject, on bucket.":         {Gained: grants("Allow", "s3:GetObject", "bucket")},
		"Gains every action, on every resource.": {Gained: grants("Allow", reads+" *", "*")},
		"Gains 8 actions in ec2, iam, s3, among them s3:*, iam:PassRole; 2 of the 8 on every resource.": {
			Gained: append(grants("Allow", reads, "some"), grants("Allow", "iam:PassRole s3:*", "*")...),
		},
		"Gains only a Deny.":                              {Gained: grants("Deny", "s3:*", "*")},
		"Loses a Deny. Already has s3:*.":                 {Lost: grants("Deny", "s3:Delete*", "*"), Held: grants("Allow", "s3:*", "*")},
		"Leaves the boundary limits.":                     {BoundaryBefore: "arn:aws:iam::1:policy/limits"},
		"Loses a Deny for anyone.":                        {TrustLost: []string{"never * by sqs:*"}},
		"Can be used by sqs.amazonaws.com.":               {Role: "arn:aws:sqs:us-west-2:1:events", TrustGained: []string{"sqs.amazonaws.com by sqs:SendMessage"}},
		"Is passed on or taken over.":                     {PassedOrAdopted: true},
		"Can be assumed by anyone, pods of shop/web too.": {Role: "arn:aws:iam::1:role/web", TrustGained: []string{"* by sts:AssumeRole", "never root by sts:AssumeRole", "pods of shop/web too, by Pod Identity"}},
	} {
		opened := plan.Plan{Access: []plan.RoleAccess{role, {Role: "narrowed", Lost: grants("Allow", "s3:*", "*")}}}.Widened()
		if len(opened) != 1 {
			t.Errorf("%d roles are shown for %q, want one", len(opened), want)
		}
		if got := strings.Join(accessSentences(role), " "); got != want {
			t.Errorf("the summary is %q, want %q", got, want)
		}
	}
}

func TestComparingAPlanWithTheOneApproved(t *testing.T) {
	set := func(field, before, after string) plan.Change {
		return plan.Change{Field: field, Before: &before, After: &after}
	}
	step := func(id plan.Key, action plan.Action, changes ...plan.Change) plan.Step {
		return plan.Step{ID: id, Action: action, Changes: changes}
	}
	known, warning := plan.Warning("known", "", "It was there."), plan.Warning("new", "", "It is new.")
	earlier := plan.Plan{
		Steps: []plan.Step{
			step("same", plan.ActionUpdate, set("size", "1", "2")), step("done", plan.ActionCreate), step("harsher", plan.ActionUpdate),
			step("edited", plan.ActionUpdate, set("kept", "a", "b"), set("aim", "a", "b"), set("start", "a", "b"), set("gone", "a", "b")),
		},
		Access:   []plan.RoleAccess{{Role: "app", Gained: grants("Allow", "s3:GetObject", "*")}, {Role: "same", TrustGained: []string{"ec2"}}},
		Findings: []plan.Finding{known},
	}
	now := plan.Plan{
		Steps: []plan.Step{
			earlier.Steps[0], step("done", plan.ActionNone), step("harsher", plan.ActionReplace), step("new", plan.ActionDelete),
			step("edited", plan.ActionUpdate, set("kept", "a", "b"), set("aim", "a", "c"), set("start", "z", "b"), set("more", "a", "b")),
		},
		Access:   []plan.RoleAccess{{Role: "app", Gained: grants("Allow", "s3:GetObject s3:PutObject", "*")}, earlier.Access[1]},
		Findings: []plan.Finding{known, warning},
	}
	want := planDifference{
		added: now.Steps[3:4], dropped: earlier.Steps[1:2], findings: []plan.Finding{warning},
		revised: []stepRevision{{Step: now.Steps[2], was: plan.ActionUpdate}, {
			Step: now.Steps[4], was: plan.ActionUpdate, retargeted: []plan.Change{set("aim", "b", "c")},
			fresh: []plan.Change{set("start", "z", "b"), set("more", "a", "b")}, droppedFields: []string{"gone"},
		}},
		access: []plan.RoleAccess{{Role: "app", Gained: grants("Allow", "s3:PutObject", "*")}},
	}
	if diff := cmp.Diff(want, comparePlans(earlier, now), cmp.AllowUnexported(planDifference{}, stepRevision{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("the difference (-want +got):\n%s", diff)
	}
	if same := comparePlans(now, now); !same.isEmpty() {
		t.Errorf("a plan differs from itself: %+v", same)
	}
}
