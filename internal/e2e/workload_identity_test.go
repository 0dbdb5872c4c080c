package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
)

const (
	byPodIdentity = "AWS_CONTAINER_CREDENTIALS_FULL_URI"
	byIRSA        = "AWS_WEB_IDENTITY_TOKEN_FILE"
	podsTrust     = "pods.eks.amazonaws.com"
	irsaTrust     = "sts:AssumeRoleWithWebIdentity"
)

// tenant is a world whose requests are for the service account "app" of one namespace.
type tenant struct {
	*world
	namespace string
}

func (w world) tenant(t *testing.T, namespace string) tenant {
	w.t, w.admin.t, w.requester.t, w.approver.t = t, t, t, t
	w.kind, w.name = "workload-identity", namespace
	return tenant{&w, namespace}
}

// spec has one statement, and the given fields.
func (a tenant) spec(fields ...string) string {
	return fmt.Sprintf(`{"namespace": %q, "service_account": "app", %s}`, a.namespace,
		strings.Join(append(fields, `"statements": [{"actions": ["sqs:SendMessage"], "resources": ["*"]}]`), ", "))
}

// settle makes the namespace, the service account with more metadata, and some objects, and waits for their pods.
func (a tenant) settle(metadata string, pods int, objects ...string) {
	a.t.Helper()
	account := fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: app, %s}}", metadata)
	namespace := fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", a.namespace)
	a.mustRun("kubectl", "---\n"+strings.Join(append([]string{namespace, account}, objects...), "\n---\n"), "apply --validate=false -f - -n "+a.namespace)
	a.awaitPods(pods, "Running")
}

func (a tenant) get(what string) string { return a.kubectl("get -n " + a.namespace + " " + what) }

// awaitPods waits until there are just so many pods, all with something in their environment or their phase.
func (a tenant) awaitPods(count int, with string) {
	a.t.Helper()
	eventually(a.t, fmt.Sprint(count, " pods have ", with), func() bool {
		pods := a.get("pods --no-headers -o custom-columns=P:.status.phase,E:.spec.containers[0].env[*].name")
		return strings.Count(pods, "\n") == count && strings.Count(pods, with) == count
	})
}

const appPod = "serviceAccountName: app, containers: [{name: app, image: app}]"

func appWorkload(kind, name, metadata, spec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s, %s}, spec: {selector: {matchLabels: {app: %[2]s}}, "+
		"template: {metadata: {labels: {app: %[2]s}}, spec: {%[5]s}}, %[4]s}}", kind, name, metadata, spec, appPod)
}

func (w *world) identity(request api.Request) api.WorkloadIdentityOutputs {
	w.t.Helper()
	return must(request.Outputs.AsWorkloadIdentityOutputs())(w.t)
}

func (w *world) trustOf(request api.Request) string {
	w.t.Helper()
	role := must(w.aws.IAM.GetRole(w.t.Context(), &iam.GetRoleInput{RoleName: new(w.identity(request).RoleName)}))(w.t).Role
	return must(url.PathUnescape(*role.AssumeRolePolicyDocument))(w.t)
}

// unnamed submits a request that leaves the enablement's name to the kind.
func (w *world) unnamed(action, spec string) api.Request {
	w.t.Helper()
	return decode[api.Request](w.requester.post("/v1/requests", fmt.Sprintf(`{"cluster": %q, "kind": %q, "action": %q, "spec": %s}`, w.cluster.ID, w.kind, action, spec)))
}

// The cases share a control plane and an account, and so its injected faults: they run one at a time. Each has its own namespace, and can run alone.
func TestWorkloadIdentityInACluster(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{kubernetes: true})
	cases := map[string]func(*testing.T, tenant){
		"restarted": restartsWhatItCan, "missed": restartsMissedPodsAgain, "moved": movesBothWaysInOneRun, "waiting": movesOnceOldPodsAreGone,
		"charted": ownsOnlyItsAnnotation, "theirs": leavesOthersIdentities, "gitops": leavesGitOpsAlone, "early": comesBeforeTheApplication,
		"fargate": usesIRSAOnFargate, "lossy": survivesLostResponses,
	}
	for _, namespace := range slices.Sorted(maps.Keys(cases)) {
		t.Run(namespace, func(t *testing.T) { cases[namespace](t, w.tenant(t, namespace)) })
	}
}

