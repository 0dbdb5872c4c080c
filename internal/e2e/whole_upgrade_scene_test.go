package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// busyCluster is on 1.33, with two node groups, Karpenter's nodes, Fargate, the core add-ons, ADOT, and workloads on each sort of node.
// Fitout owns one of the groups, Karpenter, CoreDNS and ADOT. The test fails if a Deployment is ever without a ready pod.
type busyCluster struct{ pool }

const oldCoreDNS = `{"addon": "coredns", "version": "v1.11.3-eksbuild.1"}`

func newBusyCluster(t *testing.T, shape scene.Shape) busyCluster {
	server := startProgram(t, pgtest.NewDatabase(t))
	return newWorldWith(t, setting{server: server, like: shape, kubernetes: true, edit: sandboxtest.OnVersion("1.33")}).makeBusy()
}

func (w *world) makeBusy() busyCluster {
	legacy := w.legacyGroup()
	legacy.run(legacy.plan(legacy.spec(`"keep_launch_template": true`)))
	// 1.34 lists neither this CoreDNS nor this ADOT.
	w.enable("addon", "coredns", oldCoreDNS, true)
	w.enable("karpenter", "default", `{"install": {"create_node_pool": false}}`, false)
	w.enable("karpenter-pool", "burst", `{"pool": "burst", "labels": {"pool": "burst"}}`, false)
	w.enable("adot", "default", `{"addon_config": {"addon_version": "v0.131.0-eksbuild.1"}, "collectors": {"traces": {}}}`, false)
	pool{w.named("burst")}.deploy(app{name: "pair", replicas: 2, budget: "maxUnavailable: 1", pod: onePerNode("pair")}, app{name: "single", replicas: 1})
	w.aws.FargateProfile(w.t, w.eks, "serverless", "serverless")
	const anyNode = "nodeSelector: {}"
	pool{w.named("serverless")}.deploy(app{name: "web", replicas: 2, pod: anyNode}, app{name: "single", replicas: 1, pod: anyNode})
	legacy.demandEveryDeploymentUp()
	return busyCluster{legacy}
}

// demandEveryDeploymentUp fails the test if a Deployment of any namespace is without a ready pod, until its result is called.
// It outlasts a swap of the API server.
func (p pool) demandEveryDeploymentUp() (stop func()) {
	ctx, cancel := context.WithCancel(p.t.Context())
	demand := func(object any) {
		if deployment := object.(*appsv1.Deployment); deployment.Status.ReadyReplicas == 0 {
			p.t.Errorf("%s/%s was down", deployment.Namespace, deployment.Name)
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(p.client().AppsV1().RESTClient(), "deployments", "", fields.Everything()),
		ObjectType:    &appsv1.Deployment{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: demand, UpdateFunc: func(_, object any) { demand(object) }},
	})
	var watching sync.WaitGroup
	watching.Go(func() { informer.RunWithContext(ctx) })
	stop = func() {
		cancel()
		watching.Wait()
	}
	p.t.Cleanup(stop)
	eventually(p.t, "the Deployments are watched", informer.HasSynced)
	return stop
}

// start asks for an upgrade with some more fields, and gives it the one approval.
func (c busyCluster) start(fields string) api.Upgrade {
	c.t.Helper()
	upgrade := decode[api.Upgrade](c.requester.post("/v1/upgrades", fmt.Sprintf(`{"cluster": %q, "adopt": true, %s}`, c.cluster.ID, fields)))
	c.follow(&upgrade, "is planned", func() bool { return upgrade.State == api.UpgradeStateAwaitingApproval })
	return decode[api.Upgrade](c.approver.post("/v1/upgrades/"+upgrade.ID+"/approve", api.NewUpgradeApproval{Digest: upgrade.Digest}))
}

// follow reads an upgrade until something holds of it. It may not come to need a person before that. Each stage has the whole of a wait's time.
func (c busyCluster) follow(upgrade *api.Upgrade, what string, holds func() bool) {
	c.t.Helper()
	var held bool
	defer func() {
		if !held {
			c.t.Log(c.explainUpgrade(*upgrade))
		}
	}()
	for !held {
		stage := currentStage(*upgrade).Name
		eventually(c.t, "the upgrade "+what, func() bool {
			*upgrade = decode[api.Upgrade](c.requester.get("/v1/upgrades/" + upgrade.ID))
			if held = holds(); !held && !slices.Contains([]api.UpgradeState{"planning", "running", "aborting"}, upgrade.State) {
				c.t.Fatalf("the upgrade is %s before it %s", upgrade.State, what)
			}
			return held || currentStage(*upgrade).Name != stage
		})
	}
}

func (c busyCluster) explainUpgrade(upgrade api.Upgrade) string {
	lines := []string{string(upgrade.State) + ": " + text(upgrade.StateDetail)}
	for _, stage := range upgrade.Stages {
		lines = append(lines, fmt.Sprintf("%s %s %s %v", stage.Name, stage.State, text(stage.StateDetail), stage.WaitsFor))
		for _, request := range stage.Requests {
			lines = append(lines, fmt.Sprintf("  %s/%s %s %s %v", request.Kind, request.Name, request.State, text(request.StateDetail), request.Differences))
			if request.State != "succeeded" && request.State != "previewed" && request.ID != "" {
				lines = append(lines, c.explain(c.reread(api.Request{ID: request.ID})))
			}
		}
	}
	for _, finding := range upgrade.Findings {
		lines = append(lines, fmt.Sprintf("%s %s: %s", finding.Severity, finding.Code, finding.Message))
	}
	return strings.Join(lines, "\n")
}

