package sandbox_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fitout-eks/fitout/internal/sandbox"
)

const (
	adot       = "adot"
	cni        = "vpc-cni"
	dns        = "coredns"
	ebs        = "aws-ebs-csi-driver"
	newValues  = `{"collector": {"otlpIngest": {"pipelines": {"traces": {"xray": {"enabled": true}}}}}}`
	oldValues  = "collector:\n  xray: {enabled: true}"
	oldADOT    = "v0.62.1-eksbuild.1"
	recentADOT = "v0.102.1-eksbuild.1"
)

func onKubernetes(version string) func(*eks.CreateClusterInput) {
	return func(in *eks.CreateClusterInput) { in.Version = &version }
}

func TestEveryClusterHasAnADOTWithASchema(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	defaults := map[string]int{}
	for _, v := range must(a.EKS.DescribeAddonVersions(ctx, &eks.DescribeAddonVersionsInput{AddonName: new(adot)})).Addons[0].AddonVersions {
		for _, compatibility := range v.Compatibilities {
			if compatibility.DefaultVersion {
				defaults[*compatibility.ClusterVersion]++
			}
		}
		described := must(a.EKS.DescribeAddonConfiguration(ctx, &eks.DescribeAddonConfigurationInput{AddonName: new(adot), AddonVersion: v.AddonVersion}))
		wantEqual(t, *v.AddonVersion+" has a schema", strings.Contains(*described.ConfigurationSchema, `"tolerations"`), true)
	}
	wantEqual(t, "Kubernetes versions with a default", len(defaults), 15)
	unknown := &eks.DescribeAddonConfigurationInput{AddonName: new(adot), AddonVersion: new("v9.9.9-eksbuild.1")}
	wantType[*types.ResourceNotFoundException](t, errOf(a.EKS.DescribeAddonConfiguration(ctx, unknown)))
}

func TestCatalogue(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	for _, kubernetes := range []string{"1.31", "1.32", "1.33", "1.34"} {
		defaults := map[string]string{}
		for _, addon := range must(a.EKS.DescribeAddonVersions(ctx, &eks.DescribeAddonVersionsInput{KubernetesVersion: &kubernetes})).Addons {
			for _, v := range addon.AddonVersions {
				if v.Compatibilities[0].DefaultVersion {
					defaults[*addon.AddonName] = *v.AddonVersion
				}
			}
		}
		wantEqual(t, "add-ons with a default on "+kubernetes, len(defaults), 8)
		wantEqual(t, "kube-proxy", defaults["kube-proxy"], "v"+kubernetes+".0-eksbuild.2")
	}

	cluster := a.Cluster(t, "c", onKubernetes("1.31")).Name
	var needIAM []string
	for _, addon := range must(a.EKS.DescribeAddonVersions(ctx, &eks.DescribeAddonVersionsInput{KubernetesVersion: new("1.31")})).Addons {
		if addon.AddonVersions[0].RequiresIamPermissions {
			needIAM = append(needIAM, *addon.AddonName)
		}
		for _, v := range addon.AddonVersions {
			described := must(a.EKS.DescribeAddonConfiguration(ctx, &eks.DescribeAddonConfigurationInput{AddonName: addon.AddonName, AddonVersion: v.AddonVersion}))
			for _, identity := range described.PodIdentityConfiguration {
				for _, arn := range identity.RecommendedManagedPolicies {
					wantStatus(t, "reading "+arn, errOf(a.IAM.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &arn})), succeeded)
				}
			}
			in := &eks.CreateAddonInput{ClusterName: cluster, AddonName: addon.AddonName, AddonVersion: v.AddonVersion, ConfigurationValues: new("typo: 1")}
			wantRefusal(t, errOf(a.EKS.CreateAddon(ctx, in)), "InvalidParameterException", "'typo' not allowed")
		}
	}
	wantEqual(t, "need IAM", needIAM, []string{adot, ebs, "aws-efs-csi-driver", cni})
	community := must(a.EKS.DescribeAddonVersions(ctx, &eks.DescribeAddonVersionsInput{Owners: []string{"community"}})).Addons
	wantEqual(t, "the community's", []any{len(community), *community[0].AddonName}, []any{1, "metrics-server"})
}