func restartsWhatItCan(t *testing.T, a tenant) {
	a.settle("", 8,
		appWorkload("Deployment", "web", "", ""), appWorkload("Deployment", "single", "", "strategy: {type: Recreate}"), appWorkload("DaemonSet", "agent", "", ""),
		appWorkload("StatefulSet", "db", "", ""), appWorkload("StatefulSet", "manual", "", "updateStrategy: {type: OnDelete}"),
		appWorkload("Deployment", "synced", "labels: {argocd.argoproj.io/instance: shop}", ""),
		"{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {"+appPod+"}}")

	request := a.apply(a.spec())
	equal(t, "the mode", a.identity(request).Mode, "pod_identity")
	equal(t, "the trial", a.step(request, "trial of a new pod").Action, "await")
	contains(t, a.finding(request, "warning", "restart_needed"), "web-", "db-0", "bare")
	contains(t, a.trustOf(request), `"aws:RequestTag/eks-cluster-arn":"`+*a.eks.Arn, `"aws:RequestTag/kubernetes-namespace":"restarted"`, `"aws:RequestTag/kubernetes-service-account":"app"`)
	lacks(t, a.get("pods -o yaml"), byPodIdentity)

	request = a.apply(a.spec(`"restart_workloads": true`))
	equal(t, "the writes", slices.Sorted(slices.Values(a.writesOf(request))),
		[]string{"kubernetes:patch daemonsets", "kubernetes:patch deployments", "kubernetes:patch deployments", "kubernetes:patch statefulsets"})
	equal(t, "pods with the role", strings.Count(a.get("pods -o yaml"), byPodIdentity), 5)
	contains(t, a.finding(request, "warning", "restart_gap"), "Deployment restarted/single", "Recreate", "StatefulSet restarted/db")
	contains(t, a.finding(request, "warning", "not_restarted"), "bare (a bare pod)", "StatefulSet restarted/manual", "OnDelete")
	contains(t, a.finding(request, "warning", "gitops_managed"), "Argo CD (application shop)", "in Git")

	request = a.apply(removal)
	contains(t, a.finding(request, "warning", "role_in_use"), "web-", "db-0")
	order := []string{"Pod Identity association", "role of restarted/app", "policy"}
	equal(t, "the order of removal", a.order(request, order...), order)
}

func restartsMissedPodsAgain(t *testing.T, a tenant) {
	a.settle("", 1, appWorkload("Deployment", "flaky", "", ""))
	spec := a.spec(`"restart_workloads": true`)
	hurryTo := func(request api.Request, state api.RequestState) api.Request {
		a.until(&request, "is "+string(state), func() bool {
			a.server.sql(t, "UPDATE writes SET finished_at = now() - interval '1 minute' WHERE finished_at IS NOT NULL")
			return request.State == state
		})
		return request
	}
	missing := a.aws.Fault(t, sandbox.Fault{Effect: sandbox.MissCredentials, Pod: "flaky"})
	request := hurryTo(a.approve(a.plan(spec)), "failed")
	contains(t, text(request.StateDetail), "after 5 restarts", "by Pod Identity")
	equal(t, "restarts", strings.Count(strings.Join(a.writesOf(request), " "), "patch deployments"), 5)

	missing.Remove()
	hurryTo(a.act(request, "retry"), "succeeded")
	a.awaitPods(1, byPodIdentity)
	a.settled(spec)
}

