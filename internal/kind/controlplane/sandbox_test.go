package controlplane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	ekssdk "github.com/aws/aws-sdk-go-v2/service/eks"
	iamsdk "github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/engine/planner"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/kindtest/buildtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/resource/eks"
	"github.com/fitout-eks/fitout/internal/resource/iam"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

func versionOf(t *testing.T, env *kt.Env) string {
	return *kt.Must(env.Account.EKS.DescribeCluster(t.Context(), &ekssdk.DescribeClusterInput{Name: env.Cluster.Name}))(t).Cluster.Version
}

func findingsOf(upgrade plan.Upgrade) []plan.Finding {
	return lo.Map(upgrade.Findings, func(advice plan.Advice, _ int) plan.Finding { return advice.Finding })
}

// The step alone needs no Kubernetes.
func TestTheStep(t *testing.T) {
	t.Parallel()
	account := sandboxtest.NewAccount(t, sandbox.DefaultRegion)
	start := func(t *testing.T) (*kt.Env, *kindtest.Enablement, eks.ClusterVersion) {
		env := kt.EnvOf(t, account, account.Cluster(t, kt.Name(), sandboxtest.OnVersion("1.33")))
		e := kindtest.New(t, env)
		e.Sharing = plan.OneShot
		noCheck := func(context.Context, json.RawMessage) (plan.Observation, error) { return plan.Observation{}, nil }
		return env, e, eks.ClusterVersion{AWS: e.Kube.Target(), Run: e.Run, Version: "1.34", Check: noCheck}
	}
	ended := func(t *testing.T, env *kt.Env, e *kindtest.Enablement, version string, writes int) {
		t.Helper()
		buildtest.Equal(t, "the version", versionOf(t, env), version)
		buildtest.Equal(t, "the writes", len(e.Writes()), writes)
	}

	t.Run("rejoins its update after a lost response", func(t *testing.T) {
		env, e, step := start(t)
		lost := e.Fault(sandbox.Fault{Effect: sandbox.LoseResponse, Service: "eks", Operation: "UpdateClusterVersion", Times: 1})
		buildtest.Equal(t, "the risk", e.Apply(step).Effects().Risk(), plan.RiskHigh)
		buildtest.Equal(t, "the lost responses", lost.Hits(), 1)
		ended(t, env, e, "1.34", 1)
	})
	t.Run("makes one update of a call that is sent twice", func(t *testing.T) {
		_, e, step := start(t)
		step.Run = plan.NoRun{}
		for _, decision := range []plan.Decision{e.Decide(step), e.Decide(step)} {
			kt.Must(decision.Writes[0].Do(t.Context()))(t)
		}
		buildtest.Equal(t, "the updates", len(kt.Must(eks.ReadClusterUpdates(t.Context(), step.AWS))(t)), 1)
	})
	t.Run("waits for the update, though the cluster is ACTIVE, and is done if someone else's gets there", func(t *testing.T) {
		env, e, step := start(t)
		approved := e.Plan(step)
		pending := account.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending})
		id := account.StartClusterUpdate(t, env.Cluster, "1.34")
		kt.WantText(t, e.Decide(step).Wait.Reason, id)
		buildtest.Equal(t, "the differences", approved.Uncovered(e.Plan(step)), nil)
		time.AfterFunc(200*time.Millisecond, pending.Remove)
		kt.Check(t, e.Execute(approved, step))
		ended(t, env, e, "1.34", 0)
	})
	t.Run("a rollback waits for the upgrade that it undoes", func(t *testing.T) {
		env, e, step := start(t)
		account.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending, Delay: 500 * time.Millisecond})
		account.StartClusterUpdate(t, env.Cluster, "1.34")
		step.Version, step.Rollback = "1.33", true
		e.Apply(step)
		ended(t, env, e, "1.33", 1)
	})
	t.Run("fails with EKS's errors, and a retry sends again", func(t *testing.T) {
		env, e, step := start(t)
		failure := account.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdateFailure, Reason: "EniLimitReached", Message: "No more interfaces."})
		approved := e.Plan(step)
		kt.WantText(t, fmt.Sprint(e.Execute(approved, step)), "EniLimitReached: No more interfaces", "stays on 1.33")
		failure.Remove()
		kt.Check(t, e.Execute(approved, step))
		ended(t, env, e, "1.34", 2)
	})
	t.Run("never rolls back a cluster that has moved on", func(t *testing.T) {
		env, e, step := start(t)
		approved := e.Plan(step)
		account.UpgradeCluster(t, env.Cluster, "1.34")
		account.UpgradeCluster(t, env.Cluster, "1.35")
		if _, isStale := errors.AsType[*plan.StaleError](e.Execute(approved, step)); !isStale {
			t.Error("the plan is not stale")
		}
		ended(t, env, e, "1.35", 0)
	})
}

