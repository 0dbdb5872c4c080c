package e2e

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

func TestKarpenterIsInstalledAndUpgradedInOrder(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{kubernetes: true, edit: onKubernetes("1.30")})
	before := w.inventory()
	const spec = `{"karpenter_version": $1, "install": {"cpu_limit": 64, "capacity_types": ["spot", "on-demand"]}}`
	w.blocked("values_pass_role", `{"install": {"values": {"serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": $1}}}}}`, w.aws.RoleARN)
	contains(t, w.blocked("values_invalid", `{"install": {"values": {"settings": {"clusterName": "other"}}}}`), "/settings/clusterName")

	early := w.aws.Fault(t, sandbox.Fault{Effect: sandbox.MissCredentials, Pod: "karpenter", Times: 2})
	outputs := w.karpenter(w.apply(spec, "0.37"))
	equal(t, "pods that started without credentials", early.Hits(), 2)
	pods := w.kubectl("-n kube-system get pods -l app.kubernetes.io/name=karpenter -o yaml")
	contains(t, pods, *outputs.QueueName, "AWS_CONTAINER_CREDENTIALS_FULL_URI")
	contains(t, w.helm("list -n kube-system"), "karpenter-0.37.7", "karpenter-crd-0.37.7")

	contains(t, w.blocked("karpenter_upgrade_path", spec, "1.14"), `"1.0"`)
	w.apply(spec, "1.0")
	upgrade := w.apply(spec, "1.14")
	equal(t, "the order of an upgrade", w.order(upgrade, "controller policy", "CRDs", "controller"), []string{"controller policy", "CRDs", "controller"})
	contains(t, w.kubectl("get nodepools,ec2nodeclasses -o yaml"), "karpenter.sh/v1\n", `cpu: "64"`, "- spot", "role: "+*outputs.NodeIAMRoleName,
		"karpenter.sh/discovery: orders")

	// The controller once wrote the class as v1beta1, which is gone, and that must not stop a change.
	terminate := w.launchNode()
	changed := w.apply(`{"install": {"ami_alias": "al2023@v20251120", "values": {"controller": {"env": [{"name": "FOO", "value": "1"}]}}}}`)
	contains(t, w.finding(changed, "warning", "nodes_replaced"), "up to all 1")
	contains(t, w.kubectl("-n kube-system get deployment karpenter -o yaml"), "FOO", "AWS_REGION")

	// Without the install, the node would be terminated.
	contains(t, w.blocked("nodes_running", `{}`), "node pool")
	terminate()
	removed := w.apply(removal)
	parts := []string{"node pool", "node class", "controller", "CRDs", "controller role"}
	equal(t, "the order of removal", w.order(removed, parts...), parts)
	equal(t, "what stays in AWS", w.leftBehind(before), permanent)
	equal(t, "what stays in the cluster", w.objects(), nil)
}

func TestAnInstallLivesWithOtherManagers(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{kubernetes: true})
	request := w.apply(`{"install": {}}`)
	repairsADeletedRelease(t, w, request)

	w.kubectl(`patch nodepool default --type=merge -p {"spec":{"limits":{"cpu":"9000"}}}`)
	equal(t, "the drift", decode[api.Enablement](w.requester.post("/v1/enablements/"+request.EnablementID+"/check", nil)).Drift.State, "drifted")
	contains(t, w.blocked("field_conflict", `{"install": {}}`), "spec.limits.cpu", "kubectl-patch", "force_conflicts")
	equal(t, "a forced repair", changes(w.apply(`{"install": {}, "force_conflicts": true}`)), []string{"update node pool"})

	w.kubectl("label nodepool default kustomize.toolkit.fluxcd.io/name=fleet kustomize.toolkit.fluxcd.io/namespace=flux-system")
	contains(t, w.blocked("gitops_managed", `{"install": {"cpu_limit": 200}, "force_conflicts": true}`), "Flux (Kustomization flux-system/fleet)",
		"set spec.limits.cpu to 200")

	// Handing the cluster's half over leaves it running, and writes nothing.
	objects := w.objects()
	handed := w.apply(`{"install": {"cpu_limit": 200}, "manage_kubernetes": false}`)
	equal(t, "the handover's writes", w.writesOf(handed), nil)
	equal(t, "the cluster", w.objects(), objects)
	contains(t, *w.karpenter(handed).Manifests, `cpu: "200"`)
}

