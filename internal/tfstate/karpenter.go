package tfstate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fitout-eks/fitout/internal/cloud/policydoc"
	"github.com/fitout-eks/fitout/internal/kind"
	"github.com/fitout-eks/fitout/internal/kind/karpenter"
	"github.com/fitout-eks/fitout/internal/kind/kit"
	"github.com/fitout-eks/fitout/internal/resource/iam"
)

const karpenterKind = "karpenter"

// karpenterModuleResources is all that the module makes, in v20 and v21.
var karpenterModuleResources = strings.Fields(`aws_iam_role.controller aws_iam_policy.controller aws_iam_role_policy.controller
	aws_iam_role_policy_attachment.controller aws_iam_role_policy_attachment.controller_additional aws_eks_pod_identity_association.karpenter
	aws_sqs_queue.this aws_sqs_queue_policy.this aws_cloudwatch_event_rule.this aws_cloudwatch_event_target.this
	aws_iam_role.node aws_iam_role_policy_attachment.node aws_iam_role_policy_attachment.node_additional
	aws_eks_access_entry.node aws_iam_instance_profile.this`)

func isOfKarpenterModule(i *instance) bool {
	return slices.Contains(karpenterModuleResources, i.local())
}

// karpenterModule is one instance of the module, and the request that is being built from it. A resource that it does not make is nil.
type karpenterModule struct {
	*reader
	module string
	found  Found
	spec   Spec

	controller, policy, association, queue, node, entry, profile *instance
	// permissions are those of the controller's own policy, and of its inline ones.
	permissions policydoc.Document
}

func (r *reader) readKarpenter(module string) {
	inModule := r.directlyIn[module]
	own := inModule.where(isOfKarpenterModule)
	if !isKarpenter(own) {
		return
	}
	from := cmp.Or(module, "the root module")
	if inModule.named("aws_iam_role.irsa") != nil || inModule.named("aws_iam_role.this") != nil && own.named("aws_iam_role.node") == nil {
		r.leave(from, "it is the Karpenter module before v20; upgrade it first")
		return
	}
	if rule := foreignRule(own); rule != nil {
		r.leave(from, "%s has no target that is the module's queue", rule.address())
		return
	}
	k := &karpenterModule{
		reader: r, module: module, found: Found{From: from, parts: own},
		// The module tags no subnet, and a new tag could change where nodes launch.
		spec:       Spec{"create_discovery_tags": false},
		controller: own.named("aws_iam_role.controller"), policy: own.named("aws_iam_policy.controller"),
		association: own.named("aws_eks_pod_identity_association.karpenter"), queue: own.named("aws_sqs_queue.this"),
		node: own.named("aws_iam_role.node"), entry: own.named("aws_eks_access_entry.node"), profile: own.named("aws_iam_instance_profile.this"),
	}
	for _, source := range append(r.inlinePoliciesOf(k.controller), k.policy) {
		k.permissions.Statement = append(k.permissions.Statement, documentOf(source, "policy").Statement...)
	}
	k.found.Request = Request{Cluster: k.cluster(), Kind: karpenterKind, Spec: k.spec}
	k.spec.set("tags", k.commonTags())
	k.readVersion()
	k.readInterruptions()
	k.readNodeAccess()
	k.readController()
	r.add(k.found)
}

// isKarpenter tells whether these are the Karpenter module's resources. It goes by their attributes,
// since a state does not say where a module came from.
func isKarpenter(own state) bool {
	hasEntry := own.named("aws_eks_access_entry.node") != nil
	return slices.ContainsFunc(own, func(i *instance) bool {
		return i.text("target_id") == "KarpenterInterruptionQueueTarget" || strings.Contains(i.text("policy"), "karpenter.sh/") ||
			i.local() == "aws_iam_role.node" && strings.Contains(i.text("assume_role_policy"), "EKSNodeAssumeRole") && hasEntry
	})
}

// foreignRule finds an event rule that is not Karpenter's, whatever its name, since its events go elsewhere.
func foreignRule(own state) *instance {
	queue := own.named("aws_sqs_queue.this")
	feedsQueue := map[string]bool{}
	for _, target := range own.ofType("aws_cloudwatch_event_target") {
		if queue != nil && target.text("arn") == queue.text("arn") {
			feedsQueue[target.text("rule")] = true
		}
	}
	for _, rule := range own.ofType("aws_cloudwatch_event_rule") {
		if !feedsQueue[rule.text("name")] {
			return rule
		}
	}
	return nil
}

// documentOf is empty where the attribute is sensitive.
func documentOf(i *instance, name string) policydoc.Document {
	document, _ := policydoc.Parse(i.text(name))
	return document
}

// resourceOf is the first resource of one of the module's statements.
func (k *karpenterModule) resourceOf(sid string) string {
	for _, statement := range k.permissions.Statement {
		if statement.Sid == sid && len(statement.Resource) > 0 {
			return statement.Resource[0]
		}
	}
	return ""
}