func TestWhatAnUpdateKeepsAndRefuses(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	cluster, role := a.Cluster(t, "c"), a.Role(t, "cni", podsPrincipal)
	const oldKey = `{"env": {"AWS_VPC_K8S_CNI_CONFIGURE_RPFILTER": "false"}}`
	a.Addon(t, cluster, cni, func(in *eks.CreateAddonInput) {
		in.AddonVersion, in.ConfigurationValues, in.ServiceAccountRoleArn = new("v1.17.1-eksbuild.1"), new(oldKey), &role
	})
	update := func(in eks.UpdateAddonInput) error {
		in.ClusterName, in.AddonName = cluster.Name, new(cni)
		return errOf(a.EKS.UpdateAddon(ctx, &in))
	}
	settings := func() []string {
		addon := must(a.EKS.DescribeAddon(ctx, &eks.DescribeAddonInput{ClusterName: cluster.Name, AddonName: new(cni)})).Addon
		return []string{*addon.AddonVersion, aws.ToString(addon.ConfigurationValues), aws.ToString(addon.ServiceAccountRoleArn)}
	}
	const invalid, v18, v19 = "InvalidParameterException", "v1.18.6-eksbuild.1", "v1.19.6-eksbuild.1"
	wantRefusal(t, update(eks.UpdateAddonInput{AddonVersion: new(v19)}), invalid, "1 minor version")
	wantRefusal(t, update(eks.UpdateAddonInput{AddonVersion: new("v1.16.4-eksbuild.2")}), invalid, "not supported") // On 1.34.
	wantRefusal(t, update(eks.UpdateAddonInput{ServiceAccountRoleArn: new("")}), invalid, "serviceAccountRoleArn")

	wantStatus(t, "one minor up", update(eks.UpdateAddonInput{AddonVersion: new(v18)}), succeeded)
	wantEqual(t, "with the values and without the role", settings(), []string{v18, oldKey, ""})
	wantRefusal(t, update(eks.UpdateAddonInput{AddonVersion: new(v19)}), invalid, "RPFILTER")

	pending := a.Fault(t, sandbox.Fault{Effect: sandbox.AddonPending})
	wantStatus(t, "new values", update(eks.UpdateAddonInput{AddonVersion: new(v19), ConfigurationValues: new("{}")}), succeeded)
	wantRefusal(t, update(eks.UpdateAddonInput{}), "ResourceInUseException", "currently in UPDATING")
	pending.Remove()
	wantEqual(t, "with the values replaced", settings(), []string{v19, "{}", ""})
	wantRefusal(t, update(eks.UpdateAddonInput{AddonVersion: new("v1.17.1-eksbuild.1")}), invalid, "1 minor version")
	wantEqual(t, "updates", len(must(a.EKS.ListUpdates(ctx, &eks.ListUpdatesInput{Name: cluster.Name, AddonName: new(cni)})).UpdateIds), 2)
}

func TestCreateAddonRefusals(t *testing.T) {
	a := newAccount(t)
	cluster, role := a.Cluster(t, "c", onKubernetes("1.27")), a.Role(t, "r", podsPrincipal)
	type input = eks.CreateAddonInput
	identity := func(name string) []types.AddonPodIdentityAssociations {
		return []types.AddonPodIdentityAssociations{{ServiceAccount: &name, RoleArn: &role}}
	}
	for name, tc := range map[string]struct {
		in       input
		fragment string
	}{
		"version for later clusters": {input{AddonVersion: new("v0.151.0-eksbuild.2")}, "version specified is not supported"},
		"old values":                 {input{ConfigurationValues: new(oldValues)}, "xray"},
		"new values":                 {input{AddonVersion: new(oldADOT), ConfigurationValues: new(newValues)}, "otlpIngest"},
		"wrong type":                 {input{ConfigurationValues: new("replicaCount: two")}, "replicaCount"},
		"broken values":              {input{ConfigurationValues: new("{")}, "ConfigurationValue provided"},
		"other namespace":            {input{NamespaceConfig: &types.AddonNamespaceConfigRequest{Namespace: new("mine")}}, "only in"},
		"conflict mode":              {input{ResolveConflicts: "MERGE"}, "resolveConflicts"},
		"missing role":               {input{ServiceAccountRoleArn: new(role + "2")}, "does not exist"},
		"unknown service account":    {input{PodIdentityAssociations: identity("other")}, "Service account other"},
		"identity too early":         {input{AddonVersion: new(oldADOT), PodIdentityAssociations: identity("adot-col-otlp-ingest")}, "Pod Identity"},
	} {
		t.Run(name, func(t *testing.T) {
			tc.in.ClusterName, tc.in.AddonName = cluster.Name, new(adot)
			wantRefusal(t, errOf(a.EKS.CreateAddon(t.Context(), &tc.in)), "InvalidParameterException", tc.fragment)
		})
	}
}