// currentStage is the zero one between two.
func currentStage(upgrade api.Upgrade) api.UpgradeStage {
	stage, _ := lo.Find(upgrade.Stages, func(stage api.UpgradeStage) bool { return stage.State == "running" || stage.State == "waiting" })
	return stage
}

// killInEachStage takes an upgrade to its success. It kills the server in each stage: while that waits for the answer to a write, or soaks.
func (c busyCluster) killInEachStage(upgrade *api.Upgrade, held *sandbox.ActiveFault) (killedIn []api.StageName) {
	c.t.Helper()
	for {
		var stage api.UpgradeStage
		c.follow(upgrade, "succeeds", func() bool {
			stage = currentStage(*upgrade)
			return upgrade.State == "succeeded" || held.Hits() > 0 && stage.Name != "" || stage.SoakEndsAt != nil && !slices.Contains(killedIn, stage.Name)
		})
		if upgrade.State == "succeeded" {
			held.Remove()
			return killedIn
		}
		next := c.holdWrites()
		if !slices.Contains(killedIn, stage.Name) {
			killedIn = append(killedIn, stage.Name)
			c.server.crash(c.t)
		}
		held.Remove()
		held = next
	}
}

func (c busyCluster) holdWrites() *sandbox.ActiveFault {
	return c.aws.Fault(c.t, sandbox.Fault{Effect: sandbox.HoldResponse, WritesOnly: true})
}

// kubelets counts the nodes that a label selects, by their minor version.
func (p pool) kubelets(selector string) map[string]int {
	nodes := must(p.client().CoreV1().Nodes().List(p.t.Context(), metav1.ListOptions{LabelSelector: selector}))(p.t).Items
	return lo.CountValuesBy(nodes, func(node corev1.Node) string { return node.Status.NodeInfo.KubeletVersion[1:5] })
}

// wantWhollyOn also wants nothing held, no drift, and no change in the next plan of any enablement.
func (p pool) wantWhollyOn(version string) {
	p.t.Helper()
	ctx := p.t.Context()
	equal(p.t, "the control plane", *must(p.aws.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: p.eks.Name}))(p.t).Cluster.Version, version)
	contains(p.t, must(p.client().Discovery().ServerVersion())(p.t).GitVersion, "v"+version+".")
	equal(p.t, "the kubelets", lo.Keys(p.kubelets("")), []string{version})
	for _, name := range must(p.aws.EKS.ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: p.eks.Name}))(p.t).Nodegroups {
		equal(p.t, "the group "+name, *p.group(name).Version+" "+string(p.group(name).Status), version+" "+string(ekstypes.NodegroupStatusActive))
	}
	equal(p.t, "the recorded version", text(decode[api.Cluster](p.requester.get("/v1/clusters/"+p.cluster.ID)).KubernetesVersion), version)
	for _, enablement := range decode[api.EnablementPage](p.requester.get("/v1/enablements?cluster=" + p.cluster.ID)).Items {
		if checked := decode[api.Enablement](p.requester.post("/v1/enablements/"+enablement.ID+"/check", nil)); checked.Drift.State != api.DriftStateInSync {
			p.t.Errorf("%s/%s has drifted: %s", checked.Kind, checked.Name, asJSON(checked.Drift))
		}
		again := *p.named(enablement.Name)
		again.kind = string(enablement.Kind)
		again.settled(asJSON(enablement.Spec))
	}
}

// wantWhollyOn also looks at what only a busy cluster has.
func (c busyCluster) wantWhollyOn(version string) {
	c.t.Helper()
	c.pool.wantWhollyOn(version)
	contains(c.t, c.kubectl("get daemonset kube-proxy -n kube-system -o jsonpath={..image}"), ":v"+version+".")
	left := c.kubectl("get nodepools,ec2nodeclasses,nodeclaims,nodes,poddisruptionbudgets -A -o yaml")
	for _, trace := range []string{"fitout/upgrade-hold", "fitout/guard", "do-not-disrupt", "unschedulable"} {
		lacks(c.t, left, trace)
	}
	equal(c.t, "the single replicas", c.kubectl("get deployments -A --field-selector metadata.name=single -o jsonpath={..spec.replicas}"), "1 1 1")
}

// forced tells, for each rollback of the control plane, whether its request has force.
func (c busyCluster) forced(upgrade api.Upgrade) (forced []bool) {
	for _, stage := range upgrade.Stages {
		if stage.Name == api.StageNameControlPlane && (stage.Aborts || upgrade.Rollback) {
			forced = append(forced, must(c.reread(api.Request{ID: stage.Requests[0].ID}).Spec.AsControlPlaneSpec())(c.t).Force != nil)
		}
	}
	return forced
}