func TestPermissionsAloneNeverDialTheCluster(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	outputs := w.karpenter(w.apply(`{"enable_irsa": true, "enable_pod_identity": false}`))
	equal(t, "whether the cluster was dialled", w.started(), false)

	w.handOver(outputs.Charts)
	w.create(*outputs.Manifests)
	contains(t, w.kubectl("-n kube-system get pods -o yaml"), *outputs.IAMRoleARN, *outputs.QueueName)
	contains(t, w.blocked("name_taken", `{"enable_irsa": true, "enable_pod_identity": false, "install": {}}`), "kube-system/karpenter")
}

func TestAConfigMapClusterGetsOneAWSAuthEntry(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{edit: func(cluster *eks.CreateClusterInput) {
		cluster.AccessConfig.AuthenticationMode = ekstypes.AuthenticationModeConfigMap
	}})
	mapRoles := func() string { return w.kubectl("-n kube-system get configmap aws-auth -o jsonpath={.data.mapRoles}") }
	eventually(t, "the node group is in aws-auth", func() bool { return strings.Contains(mapRoles(), "managed-node-role") })
	others := mapRoles()

	const spec = `{"node_iam_role_path": "/nodes/", "enable_access_entries": $1}`
	role := w.karpenter(w.apply(spec, false)).NodeIAMRoleName
	contains(t, mapRoles(), "role/"+*role, "managed-node-role", "platform-access")
	cluster := must(w.aws.EKS.DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: w.eks.Name}))(t).Cluster
	equal(t, "the mode", cluster.AccessConfig.AuthenticationMode, "CONFIG_MAP")

	// The nodes keep a way in all through the move.
	w.launchNode()
	moved := w.apply(spec, true)
	contains(t, w.finding(moved, "warning", "irreversible"), "cannot move it back")
	parts := []string{"authentication mode", "node access entry", "aws-auth entry"}
	equal(t, "the order of the move", w.order(moved, parts...), parts)
	equal(t, "aws-auth", strings.Fields(mapRoles()), strings.Fields(others))
}

func TestAClusterThatFitoutCannotGetIntoSaysWhatToGrant(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{kubernetes: true, edit: func(cluster *eks.CreateClusterInput) {
		cluster.ResourcesVpcConfig.EndpointPublicAccess, cluster.ResourcesVpcConfig.EndpointPrivateAccess = new(false), new(true)
	}})
	const spec = `{"install": {}}`
	request := w.submit(spec)
	w.until(&request, "gives up", func() bool {
		w.server.sql(t, "UPDATE requests SET failing_since = now() - interval '1 hour' WHERE failing_since IS NOT NULL")
		return request.State == "blocked"
	})
	contains(t, w.finding(request, "blocker", "check_failed"), "may be private", "proxy_url")

	w.admin.send("PATCH", "/v1/clusters/"+w.cluster.ID, `{"proxy_url": "ftp://proxy"}`).refused(422, "invalid")
	proxy := strings.Replace(w.aws.Sandbox.ProxyURL(), "://", "://fitout:hunter2@", 1)
	updated := w.admin.command("cluster", "update", "orders", "--proxy-url", proxy).exited(t, 0).out
	lacks(t, updated+asJSON(w.admin.audit(""))+w.server.log.String(), "hunter2")
	w.await(w.act(request, "replan"), "awaiting_approval")

	w.aws.RevokeAccess(t, w.eks)
	contains(t, w.blocked("access_denied", spec), "aws eks create-access-entry", w.aws.RoleARN)
	w.aws.GrantAccess(t, w.eks, "AmazonEKSAdminViewPolicy")
	contains(t, w.blocked("access_denied", spec), "Grant patch on ")
}
