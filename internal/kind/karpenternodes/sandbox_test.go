package karpenternodes_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fitout-eks/fitout/internal/kind/fargatepods"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/karpenternodes"
	"github.com/fitout-eks/fitout/internal/kind/karpenterpool"
	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/plan"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

func TestMain(m *testing.M) { os.Exit(sandboxtest.Main(m)) }

var up = plan.Hop{From: "1.33", To: "1.34"}

// cluster has Karpenter with its default pool, on 1.33.
type cluster struct {
	*kt.Env
	*kindtest.Cluster
	t         *testing.T
	karpenter *kindtest.Kind
}

func newCluster(t *testing.T) cluster {
	t.Parallel()
	env := kt.NewEnvLike(t, scene.Terraform, sandboxtest.OnVersion(up.From))
	env.Account.StartKubernetes(t, env.Cluster)
	c := cluster{env, kindtest.NewCluster(t, env, karpenterpool.Kind{}, karpenternodes.Kind{}, fargatepods.Kind{}), t, kindtest.NewKind(t, env, karpenter.Kind{})}
	c.karpenter.Owner.Enablement = "karpenter/default"
	c.karpenter.Apply(`{karpenter_version: "1.14", probe: false, install: {scheduling: {tolerations: [{operator: Exists}]}}}`)
	return c
}

// deploy runs an app in a pool, or with none on Fargate, and waits for it.
func (c cluster) deploy(name, pool string, replicas int) {
	namespace, selector := "default", "karpenter.sh/nodepool: "+pool
	if pool == "" {
		namespace, selector = "serverless", ""
	}
	c.Kubectl(c.t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s, namespace: %s}, spec: {replicas: %d, selector: {matchLabels: {app: %[1]s}},
		template: {metadata: {labels: {app: %[1]s}}, spec: {nodeSelector: {%[4]s}, containers: [{name: app, image: app, resources: {requests: {cpu: 700m}}}]}}}}`,
		name, namespace, replicas, selector), "create --filename -")
	c.Kubectl(c.t, "", "rollout status --timeout 2m --namespace "+namespace+" deployment/"+name)
}

// settings has all that a hold has to restore.
func (c cluster) settings() (text string) {
	var objects unstructured.UnstructuredList
	kt.Check(c.t, objects.UnmarshalJSON([]byte(c.Kubectl(c.t, "", "get nodepools,ec2nodeclasses --show-managed-fields --output json"))))
	for _, object := range objects.Items {
		managers := lo.FilterMap(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry, _ int) (string, bool) {
			return entry.Manager + asJSON(entry.FieldsV1), entry.Subresource == ""
		})
		if object.GetDeletionTimestamp() == nil {
			text += fmt.Sprintln(asJSON(object.Object["spec"]), object.GetAnnotations(), slices.Sorted(slices.Values(managers)))
		}
	}
	return text
}

func requestsOf(upgrade plan.Upgrade) string {
	return strings.Join(lo.Map(upgrade.Requests, func(r plan.StagedRequest, _ int) string { return fmt.Sprintf("%s: %s/%s", r.Stage, r.Kind, r.Name) }), ", ")
}

func asJSON(value any) string { return string(lo.Must(json.Marshal(value))) }

// handMade makes a pool and a class as their owner would, with the default class's role and network.
func (c cluster) handMade(name, labels, images string) {
	of := func(field string) string {
		return c.Kubectl(c.t, "", "get ec2nodeclass/default --output jsonpath={.spec."+field+"}")
	}
	c.Kubectl(c.t, fmt.Sprintf(`{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: %s, labels: {%s}},
		spec: {role: %s, subnetSelectorTerms: %s, securityGroupSelectorTerms: %s, %s}}`,
		name, labels, of("role"), of("subnetSelectorTerms"), of("securityGroupSelectorTerms"), images), "apply --server-side --filename -")
	c.Kubectl(c.t, fmt.Sprintf(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %[1]s, labels: {%s}}, spec: {template: {spec: {
		nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: %[1]s},
		requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]}}}}`, name, labels), "apply --server-side --filename -")
	c.deploy(name, name, 1)
}

func TestAHoldPinsNewNodesAndAnAbortEndsItWithKarpenterDown(t *testing.T) {
	c := newCluster(t)
	c.handMade("open", "", "amiSelectorTerms: [{alias: al2023@latest}]")
	before := c.settings()
	if needs := c.Upgrade(up, plan.StageHold).RollbackNeeds; len(needs) > 0 {
		t.Errorf("a rollback is not kept open: %v", needs)
	}
	kt.WantText(t, c.Kubectl(t, "", "get nodepool/open ec2nodeclass/open --output jsonpath={..spec}"), `{"nodes":"0","reasons":["Drifted"]}`, `"id":"ami-`)
	kindtest.WantChanges(t, c.karpenter.Drift())
	c.deploy("late", "default", 1)

	c.Kubectl(t, "", "scale --namespace kube-system deployment/karpenter --replicas 0")
	c.Kubectl(t, "", "wait --namespace kube-system --for delete pods --selector app.kubernetes.io/name=karpenter")
	if back := c.Upgrade(up.Back()); requestsOf(back) != "lift_hold: karpenter-nodes/lift" || len(back.Holds) != 4 || c.settings() != before {
		t.Errorf("after %s, the settings went from\n%s\nto\n%s", asJSON(back), before, c.settings())
	}

	// With a device plugin, a pod could ask the open pool for a GPU.
	c.Kubectl(t, `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: gpus}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},
		spec: {containers: [{name: a, image: a}], volumes: [{name: a, hostPath: {path: /var/lib/kubelet/device-plugins}}]}}}}`, "create --filename -")
	kt.WantText(t, asJSON(c.Preflight(up).RollbackNeeds), "the EC2NodeClass open is for nodes with and without accelerators")
}