func movesBothWaysInOneRun(t *testing.T, a tenant) {
	const restart = `"restart_workloads": true`
	const role, association, annotation = "role of moved/app", "Pod Identity association", "IRSA annotation"
	steps := []string{role, association, annotation, "restart", "old trust"}
	a.settle("", 2, appWorkload("Deployment", "web", "", "replicas: 2"))
	request := a.apply(a.spec(restart, `"mode": "irsa"`))
	equal(t, "the order", a.order(request, steps...), []string{role, annotation, "restart"})
	contains(t, a.trustOf(request), `:sub":"system:serviceaccount:moved:app"`, `:aud":"sts.amazonaws.com"`)
	a.awaitPods(2, byIRSA)
	a.settled(a.spec(restart)) // IRSA is never converted unasked.

	// While the new pods do not start, the old ones keep all that they need.
	crash := a.aws.Fault(t, sandbox.Fault{Effect: sandbox.PodFailure, Pod: "web"})
	move := a.awaitWaiting(a.approve(a.plan(a.spec(restart, `"mode": "pod_identity"`))), "CrashLoopBackOff")
	contains(t, a.trustOf(request)+a.get("serviceaccount app -o yaml"), irsaTrust, podsTrust, "eks.amazonaws.com/role-arn")
	crash.Remove()
	move = a.await(move, "succeeded")
	equal(t, "the order to Pod Identity", a.order(move, steps...), []string{role, association, "restart", annotation, "old trust"})
	contains(t, asJSON(move.Plan.Access), "trust_gained", "trust_lost")
	equal(t, "drift", decode[api.Enablement](a.requester.post("/v1/enablements/"+move.EnablementID+"/check", nil)).Drift.State, "in_sync")
	lacks(t, a.trustOf(move)+a.get("serviceaccount,pods -o yaml"), irsaTrust, "role-arn", byIRSA)
	a.settled(a.spec(restart, `"mode": "pod_identity"`))

	// Without a restart, running pods keep their association.
	request = a.apply(a.spec(`"mode": "irsa"`))
	contains(t, a.finding(request, "warning", "move_unfinished"), "web-", "restart_workloads")
	contains(t, a.trustOf(request)+a.inventoryOf("association moved"), irsaTrust, podsTrust, "moved/app")

	request = a.apply(a.spec(restart))
	a.finding(request, "warning", "association_goes_first")
	equal(t, "the order back", a.order(request, steps...), []string{association, "restart", "old trust"})
	lacks(t, a.trustOf(request)+a.get("pods -o yaml"), podsTrust, byPodIdentity)
}

func movesOnceOldPodsAreGone(t *testing.T, a tenant) {
	a.settle("", 0)
	a.apply(a.spec(`"mode": "irsa"`))
	pod := "{apiVersion: v1, kind: Pod, metadata: {name: old, namespace: waiting}, spec: {" + appPod + "}}"
	spec := a.spec(`"mode": "pod_identity"`)

	// A pod turns up between the plan, which would end the move, and its run.
	request := a.plan(spec)
	equal(t, "the first plan's old trust", a.step(request, "old trust").Action, "update")
	a.create(pod)
	request = a.run(a.await(a.approve(request), "awaiting_approval"))
	a.settled(spec)
	contains(t, a.finding(request, "warning", "move_unfinished"), "rely on that: old")
	contains(t, a.trustOf(request)+a.get("serviceaccount app -o yaml"), irsaTrust, podsTrust, "eks.amazonaws.com/role-arn")

	a.kubectl("delete pod old -n waiting")
	request = a.apply(spec)
	equal(t, "the writes that end it", a.writesOf(request), []string{"kubernetes:patch serviceaccounts", "iam:UpdateAssumeRolePolicy"})
	lacks(t, a.trustOf(request), irsaTrust)
}

func ownsOnlyItsAnnotation(t *testing.T, a tenant) {
	a.settle("labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: shop}", 0)
	const metadata = "serviceaccount app -o jsonpath={.metadata.uid}{.metadata.labels}{.metadata.annotations}"
	before := a.get(metadata)
	role := a.identity(a.apply(a.spec(`"mode": "irsa"`))).RoleARN
	contains(t, a.get(metadata), `"eks.amazonaws.com/role-arn":"`+role, "release-name")

	a.kubectl("annotate -n charted serviceaccount app --overwrite eks.amazonaws.com/role-arn=edited")
	contains(t, a.blocked("field_conflict", a.spec()), "edited", "force_conflicts")
	a.apply(a.spec(`"force_conflicts": true`))
	contains(t, a.get(metadata), `"eks.amazonaws.com/role-arn":"`+role)

	order := []string{"IRSA annotation", "role of charted/app"}
	equal(t, "the order of removal", a.order(a.apply(removal), order...), order)
	equal(t, "the service account", a.get(metadata), before)
}

func leavesOthersIdentities(t *testing.T, a tenant) {
	theirs := a.aws.Role(t, "theirs", podsTrust)
	a.settle("annotations: {eks.amazonaws.com/role-arn: '"+theirs+"'}", 0)
	contains(t, a.blocked("identity_taken", a.spec(`"force_conflicts": true`)), theirs, "by IRSA")

	// A missing permission is a warning only as long as Fitout has not seen the IRSA that it would replace.
	denial := a.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "get serviceaccounts"})
	contains(t, a.finding(a.plan(a.spec()), "warning", "check_skipped"), "another role by IRSA")
	denial.Remove()
	denial = a.aws.Fault(t, sandbox.Fault{Effect: sandbox.Deny, Operation: "list pods"})
	contains(t, text(a.await(a.submit(a.spec()), "blocked").StateDetail), "cannot list pods")
	denial.Remove()

	must(a.aws.EKS.CreatePodIdentityAssociation(t.Context(),
		&eks.CreatePodIdentityAssociationInput{ClusterName: a.eks.Name, Namespace: &a.namespace, ServiceAccount: new("app"), RoleArn: &theirs}))(t)
	contains(t, a.blocked("identity_taken", a.spec(`"mode": "pod_identity"`)), theirs, "by Pod Identity")
}