func TestAddonOwnsItsAssociations(t *testing.T) {
	a, ctx := newAccount(t), t.Context()
	cluster, name := a.Cluster(t, "c").Name, new("vpc-cni")
	wanted := []types.AddonPodIdentityAssociations{{ServiceAccount: new("aws-node"), RoleArn: new(a.Role(t, "cni", podsPrincipal))}}
	associations := func() []types.PodIdentityAssociationSummary {
		return must(a.EKS.ListPodIdentityAssociations(ctx, &eks.ListPodIdentityAssociationsInput{ClusterName: cluster})).Associations
	}
	update := func(to []types.AddonPodIdentityAssociations) int {
		must(a.EKS.UpdateAddon(ctx, &eks.UpdateAddonInput{ClusterName: cluster, AddonName: name, PodIdentityAssociations: to}))
		return len(associations())
	}
	in := &eks.CreateAddonInput{ClusterName: cluster, AddonName: name, PodIdentityAssociations: wanted}
	addon := must(a.EKS.CreateAddon(ctx, new(*in))).Addon
	wantEqual(t, "owner", associations()[0].OwnerArn, addon.AddonArn)
	wantEqual(t, "after no list, an empty one and a full one", []int{update(nil), update(wanted[:0]), update(wanted)}, []int{1, 0, 1})

	must(a.EKS.DeleteAddon(ctx, &eks.DeleteAddonInput{ClusterName: cluster, AddonName: name, Preserve: true}))
	wantEqual(t, "preserved", len(associations()), 1)
	wantRefusal(t, errOf(a.EKS.CreateAddon(ctx, new(*in))), "ResourceInUseException", "Association already exists")
}

// wantAddon waits for an add-on to have the status, and checks its health issue, if it should have one.
func (c testCluster) wantAddon(t *testing.T, name string, status types.AddonStatus, code types.AddonIssueCode, fragment string) {
	t.Helper()
	var addon *types.Addon
	// The first answer after an update can still be the last one's failure.
	must(c.EKS.DescribeAddon(t.Context(), &eks.DescribeAddonInput{ClusterName: c.cluster.Name, AddonName: &name}))
	eventually(t, name+" to be "+string(status), func() bool {
		addon = must(c.EKS.DescribeAddon(t.Context(), &eks.DescribeAddonInput{ClusterName: c.cluster.Name, AddonName: &name})).Addon
		return addon.Status == status || strings.HasSuffix(string(addon.Status), "FAILED")
	})
	wantEqual(t, name+"'s status", addon.Status, status)
	for _, issue := range addon.Health.Issues {
		if issue.Code != code || !strings.Contains(*issue.Message, fragment) {
			t.Errorf("%s has %s: %s, want %s with %q", name, issue.Code, *issue.Message, code, fragment)
		}
	}
	wantEqual(t, name+" has an issue", len(addon.Health.Issues) > 0, code != "")
}

// updateAddon returns a function that tells the update's status.
func (c testCluster) updateAddon(t *testing.T, name string, in eks.UpdateAddonInput) func() types.UpdateStatus {
	in.ClusterName, in.AddonName = c.cluster.Name, &name
	id := must(c.EKS.UpdateAddon(t.Context(), &in)).Update.Id
	return func() types.UpdateStatus {
		return must(c.EKS.DescribeUpdate(t.Context(), &eks.DescribeUpdateInput{Name: c.cluster.Name, AddonName: &name, UpdateId: id})).Update.Status
	}
}

func (c testCluster) deleteAddon(t *testing.T, name string, preserve bool) {
	t.Helper()
	must(c.EKS.DeleteAddon(t.Context(), &eks.DeleteAddonInput{ClusterName: c.cluster.Name, AddonName: &name, Preserve: preserve}))
	eventually(t, name+" to be deleted", func() bool {
		return !slices.Contains(c.addons(t), name)
	})
}

func (c testCluster) addons(t *testing.T) []string {
	return must(c.EKS.ListAddons(t.Context(), &eks.ListAddonsInput{ClusterName: c.cluster.Name})).Addons
}

func (c testCluster) testAddonConflicts(t *testing.T) {
	const name = "coredns"
	ctx, deployments := t.Context(), c.admin.AppsV1().Deployments("kube-system")
	replicas := func() int32 { return *must(deployments.Get(ctx, name, get)).Spec.Replicas }
	must(c.EKS.CreateAddon(ctx, &eks.CreateAddonInput{ClusterName: c.cluster.Name, AddonName: new(name)}))
	c.wantAddon(t, name, types.AddonStatusActive, "", "")
	must(deployments.Patch(ctx, name, "application/merge-patch+json", []byte(`{"spec": {"replicas": 1}}`), metav1.PatchOptions{}))

	status := c.updateAddon(t, name, eks.UpdateAddonInput{})
	c.wantAddon(t, name, types.AddonStatusUpdateFailed, types.AddonIssueCodeConfigurationConflict, ".spec.replicas")
	wantEqual(t, "update", status(), types.UpdateStatusFailed)

	c.updateAddon(t, name, eks.UpdateAddonInput{ResolveConflicts: types.ResolveConflictsPreserve})
	c.wantAddon(t, name, types.AddonStatusActive, "", "")
	wantEqual(t, "preserved replicas", replicas(), 1)

	c.updateAddon(t, name, eks.UpdateAddonInput{ResolveConflicts: types.ResolveConflictsOverwrite})
	c.wantAddon(t, name, types.AddonStatusActive, "", "")
	c.deleteAddon(t, name, true)
	wantEqual(t, "overwritten replicas, which outlast the add-on", replicas(), 2)
}