func (k *karpenterModule) cluster() string {
	name := cmp.Or(k.entry.text("cluster_name"), k.association.text("cluster_name"),
		k.found.parts.named("aws_cloudwatch_event_rule.this").tags()["ClusterName"])
	return cmp.Or(k.resourceOf("AllowAPIServerEndpointDiscovery"),
		clusterARN(name, cmp.Or(k.queue.text("arn"), k.association.text("association_arn"), k.entry.text("access_entry_arn"))))
}

// commonTags are the module's `tags`. Only the roles, the profile and the rules have more.
func (k *karpenterModule) commonTags() map[string]string {
	return cmp.Or(k.policy, k.queue, k.entry, k.association).tags()
}

// readVersion takes the version that runs, if the state has its Helm release. The module's own policy says only whether it is before v1.
func (k *karpenterModule) readVersion() {
	var versions []string
	var helmReleases state
	for _, part := range k.found.parts {
		// A dependency has no keys, so with for_each every Helm release depends on every instance. The first reads them for all.
		block := withoutKeys(part.address())
		if _, known := k.versionsOn[block]; !known {
			helmReleases = append(helmReleases, k.helmReleasesOn[block]...)
			k.versionsOn[block] = versionsOf(k.helmReleasesOn[block])
		}
		versions = append(versions, k.versionsOn[block]...)
	}
	for _, helmRelease := range helmReleases.inFileOrder() {
		k.leave(helmRelease.address(),
			"the request is for what Karpenter needs in AWS, so give the Helm release the queue's name and the role's ARN in place of any reference")
	}
	versions = slices.Compact(versions)
	if len(versions) == 1 && versions[0] != "" {
		k.spec["karpenter_version"] = versions[0]
		return
	}
	if k.resourceOf("AllowScopedEC2InstanceActions") != "" {
		k.spec["enable_v1_permissions"] = false
	}
	k.found.note("the state does not say which Karpenter runs; set karpenter_version to it")
}

func versionsOf(helmReleases state) (versions []string) {
	for _, helmRelease := range helmReleases {
		versions = append(versions, strings.TrimPrefix(helmRelease.text("version"), "v"))
	}
	return sets.List(sets.New(versions...))
}

func (k *karpenterModule) readInterruptions() {
	if k.queue == nil {
		k.spec["enable_spot_termination"] = false
		return
	}
	k.spec["queue_name"] = k.queue.text("name")
	if key := k.queue.text("kms_master_key_id"); key != "" {
		k.spec["queue_kms_master_key_id"] = key
		k.spec.set("queue_kms_data_key_reuse_period_seconds", attribute[int](k.queue, "kms_data_key_reuse_period_seconds"), 0, 300)
	} else {
		k.spec.set("queue_managed_sse_enabled", attribute[bool](k.queue, "sqs_managed_sse_enabled"), true)
	}
	names := map[string]string{}
	for _, rule := range k.found.parts.ofType("aws_cloudwatch_event_rule") {
		names[strings.Trim(rule.key, `["]`)] = rule.text("name")
	}
	k.spec.set("rule_names", names)
	statements := map[string]Spec{}
	for i, statement := range documentOf(k.found.parts.named("aws_sqs_queue_policy.this"), "policy").Statement {
		if statement.Sid != "SqsWrite" && statement.Sid != "DenyHTTP" { // The module's own.
			statements[cmp.Or(statement.Sid, fmt.Sprint("Statement", i))] = queueSpecOf(statement)
		}
	}
	k.spec.set("queue_policy_statements", statements)
}

// readRole fills in the fields that both roles have, and lists the role's managed policies by name.
func (k *karpenterModule) readRole(role *instance, prefix, boundaryField string) map[string]string {
	k.spec[prefix+"name"], k.spec[prefix+"use_name_prefix"] = role.text("name"), false
	k.spec.set(prefix+"path", role.text("path"), "/")
	k.spec.set(prefix+"description", role.text("description"), "Karpenter controller IAM role")
	k.spec.set(prefix+"max_session_duration", attribute[int](role, "max_session_duration"), 0, 3600)
	k.spec.set(boundaryField, role.text("permissions_boundary"))
	tags, common := role.tags(), k.commonTags()
	maps.DeleteFunc(tags, func(key, value string) bool { same, found := common[key]; return found && same == value })
	k.spec.set(prefix+"tags", tags)

	// An attachment from outside the module is forgotten too, or Terraform and Fitout would both manage it.
	arns := attribute[[]string](role, "managed_policy_arns")
	for _, attachment := range k.attachmentsOf(role) {
		arns = append(arns, attachment.text("policy_arn"))
		k.include(attachment)
	}
	policies := map[string]string{}
	for _, arn := range sets.List(sets.New(arns...)) {
		name := iam.NameInARN(arn)
		if policies[name] != "" {
			name = arn
		}
		if arn != "" && arn != k.policy.text("arn") {
			policies[name] = arn
		}
	}
	return policies
}

func (k *karpenterModule) include(part *instance) {
	if isOwn := part.module == k.module && isOfKarpenterModule(part); !isOwn {
		k.found.parts = append(k.found.parts, part)
	}
}

func (k *karpenterModule) nodeRoleARN() string {
	return cmp.Or(k.node.text("arn"), k.entry.text("principal_arn"), k.resourceOf("AllowPassingInstanceRole"))
}