func leavesGitOpsAlone(t *testing.T, a tenant) {
	a.settle("labels: {kustomize.toolkit.fluxcd.io/name: apps}", 0)
	remedy := a.blocked("gitops_managed", a.spec(`"mode": "irsa"`))
	outputs := a.identity(a.apply(a.spec(`"mode": "irsa", "manage_kubernetes": false`)))
	contains(t, remedy, "Flux", "eks.amazonaws.com/role-arn: "+outputs.RoleARN)

	a.mustRun("kubectl", *outputs.Manifests, "apply --server-side --field-manager kustomize-controller --validate=false -f -")
	a.settled(a.spec())
	request := a.apply(a.spec(`"mode": "pod_identity"`))
	contains(t, a.finding(request, "warning", "move_unfinished"), "In Git, take the annotation")
	contains(t, a.finding(a.apply(removal), "warning", "check_skipped"), "no annotation")
	contains(t, a.get("serviceaccount app -o yaml"), outputs.RoleARN)
}

func comesBeforeTheApplication(t *testing.T, a tenant) {
	a.finding(a.apply(a.spec(`"restart_workloads": true`)), "info", "service_account_missing")
	a.blocked("namespace_missing", a.spec(`"mode": "irsa"`))
	a.kubectl("create namespace early")
	request := a.apply(a.spec(`"mode": "irsa"`))
	contains(t, a.get("serviceaccount app -o yaml"), a.identity(request).RoleARN)
	lacks(t, a.trustOf(request)+a.inventoryOf("association"), podsTrust, "early/app")
}

func usesIRSAOnFargate(t *testing.T, a tenant) {
	a.aws.FargateProfile(t, a.eks, "serverless", a.namespace)
	a.settle("", 1, appWorkload("Deployment", "web", "", ""))
	equal(t, "the mode", a.identity(a.apply(a.spec())).Mode, "irsa")
}

func survivesLostResponses(t *testing.T, a tenant) {
	a.settle("", 1, appWorkload("Deployment", "web", "", ""))
	a.aws.Fault(t, sandbox.Fault{Effect: sandbox.LoseResponse, WritesOnly: true})
	for _, mode := range []string{"irsa", "pod_identity"} {
		request := a.apply(a.spec(`"restart_workloads": true, "mode": $1`), mode)
		equal(t, "the states", a.states(request), []string{"planning", "awaiting_approval", "queued", "applying", "succeeded"})
		equal(t, "restarts", strings.Count(strings.Join(a.writesOf(request), " "), "patch deployments"), 1)
	}
	a.awaitPods(1, byPodIdentity)
}

func TestWorkloadIdentityPresetsFollowThePartition(t *testing.T) {
	t.Parallel()
	const region, partition = "cn-north-1", "aws-cn"
	w := newWorldWith(t, setting{region: region, noNodes: true, name: strings.Repeat("c", 100)}).tenant(t, "kube-system").world
	before, cluster, place := w.inventory(), *w.eks.Name, region+":"+w.aws.ID
	key := *must(w.aws.KMS.CreateKey(t.Context(), &kms.CreateKeyInput{}))(t).KeyMetadata.Arn
	const spec = `{"namespace": "kube-system", "service_account": "app", "mode": "pod_identity", `
	for preset, grants := range map[string][]string{
		`"cluster-autoscaler"`:                         {"eks:DescribeNodegroup", ":eks:" + place + ":nodegroup/" + cluster + "/*", "aws:ResourceTag/k8s.io/cluster-autoscaler/" + cluster},
		`"ebs-csi", "ebs_csi": {"kms_key_arns": [$1]}`: {"ec2:AttachVolume", ":ec2:" + place + ":volume/*", "kms:GrantIsForAWSResource", key},
		`"load-balancer-controller"`:                   {"elasticloadbalancing:CreateLoadBalancer", ":elasticloadbalancing:" + place + ":targetgroup/*/*"},
		`"s3", "s3": {"buckets": ["uploads"], "access": "write", "kms_key_arn": $1}`: {
			"s3:PutObject", "arn:" + partition + ":s3:::uploads/*", "kms:GenerateDataKey", "s3." + region + ".amazonaws.com",
		},
	} {
		access := asJSON(w.apply(spec+`"preset": `+preset+`}`, key).Plan.Access)
		contains(t, access, grants...)
		lacks(t, strings.ReplaceAll(access, "arn:"+partition+":", ""), "arn:", "$")
		equal(t, "the role's policies", strings.Count(w.inventoryOf("role app-"), "attached="), 1)
	}
	w.apply(removal)
	equal(t, "what stays", w.leftBehind(before), []string{"addon eks-pod-identity-agent"})
	equal(t, "whether the cluster was dialled", w.started(), false)
}