func TestAnUpgradeAndItsRollback(t *testing.T) {
	t.Parallel()
	env := kt.NewEnv(t, sandboxtest.OnVersion("1.33"))
	account, cluster, hop := env.Account, kindtest.NewCluster(t, env, Kind{}), plan.Hop{From: "1.33", To: "1.34"}
	const upwards = `{"version":"1.34"}`
	e := cluster.Enablement("control-plane", "default")
	extra := func(t *testing.T, insight sandbox.Insight) {
		account.Fault(t, sandbox.Fault{Effect: sandbox.ExtraInsight, Insight: &insight})
	}
	sendsNothing := func(t *testing.T, approved plan.Plan, isStale bool, fragments ...string) {
		t.Helper()
		err := e.Execute(approved, upwards)
		if _, stale := errors.AsType[*plan.StaleError](err); err == nil || stale != isStale || len(e.Writes()) > 0 {
			t.Fatalf("it ended with %v, after the writes %v", err, e.Writes())
		}
		kt.WantText(t, err.Error(), fragments...)
	}

	t.Run("a first preflight has the insights refreshed", func(t *testing.T) {
		buildtest.WantFindings(t, findingsOf(cluster.Preflight(hop)), "info rollback_open")
	})
	approved := e.Plan(upwards)

	t.Run("a slow refresh is no pass, and costs no second approval", func(t *testing.T) {
		account.Age(t, env.Cluster, time.Hour)
		pending := account.Fault(t, sandbox.Fault{Effect: sandbox.RefreshPending})
		buildtest.WantFindings(t, findingsOf(cluster.Preflight(hop)), "info rollback_open, warning insights_stale", "still running")
		buildtest.Equal(t, "the differences", approved.Uncovered(e.Plan(upwards)), nil)
		pending.Remove()
	})
	t.Run("a refresh that fails has the run planned again, with a warning", func(t *testing.T) {
		account.Fault(t, sandbox.Fault{Effect: sandbox.RefreshFailure})
		sendsNothing(t, approved, true, "their refresh has failed")
		kindtest.WantFinding(t, e.Plan(upwards), insightsStale)
	})
	t.Run("addresses are counted again just before the call", func(t *testing.T) {
		e.Run = &kindtest.Run{}
		subnet := env.Cluster.ResourcesVpcConfig.SubnetIds[0]
		filler := account.LeaveAddresses(t, subnet, 3)
		sendsNothing(t, approved, true, "3 in "+subnet)
		buildtest.WantFindings(t, findingsOf(cluster.Preflight(hop)), "info rollback_open, blocker subnet_full")
		kt.Must(account.EC2.DeleteNetworkInterface(t.Context(), &ec2sdk.DeleteNetworkInterfaceInput{NetworkInterfaceId: &filler}))(t)
	})
	t.Run("an insight that a plan defers is judged by the run", func(t *testing.T) {
		extra(t, sandbox.Insight{Name: "Kubelet version skew"})
		sendsNothing(t, approved, false, `"Kubelet version skew" is ERROR`)
		buildtest.Equal(t, "the differences", approved.Uncovered(e.Plan(upwards)), nil)
	})
	t.Run("someone's update of an add-on is waited for", func(t *testing.T) {
		addon := account.Addon(t, env.Cluster, "kube-proxy")
		account.Fault(t, sandbox.Fault{Effect: sandbox.AddonPending})
		kt.Must(account.EKS.UpdateAddon(t.Context(), &ekssdk.UpdateAddonInput{ClusterName: env.Cluster.Name, AddonName: addon.AddonName}))(t)
		seen := kt.Must(checkBeforeCall(t.Context(), kind.Input{AWS: env.Target("run")}, spec{Version: "1.34"}, nil))(t)
		kt.WantText(t, seen.Wait.Reason, "updating the add-on kube-proxy")
	})
	t.Run("the write role lacks the opt-in", func(t *testing.T) {
		role := account.Role(t, "fitout-write", "ec2.amazonaws.com")
		attach := func(name, action string) {
			kt.Must(account.IAM.AttachRolePolicy(t.Context(), &iamsdk.AttachRolePolicyInput{RoleName: new(iam.NameInARN(role)), PolicyArn: new(account.Policy(t, name, action))}))(t)
		}
		e.Edit = func(in *kind.Input) { in.WriteRoleARN = role }
		attach("read", "eks:Describe*")
		kindtest.WantCodes(t, e.Plan(upwards), plan.SeverityBlocker, "upgrades_not_allowed")
		attach("upgrade", "eks:UpdateClusterVersion")
		kindtest.WantCodes(t, e.Plan(upwards), plan.SeverityBlocker)
		e.Edit = nil
	})

	gate := planner.Gate{Assessment: planner.Assessment{Cluster: planner.RegistrationOf(env.Cluster), Input: kind.Input{AWS: env.Target("gate"), Kube: env.Connect("gate")}}}
	gate.Since = kt.Must(gate.Baseline(t.Context()))(t)
	health := func(t *testing.T, want planner.Verdict) planner.Health {
		t.Helper()
		found, _, err := gate.Run(t.Context())
		if kt.Check(t, err); found.Verdict() != want {
			t.Errorf("the gate is %s, want %s: %+v", found.Verdict(), want, found)
		}
		return found
	}
	t.Run("the gate", func(t *testing.T) {
		health(t, planner.GateOpen)
		account.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "ListAddons"})
		health(t, planner.GateUnread)
		account.Fault(t, sandbox.Fault{Effect: sandbox.ClusterIssue, Reason: "KmsKeyDisabled"})
		health(t, planner.GateUnhealthy)
		gate.Alarms = []string{"errors"}
		health(t, planner.GateHalt)
		gate.Alarms = nil
	})

	t.Run("a removed API's insight takes a waiver", func(t *testing.T) {
		const name = "Deprecated APIs removed in Kubernetes v1.34"
		extra(t, sandbox.Insight{Name: name, Usage: "/apis/old/v1beta1/things", Callers: []string{"argocd/2.9"}})
		account.Age(t, env.Cluster, time.Hour)
		buildtest.WantFindings(t, findingsOf(cluster.Preflight(hop)), "info rollback_open, blocker insight_error", "argocd/2.9", "the last on")
		cluster.Options.Waivers = []plan.Waiver{{Code: insightError, Object: name, Reason: "Argo CD has been upgraded"}}
		e.Run = &kindtest.Run{}
		upgrade := cluster.Upgrade(hop)
		buildtest.Equal(t, "the version", versionOf(t, env), "1.34")
		buildtest.Equal(t, "the rollback's request", cluster.Preflight(hop.Back()).Requests[0].Proposal, upgrade.Abort[0])
	})
	way := kt.Must(eks.ReadWayBack(t.Context(), env.Target("page"), hop))(t)
	if at := health(t, planner.GateOpen).UpgradedAt; at.IsZero() || !way.Until.Equal(at.Add(eks.RollbackWindow)) {
		t.Errorf("it was upgraded at %s, and can go back until %s", at, way.Until)
	}

	t.Run("back, by force where an insight is waived", func(t *testing.T) {
		extra(t, sandbox.Insight{Name: "API usage rollback compatibility", Category: "ROLLBACK_READINESS"})
		account.Age(t, env.Cluster, time.Hour)
		cluster.Options.Waivers = []plan.Waiver{{Code: insightError, Object: "API usage rollback compatibility", Reason: "The field is unused"}}
		previews := cluster.Previews(cluster.Preflight(hop.Back()))
		kindtest.WantFinding(t, previews[0], "rollback_forced", "API usage")
		if !previews[0].Steps[0].Touches("force") {
			t.Errorf("the plan does not show force: %+v", previews[0].Steps)
		}
		cluster.Upgrade(hop.Back())
		buildtest.Equal(t, "the version", versionOf(t, env), "1.33")
	})
}