func (k *karpenterModule) readNodeAccess() {
	if k.node == nil {
		k.spec["create_node_iam_role"] = false
		k.spec.set("node_iam_role_arn", k.nodeRoleARN())
		k.spec.set("node_iam_role_path", k.profile.text("path"), "/")
	} else {
		policies := k.readRole(k.node, "node_iam_role_", "node_iam_role_permissions_boundary")
		k.spec.set("node_iam_role_attach_cni_policy", policies[kind.CNIPolicy] != "", true)
		maps.DeleteFunc(policies, func(name, arn string) bool {
			return (name == kind.WorkerPolicy || name == kind.CNIPolicy) && strings.Contains(arn, ":aws:policy/")
		})
		k.spec.set("node_iam_role_additional_policies", policies)
		for _, inline := range k.inlinePoliciesOf(k.node) {
			k.leave(inline.address(), "Fitout keeps no inline policy on a role, so make it a managed one first, and import again")
		}
	}
	k.spec.set("create_access_entry", k.entry != nil, true)
	k.spec.set("access_entry_type", k.entry.text("type"), "EC2_LINUX")
	k.spec.set("create_instance_profile", k.profile != nil, false)
	k.spec.set("instance_profile_name", k.profile.text("name"))
}

func (k *karpenterModule) readController() {
	if k.controller == nil {
		k.spec["create_iam_role"] = false
		return
	}
	k.spec.set("iam_role_policies", k.readRole(k.controller, "iam_role_", "iam_role_permissions_boundary_arn"))
	if k.policy != nil {
		k.spec["iam_policy_name"], k.spec["iam_policy_use_name_prefix"] = k.policy.text("name"), false
		k.spec.set("iam_policy_path", k.policy.text("path"), "/")
		k.spec.set("iam_policy_description", k.policy.text("description"), "Karpenter controller IAM policy")
	}
	for _, inline := range k.inlinePoliciesOf(k.controller) {
		k.include(inline)
		if k.policy == nil && inline.local() == "aws_iam_role_policy.controller" {
			k.spec["enable_inline_policy"], k.spec["iam_policy_name"], k.spec["iam_policy_use_name_prefix"] = true, inline.text("name"), false
		} else {
			k.found.note("the statements of %s move into the controller's own policy, which has them before it goes", inline.address())
		}
	}
	k.readTrust()

	spec, _ := json.Marshal(k.spec) // It was decoded from JSON.
	var statements []Spec
	for _, statement := range karpenter.StatementsBeyond(k.permissions, spec, k.found.Request.Cluster, k.nodeRoleARN()) {
		statements = append(statements, specOf(statement))
	}
	k.spec.set("iam_policy_statements", statements)
}

func (k *karpenterModule) readTrust() {
	trust := documentOf(k.controller, "assume_role_policy")
	var accounts, overrides []string
	// The first statement for Pod Identity gets the module's Sid, so that one with conditions replaces the role's own.
	forPods := slices.IndexFunc(trust.Statement, func(s policydoc.Statement) bool { return s.Sid == "PodIdentity" })
	if forPods < 0 {
		forPods = slices.IndexFunc(trust.Statement, func(s policydoc.Statement) bool {
			return s.Effect == policydoc.Allow && slices.Contains(s.Principal["Service"], "pods.eks.amazonaws.com")
		})
	}
	for i, statement := range trust.Statement {
		if i == forPods {
			statement.Sid = ""
			if policydoc.New(statement).Canonical() == policydoc.New(kit.PodIdentityTrust()).Canonical() {
				continue
			}
			statement.Sid = "PodIdentity"
		}
		if !strings.Contains(strings.Join(statement.Principal["Federated"], " "), ":oidc-provider/oidc.eks.") {
			overrides = append(overrides, policydoc.New(statement).JSON())
			continue
		}
		for _, test := range slices.Sorted(maps.Keys(statement.Condition)) {
			for key, subjects := range statement.Condition[test] {
				if strings.HasSuffix(key, ":sub") {
					k.spec.set("irsa_assume_role_condition_test", test, "StringEquals")
					for _, subject := range subjects {
						accounts = append(accounts, strings.TrimPrefix(subject, "system:serviceaccount:"))
					}
				}
			}
		}
	}
	k.spec.set("iam_role_override_assume_policy_documents", overrides)
	k.spec.set("enable_irsa", len(accounts) > 0, false)
	k.spec.set("irsa_namespace_service_accounts", accounts)
	byPodIdentity := k.association != nil || trust.Admits("pods.eks.amazonaws.com", "sts:AssumeRole") || len(accounts) == 0
	k.spec.set("enable_pod_identity", byPodIdentity, true)
	if byPodIdentity {
		k.spec.set("create_pod_identity_association", k.association != nil, true)
	}

	namespace, account := k.association.text("namespace"), k.association.text("service_account")
	if k.association == nil && len(accounts) > 0 && !strings.ContainsAny(accounts[0], "*?") {
		namespace, account, _ = strings.Cut(accounts[0], ":")
	}
	k.spec.set("namespace", namespace, "kube-system")
	k.spec.set("service_account", account, "karpenter")
}