func TestWorkloadIdentityPermissions(t *testing.T) {
	t.Parallel()
	a := newWorld(t).tenant(t, "shop")
	const awsOnly, buckets = `"mode": "pod_identity"`, `"preset": "s3", "s3": {"buckets": $1, "kms_key_arn": $2}`
	var many []string
	for i := range 100 {
		many = append(many, fmt.Sprintf("%s-%d", strings.Repeat("b", 55), i))
	}
	managed, foreignKey := a.aws.Policy(t, "managed", "sns:Publish"), newKey(t, sandboxtest.NewAccount(t, a.aws.Region))
	request := a.apply(a.spec(awsOnly, buckets, `"policies": [$3, $3], "role_name": "shop-app", "tags": {"Team": "shop"}`), many, foreignKey, managed)
	contains(t, asJSON(request.Plan.Access), "s3:GetObject", many[99], "sns:Publish", "sqs:SendMessage")
	contains(t, a.finding(request, "warning", "key_policy_needed"), a.identity(request).RoleARN)
	contains(t, a.inventoryOf("policy shop-app-s3"), "shop-app-s3-1-", "shop-app-s3-2-", "Team:shop")
	lacks(t, a.inventoryOf("policy"), "s3:PutObject", "kms:GenerateDataKey")
	contains(t, a.blocked("immutable_field", a.spec(awsOnly)), "role_name to shop-app")

	other := a.tenant(t, "other")
	other.blocked("name_taken", other.spec(awsOnly, `"role_name": "shop-app"`))
	other.blocked("key_unusable", other.spec(awsOnly, buckets), many[:1], "arn:aws:kms:us-west-2:"+a.aws.ID+":key/00000000-0000-0000-0000-000000000000")
	other.blocked("policy_not_found", other.spec(awsOnly, `"policies": [$1]`), managed+"x")
}

func TestAWorkloadIdentityIsNamedAfterItsServiceAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, bank := w.tenant(t, "shop"), w.tenant(t, "bank")
	const awsOnly = `"mode": "pod_identity"`
	request := shop.run(shop.await(shop.unnamed("apply", shop.spec(awsOnly)), "awaiting_approval"))
	equal(t, "the name", request.Name, "app")
	for _, action := range []string{"apply", "remove"} {
		contains(t, bank.finding(bank.await(bank.unnamed(action, bank.spec(awsOnly)), "blocked"), "blocker", "name_in_use"), "shop/app", "`name`")
	}
	lacks(t, bank.identity(bank.apply(bank.spec(awsOnly))).RoleARN, shop.identity(request).RoleName)
	shop.run(shop.await(shop.unnamed("remove", shop.spec()), "awaiting_approval"))
	lacks(t, w.inventoryOf("association"), "shop/app")
}

func TestWorkloadIdentityOnAPrivateCluster(t *testing.T) {
	t.Parallel()
	a := newWorldWith(t, setting{noNodes: true, edit: func(cluster *eks.CreateClusterInput) {
		cluster.ResourcesVpcConfig.EndpointPublicAccess, cluster.ResourcesVpcConfig.EndpointPrivateAccess = new(false), new(true)
	}}).tenant(t, "shop")
	request := a.apply(a.spec())
	contains(t, a.finding(request, "warning", "check_skipped"), "may be private")
	equal(t, "the mode", a.identity(request).Mode, "pod_identity")

	// With no way to see the pods, a move takes nothing away.
	request = a.apply(a.spec(`"mode": "irsa", "manage_kubernetes": false`))
	contains(t, a.finding(request, "warning", "move_unfinished"), "cannot see")
	contains(t, a.trustOf(request)+a.inventoryOf("association"), irsaTrust, podsTrust, "shop/app")
	a.apply(removal)
	lacks(t, strings.Join(a.inventory(), "\n"), "app-shop")
}
