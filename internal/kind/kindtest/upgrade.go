package kindtest

import (
	"encoding/json"
	"testing"

	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
)

// Cluster holds enablements of several kinds, and takes them through an upgrade as the service does.
type Cluster struct {
	Options kind.UpgradeOptions

	t           testing.TB
	env         *kt.Env
	kinds       []kind.Kind
	enablements map[string]*Kind
	approved    []plan.Proposal
}

// NewCluster has no enablement yet. Only the given kinds have a part in its upgrades.
func NewCluster(t testing.TB, env *kt.Env, kinds ...kind.Kind) *Cluster {
	return &Cluster{t: t, env: env, kinds: kinds, enablements: map[string]*Kind{}}
}

// Enablement gives the one of a kind and a name, which holds nothing when it is first asked for.
func (c *Cluster) Enablement(kindName, name string) *Kind {
	key := kindName + "/" + name
	for _, each := range c.kinds {
		if c.enablements[key] == nil && each.Describe().Name == kindName {
			made := NewKind(c.t, c.env, each)
			made.Name, made.Owner.Enablement = name, key
			for _, other := range c.enablements {
				made.Others, other.Others = append(made.Others, other.Enablement), append(other.Others, made.Enablement)
			}
			c.enablements[key] = made
		}
	}
	return c.enablements[key]
}

// Preflight is what is left to do for a hop.
func (c *Cluster) Preflight(hop plan.Hop) plan.Upgrade {
	c.t.Helper()
	return c.planUpgrade(hop, false)
}

func (c *Cluster) planUpgrade(hop plan.Hop, underway bool) plan.Upgrade {
	c.t.Helper()
	reader := NewKind(c.t, c.env, nil)
	reader.Owner.Enablement = ""
	asked := planner.Upgrade{Hop: hop, Options: c.Options, Underway: underway}
	asked.Cluster, asked.Specs = planner.RegistrationOf(c.env.Cluster), map[string]map[string]json.RawMessage{}
	asked.Input = kind.Input{AWS: reader.Kube.Target(), Kube: reader.Kube, Charts: reader.charts, Owner: reader.Owner}
	asked.Pins = map[string]map[string]plan.Pins{}
	if hop.Rollback {
		asked.Approved = c.approved
	}
	for _, each := range c.enablements {
		if name := each.kind.Describe().Name; len(each.Records) > 0 {
			if asked.Specs[name] == nil {
				asked.Specs[name], asked.Pins[name] = map[string]json.RawMessage{}, map[string]plan.Pins{}
			}
			asked.Specs[name][each.Name], asked.Pins[name][each.Name] = each.LastSpec, each.LastPins
		}
	}
	planned, _, err := asked.Run(c.t.Context(), c.kinds)
	kt.Check(c.t, err)
	return planned
}

// Previews are the plans that an approver would see, one for each of the upgrade's requests.
func (c *Cluster) Previews(upgrade plan.Upgrade) (previews []plan.Plan) {
	c.t.Helper()
	for i, request := range upgrade.Requests {
		enablement := c.Enablement(request.Kind, request.Name)
		enablement.Adopt, enablement.ahead = request.Adopt, new(kind.AheadOf(upgrade, i))
		previews = append(previews, enablement.planOf(request.Proposal))
		enablement.Adopt, enablement.ahead = false, nil
	}
	return previews
}

// Upgrade runs a hop's stages up to the last one given, or all. It requires that each preview covers its plan, and that nothing is left after all.
// Where no kind moves the control plane, the sandbox does. A rollback knows what the last upgrade listed for its abort.
func (c *Cluster) Upgrade(hop plan.Hop, last ...plan.Stage) plan.Upgrade {
	c.t.Helper()
	upgrade := c.Preflight(hop)
	for _, advice := range upgrade.Findings {
		if advice.Severity == plan.SeverityBlocker {
			c.t.Fatalf("the upgrade is blocked: %+v", advice.Finding)
		}
	}
	if !hop.Rollback {
		c.approved = upgrade.Abort
	}
	previews := c.Previews(upgrade)
	var ran []plan.Plan
	for _, stage := range hop.Stages() {
		for i, request := range upgrade.Requests {
			if request.Stage == stage {
				ran = append(ran, c.run(request, previews[i], ran))
			}
		}
		if stage == plan.StageControlPlane {
			c.moveControlPlane(hop.To)
		}
		if len(last) > 0 && stage == last[0] {
			return upgrade
		}
	}
	if left := c.planUpgrade(hop, true); len(left.Requests)+len(left.Waits)+len(left.Holds) > 0 {
		c.t.Errorf("the upgrade has left requests %s, waits %v and holds %v", kt.Must(json.Marshal(left.Requests))(c.t), left.Waits, left.Holds)
	}
	return upgrade
}

func (c *Cluster) run(request plan.StagedRequest, preview plan.Plan, earlier []plan.Plan) plan.Plan {
	c.t.Helper()
	enablement := c.Enablement(request.Kind, request.Name)
	enablement.Adopt = request.Adopt
	fresh := enablement.planOf(request.Proposal)
	if blocker, blocked := plan.FirstBlocker(append(preview.Findings, fresh.Findings...)); blocked {
		c.t.Fatalf("%s/%s is blocked in the stage %s: %+v", request.Kind, request.Name, request.Stage, blocker)
	}
	if differences := preview.Uncovered(fresh, earlier...); len(differences) > 0 {
		c.t.Errorf("the preview of %s/%s in the stage %s does not cover its plan: %q", request.Kind, request.Name, request.Stage, differences)
	}
	kt.Check(c.t, enablement.Execute(fresh, string(request.Spec)))
	enablement.Adopt = false
	return fresh
}

func (c *Cluster) moveControlPlane(version string) {
	c.t.Helper()
	live := kt.Must(c.env.Account.EKS.DescribeCluster(c.t.Context(), &ekssdk.DescribeClusterInput{Name: c.env.Cluster.Name}))(c.t)
	if *live.Cluster.Version != version {
		c.env.Account.UpgradeCluster(c.t, c.env.Cluster, version)
	}
}
