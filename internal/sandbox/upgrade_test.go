package sandbox_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/samber/lo"

	"github.com/fitout-eks/fitout/internal/sandbox"
	"github.com/fitout-eks/fitout/internal/sandbox/sandboxtest"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

const (
	day        = 24 * time.Hour
	badRequest = "InvalidRequestException"
	badState   = "InvalidStateException"
	busy       = "ResourceInUseException"
)

func (c testCluster) moveVersion(t *testing.T, version string, force bool) error {
	return errOf(c.EKS.UpdateClusterVersion(t.Context(), &eks.UpdateClusterVersionInput{Name: c.cluster.Name, Version: &version, Force: force}))
}

func (c testCluster) setSupport(t *testing.T, support types.SupportType) error {
	return errOf(c.EKS.UpdateClusterConfig(t.Context(), &eks.UpdateClusterConfigInput{Name: c.cluster.Name, UpgradePolicy: &types.UpgradePolicyRequest{SupportType: support}}))
}

func (c testCluster) described(t *testing.T) *types.Cluster {
	return must(c.EKS.DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: c.cluster.Name})).Cluster
}

// state is the cluster's version, status and health issues.
func (c testCluster) state(t *testing.T) string {
	cluster := c.described(t)
	state := *cluster.Version + " " + string(cluster.Status)
	for _, issue := range cluster.Health.Issues {
		state += " " + string(issue.Code)
	}
	return state
}

// outcome waits for an update of the cluster, and returns its type, status and error codes.
func (c testCluster) outcome(t *testing.T, id string) string {
	update := c.AwaitClusterUpdate(t, c.cluster, id)
	outcome := fmt.Sprint(update.Type, " ", update.Status)
	for _, failure := range update.Errors {
		outcome += " " + string(failure.ErrorCode)
	}
	return outcome
}

func (c testCluster) moveAddon(t *testing.T, name, version string) error {
	return errOf(c.EKS.UpdateAddon(t.Context(), &eks.UpdateAddonInput{ClusterName: c.cluster.Name, AddonName: &name, AddonVersion: &version}))
}

func TestClusterVersionsOnOffer(t *testing.T) {
	a := newAccount(t)
	a.Fault(t, sandbox.Fault{Effect: sandbox.ShortPages})
	type input = eks.DescribeClusterVersionsInput
	describe := func(in input) (found []types.ClusterVersionInformation) {
		for pages := eks.NewDescribeClusterVersionsPaginator(eks.NewFromConfig(worker(a)), &in); pages.HasMorePages(); {
			page := must(pages.NextPage(t.Context())).ClusterVersions
			wantEqual(t, "a page is short", len(page) <= 1, true)
			found = append(found, page...)
		}
		return found
	}
	for want, in := range map[string]input{
		"1.37 1.36 1.35 1.34 1.33 1.32":      {},
		"1.37 1.36 1.35 1.34 1.33 1.32 1.31": {IncludeAll: new(true)},
		"1.37":                               {DefaultOnly: new(true)},
		"1.34 1.33 1.32":                     {VersionStatus: types.VersionStatusExtendedSupport},
		"1.35 1.31":                          {ClusterVersions: []string{"1.31", "1.35", "1.38"}},
		"":                                   {ClusterType: new("other")},
	} {
		versions := lo.Map(describe(in), func(v types.ClusterVersionInformation, _ int) string { return *v.ClusterVersion })
		wantEqual(t, "versions", strings.Join(versions, " "), want)
	}
	for _, v := range describe(input{IncludeAll: new(true)}) {
		byDates := types.VersionStatusUnsupported
		if time.Now().Before(*v.EndOfStandardSupportDate) {
			byDates = types.VersionStatusStandardSupport
		} else if time.Now().Before(*v.EndOfExtendedSupportDate) {
			byDates = types.VersionStatusExtendedSupport
		}
		wantEqual(t, "the status of "+*v.ClusterVersion, v.VersionStatus, byDates)
		wantEqual(t, "at midnight", v.EndOfStandardSupportDate.Truncate(day), *v.EndOfStandardSupportDate)
	}
	wantRefusal(t, errOf(a.EKS.DescribeClusterVersions(t.Context(), &input{IncludeAll: new(true), ClusterVersions: []string{"1.31"}})), badParameter, "Only one of")
}

func TestClusterUpdateTakesTime(t *testing.T) {
	c, ctx := newQuietCluster(t, "1.33"), t.Context()
	c.NodeGroup(t, c.cluster, "n")
	c.Addon(t, c.cluster, "coredns")
	hold, lag := c.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending}), c.Fault(t, sandbox.Fault{Effect: sandbox.StatusLag})
	in := &eks.UpdateClusterVersionInput{Name: c.cluster.Name, Version: new("1.34"), ClientRequestToken: new(strings.Repeat("t", 33))}
	id := *must(c.EKS.UpdateClusterVersion(ctx, in)).Update.Id
	waitFor(t, "the hold", func() bool { return hold.Hits() > 0 })
	wantEqual(t, "while the status lags", c.state(t), "1.33 ACTIVE")
	lag.Remove()
	waitFor(t, "the status", func() bool { return c.state(t) == "1.33 UPDATING" })
	wantEqual(t, "the same token's update", *must(c.EKS.UpdateClusterVersion(ctx, in)).Update.Id, id)

	for _, err := range []error{
		c.moveVersion(t, "1.34", false), c.setSupport(t, types.SupportTypeStandard), c.moveAddon(t, "coredns", "v1.12.4-eksbuild.1"),
		errOf(c.updateVersion(t, "n", versionInput{})), c.updateConfig(t, "n", configInput{}),
		errOf(c.EKS.CreateAddon(ctx, &eks.CreateAddonInput{ClusterName: c.cluster.Name, AddonName: new("kube-proxy")})),
		errOf(c.EKS.DeleteNodegroup(ctx, &eks.DeleteNodegroupInput{ClusterName: c.cluster.Name, NodegroupName: new("n")})),
	} {
		wantRefusal(t, err, busy, id+" in progress")
	}
	must(c.EKS.TagResource(ctx, &eks.TagResourceInput{ResourceArn: c.cluster.Arn, Tags: values{"a": "b"}}))

	hold.Remove()
	wantEqual(t, "the end", []string{c.outcome(t, id), c.state(t), *c.group(t, "n").Version}, []string{"VersionUpdate Successful", "1.34 ACTIVE", "1.33"})
	wantEqual(t, "updates", must(c.EKS.ListUpdates(ctx, &eks.ListUpdatesInput{Name: c.cluster.Name})).UpdateIds, []string{id})

	const delay = time.Second
	c.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending, Delay: delay})
	c.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdateFailure, Cluster: "another"})
	c.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdateFailure, Reason: "EniLimitReached"})
	start := time.Now()
	wantEqual(t, "a slow failure", []any{c.outcome(t, c.StartClusterUpdate(t, c.cluster, "1.35")), c.state(t), time.Since(start) >= delay},
		[]any{"VersionUpdate Failed EniLimitReached", "1.34 ACTIVE", true})
	wantEqual(t, "Kubernetes runs", c.Sandbox.Cluster(*c.cluster.Arn).Running(), false)
}

func TestUpgradeRefusals(t *testing.T) {
	c := newQuietCluster(t, "1.32")
	c.NodeGroup(t, c.cluster, "n")
	for version, fragment := range map[string]string{
		"1.32": "minor version update", "1.34": "minor version update", "1.30": "minor version update", "1.38": "unsupported", "v1.33": "unsupported",
	} {
		wantRefusal(t, c.moveVersion(t, version, true), badParameter, fragment)
	}
	aged := testCluster{Account: c.Account, cluster: c.Cluster(t, "aged", sandboxtest.OnVersion("1.30"))}
	wantRefusal(t, aged.moveVersion(t, "1.31", false), badParameter, "unsupported")

	c.Fault(t, sandbox.Fault{Effect: sandbox.ExtraInsight, Insight: &sandbox.Insight{Name: "Odd"}})
	c.RefreshInsights(t, c.cluster)
	c.UpgradeCluster(t, c.cluster, "1.33")
	strict := c.Fault(t, sandbox.Fault{Effect: sandbox.StrictInsights})
	wantRefusal(t, c.moveVersion(t, "1.34", false), badState, "Odd")
	strict.Remove()

	strict = c.Fault(t, sandbox.Fault{Effect: sandbox.StrictSkew})
	wantRefusal(t, c.moveVersion(t, "1.34", true), badRequest, "[n] must be updated")
	strict.Remove()
	c.UpgradeCluster(t, c.cluster, "1.34")
	c.UpgradeCluster(t, c.cluster, "1.35")
	wantRefusal(t, c.moveVersion(t, "1.36", true), badRequest, "[n] must be updated")
	wantEqual(t, "the insight", c.failing(t, upgradeReadiness)["Kubelet version skew"], "ERROR")
	wantEqual(t, "a group skips versions", []string{c.roll(t, "n", versionInput{}), *c.group(t, "n").Version}, []string{"Successful", "1.35"})
}

func TestClusterHealth(t *testing.T) {
	t.Parallel()
	role := func(c testCluster) *string {
		return new((*c.cluster.RoleArn)[strings.LastIndex(*c.cluster.RoleArn, "/")+1:])
	}
	key := func(c testCluster) *string { return c.cluster.EncryptionConfig[0].Provider.KeyArn }
	for want, harm := range map[string]func(*testing.T, testCluster){
		"Ec2SubnetNotFound SubnetNotFound": func(t *testing.T, c testCluster) {
			must(c.EC2.DeleteSubnet(t.Context(), &ec2.DeleteSubnetInput{SubnetId: &c.cluster.ResourcesVpcConfig.SubnetIds[0]}))
		},
		"Ec2SecurityGroupNotFound SecurityGroupNotFound": func(t *testing.T, c testCluster) {
			must(c.EC2.DeleteSecurityGroup(t.Context(), &ec2.DeleteSecurityGroupInput{GroupId: c.cluster.ResourcesVpcConfig.ClusterSecurityGroupId}))
		},
		"IamRoleNotFound OperationNotPermitted": func(t *testing.T, c testCluster) {
			must(c.IAM.DeleteRole(t.Context(), &iam.DeleteRoleInput{RoleName: role(c)}))
		},
		"AccessDenied OperationNotPermitted": func(t *testing.T, c testCluster) {
			must(c.IAM.UpdateAssumeRolePolicy(t.Context(), &iam.UpdateAssumeRolePolicyInput{RoleName: role(c), PolicyDocument: new(ec2Trust)}))
		},
		"KmsKeyDisabled AccessDenied": func(t *testing.T, c testCluster) {
			must(c.KMS.DisableKey(t.Context(), &kms.DisableKeyInput{KeyId: key(c)}))
		},
		"KmsKeyMarkedForDeletion AccessDenied": func(t *testing.T, c testCluster) {
			must(c.KMS.ScheduleKeyDeletion(t.Context(), &kms.ScheduleKeyDeletionInput{KeyId: key(c)}))
		},
		"KmsGrantRevoked AccessDenied": func(t *testing.T, c testCluster) {
			c.Fault(t, sandbox.Fault{Effect: sandbox.ClusterIssue, Reason: "KmsGrantRevoked"})
		},
	} {
		t.Run(want, func(t *testing.T) {
			c := testCluster{Account: newAccount(t)}
			c.cluster = c.Cluster(t, "c", func(in *eks.CreateClusterInput) {
				key := must(c.KMS.CreateKey(t.Context(), &kms.CreateKeyInput{})).KeyMetadata.Arn
				in.EncryptionConfig = []types.EncryptionConfig{{Provider: &types.Provider{KeyArn: key}}}
			})
			wantEqual(t, "before", c.failing(t, upgradeReadiness), values{})
			harm(t, c)
			issue, code, _ := strings.Cut(want, " ")
			wantEqual(t, "the cluster", c.state(t), "1.34 ACTIVE "+issue)
			wantEqual(t, "insights", c.failing(t, upgradeReadiness), values{"Cluster health issues": "ERROR"})
			wantEqual(t, "the update", c.outcome(t, c.StartClusterUpdate(t, c.cluster, "1.35")), "VersionUpdate Failed "+code)
		})
	}
}

func TestUpgradeNeedsFreeAddresses(t *testing.T) {
	c := testCluster{Account: newAccount(t)}
	c.cluster = c.ClusterLike(t, "c", scene.Terraform, sandboxtest.OnVersion("1.33"))
	subnet := c.cluster.ResourcesVpcConfig.SubnetIds[1]
	filler := c.LeaveAddresses(t, subnet, 4)
	wantEqual(t, "with four", c.state(t), "1.33 ACTIVE InsufficientFreeAddresses")
	wantRefusal(t, c.moveVersion(t, "1.34", true), badRequest, subnet)
	must(c.EC2.DeleteNetworkInterface(t.Context(), &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: &filler}))
	c.LeaveAddresses(t, subnet, 5)
	c.UpgradeCluster(t, c.cluster, "1.34")
}

func TestRollbackConditions(t *testing.T) {
	t.Parallel()
	for fragment, tc := range map[string]struct {
		versions []string // The cluster is made at the first, goes through the rest, and is refused the last.
		then     func(*testing.T, testCluster)
	}{
		"not upgraded to version 1.34": {versions: []string{"1.34", "1.33"}},
		"not upgraded to version 1.35": {versions: []string{"1.34", "1.35", "1.36", "1.35", "1.34"}},
		"no longer supported":          {versions: []string{"1.31", "1.32", "1.31"}},
		"more than 7 days":             {[]string{"1.33", "1.34", "1.33"}, func(t *testing.T, c testCluster) { c.Age(t, c.cluster, 7*day) }},
		"uses a feature": {[]string{"1.33", "1.34", "1.33"}, func(t *testing.T, c testCluster) {
			c.Fault(t, sandbox.Fault{Effect: sandbox.NewerFeature})
		}},
		"policy to EXTENDED": {[]string{"1.34", "1.35", "1.34"}, func(t *testing.T, c testCluster) {
			wantEqual(t, "the policy's change", c.setSupport(t, types.SupportTypeStandard), nil)
		}},
	} {
		t.Run(fragment, func(t *testing.T) {
			c, last := newQuietCluster(t, tc.versions[0]), len(tc.versions)-1
			for _, version := range tc.versions[1:last] {
				c.UpgradeCluster(t, c.cluster, version)
			}
			if tc.then != nil {
				tc.then(t, c)
			}
			wantRefusal(t, c.moveVersion(t, tc.versions[last], true), badRequest, fragment)
		})
	}
}

func TestUpgradePolicy(t *testing.T) {
	c := newQuietCluster(t, "1.34")
	wantEqual(t, "the default", c.cluster.UpgradePolicy.SupportType, types.SupportTypeExtended)
	wantRefusal(t, c.setSupport(t, types.SupportTypeStandard), badParameter, "no longer in standard support")
	c.UpgradeCluster(t, c.cluster, "1.35")
	wantRefusal(t, c.setSupport(t, types.SupportTypeExtended), badParameter, "No changes")
	wantRefusal(t, c.setSupport(t, "LONG"), badParameter, "must be one of")
	wantEqual(t, "the change", []any{c.setSupport(t, types.SupportTypeStandard), c.described(t).UpgradePolicy.SupportType}, []any{nil, types.SupportTypeStandard})
}

func TestRollbackInOrder(t *testing.T) {
	c, back := newQuietCluster(t, "1.33"), versionInput{Version: new("1.33")}
	c.NodeGroup(t, c.cluster, "old")
	c.Addon(t, c.cluster, "kube-proxy")
	c.UpgradeCluster(t, c.cluster, "1.34")
	c.NodeGroup(t, c.cluster, "new")
	wantEqual(t, "going up", []any{c.roll(t, "old", versionInput{}), c.moveAddon(t, "kube-proxy", "v1.34.0-eksbuild.2")}, []any{"Successful", nil})
	c.Age(t, c.cluster, 6*day)
	wantRefusal(t, c.moveVersion(t, "1.33", false), badState, "rollback compatibility")
	wantEqual(t, "insights", c.failing(t, rollbackReadiness), values{
		"Kubelet version rollback compatibility": "ERROR", "kube-proxy version rollback compatibility": "ERROR", "EKS add-on version rollback compatibility": "ERROR",
	})

	strict := c.Fault(t, sandbox.Fault{Effect: sandbox.StrictGroupRollback})
	wantRefusal(t, errOf(c.updateVersion(t, "new", back)), badParameter, "should be equal")
	wantRefusal(t, errOf(c.updateVersion(t, "old", versionInput{Version: new("1.32")})), badParameter, "should be equal")
	wantEqual(t, "a group that was upgraded", c.roll(t, "old", back), "Successful")
	strict.Remove()
	hold := c.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupPending})
	must(c.updateVersion(t, "new", back))
	wantRefusal(t, c.moveVersion(t, "1.33", true), busy, "node group new")
	hold.Remove()
	waitFor(t, "the group that was made at 1.34", func() bool { return *c.group(t, "new").Version == "1.33" })
	wantEqual(t, "kube-proxy going down", c.moveAddon(t, "kube-proxy", "v1.33.0-eksbuild.2"), nil)

	unknown := c.Fault(t, sandbox.Fault{Effect: sandbox.ExtraInsight, Insight: &sandbox.Insight{Name: "Odd", Category: string(rollbackReadiness), Status: "UNKNOWN"}})
	wantRefusal(t, c.moveVersion(t, "1.33", false), badState, `["Odd"]`)
	unknown.Remove()
	wantEqual(t, "the rollback", []string{c.outcome(t, c.StartClusterUpdate(t, c.cluster, "1.33")), c.state(t)}, []string{"VersionRollback Successful", "1.33 ACTIVE"})
	wantEqual(t, "insights after it", c.refreshed(t, rollbackReadiness), values{})
}

func TestRollbackWindowCloses(t *testing.T) {
	c := newQuietCluster(t, "1.33")
	id := c.StartClusterUpdate(t, c.cluster, "1.34")
	c.AwaitClusterUpdate(t, c.cluster, id)
	c.NodeGroup(t, c.cluster, "n")
	wantEqual(t, "insights in the window", len(c.refreshed(t, rollbackReadiness)), 5)

	age := func(cluster, by string) int {
		body := strings.NewReader(fmt.Sprintf(`{"cluster": %q, "by": %q}`, cluster, by))
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodPost, c.Sandbox.URL()+"/_sandbox/age", body)))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		return response.StatusCode
	}
	wantEqual(t, "answers", []int{age("c", "1h"), age(*c.cluster.Arn+"x", "1h"), age(*c.cluster.Arn, "-1h"), age(*c.cluster.Arn, "192h")}, []int{400, 400, 400, 204})
	wantEqual(t, "the update's age", time.Since(*c.AwaitClusterUpdate(t, c.cluster, id).CreatedAt).Round(day), 8*day)
	wantEqual(t, "the cluster's creation", *c.described(t).CreatedAt, *c.cluster.CreatedAt)
	wantEqual(t, "insights after it", c.statuses(t, rollbackReadiness), values{})
	wantRefusal(t, errOf(c.updateVersion(t, "n", versionInput{Version: new("1.33")})), badParameter, "should be equal")
}

func TestAutoModeReadsActiveInARollback(t *testing.T) {
	c := testCluster{Account: newAccount(t)}
	c.cluster = c.Cluster(t, "c", func(in *eks.CreateClusterInput) { in.ComputeConfig = &types.ComputeConfigRequest{Enabled: new(true)} })
	c.UpgradeCluster(t, c.cluster, "1.35")
	tooShort := &eks.UpdateClusterVersionInput{Name: c.cluster.Name, Version: new("1.34"), RollbackConfig: &types.RollbackConfig{TimeoutMinutes: new(int32(119))}}
	wantRefusal(t, errOf(c.EKS.UpdateClusterVersion(t.Context(), tooShort)), badParameter, "timeoutMinutes")
	hold := c.Fault(t, sandbox.Fault{Effect: sandbox.ClusterUpdatePending})
	c.StartClusterUpdate(t, c.cluster, "1.34")
	waitFor(t, "the hold", func() bool { return hold.Hits() > 0 })
	wantEqual(t, "meanwhile", c.state(t), "1.35 ACTIVE")
	wantRefusal(t, c.moveVersion(t, "1.36", false), busy, "in progress")
}

func TestCustomImageKeepsItsKubelet(t *testing.T) {
	c := newQuietCluster(t, "1.33")
	group := func(name string, image *string) {
		c.NodeGroup(t, c.cluster, name, c.fromTemplate(t, templateData{ImageId: image, UserData: encoded("join")}))
	}
	unnamed := c.customImage(t)
	group("first", unnamed)
	c.UpgradeCluster(t, c.cluster, "1.34")
	group("second", unnamed)
	group("named", must(c.EC2.RegisterImage(t.Context(), &ec2.RegisterImageInput{Name: new("golden-1.32-v20.1.35"), Architecture: "x86_64"})).ImageId)
	var versions []string
	for _, kubelet := range must(c.Sandbox.Cluster(*c.cluster.Arn).Components(t.Context())).Kubelets {
		versions = append(versions, kubelet.Version)
	}
	slices.Sort(versions)
	wantEqual(t, "kubelets", versions, []string{"1.32", "1.32", "1.33", "1.33", "1.33", "1.33"})
}

func TestUpgradePermissions(t *testing.T) {
	c, ctx := newQuietCluster(t, "1.33"), t.Context()
	other := c.Cluster(t, "other")
	must(c.IAM.TagRole(ctx, &iam.TagRoleInput{RoleName: new("platform-access"), Tags: []iamtypes.Tag{{Key: new("sandbox:enforce"), Value: new("true")}}}))
	must(c.IAM.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: new("platform-access"), PolicyName: new("upgrade"), PolicyDocument: new(fmt.Sprintf(
		`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["eks:*Insight*","eks:DescribeUpdate","eks:DescribeClusterVersions"],"Resource":%q},
		{"Effect":"Allow","Action":"eks:UpdateClusterVersion","Resource":"*","Condition":{"StringEquals":{"aws:ResourceTag/upgrade":"yes","eks:kubernetesVersion":"1.34"}}}]}`,
		*c.cluster.Arn))}))
	client := eks.NewFromConfig(c.assume(c.RoleARN))
	upgrade := func(version string) (*eks.UpdateClusterVersionOutput, error) {
		return client.UpdateClusterVersion(ctx, &eks.UpdateClusterVersionInput{Name: c.cluster.Name, Version: &version})
	}
	const denied = "AccessDeniedException"
	wantRefusal(t, errOf(upgrade("1.34")), denied, "eks:UpdateClusterVersion")
	must(c.EKS.TagResource(ctx, &eks.TagResourceInput{ResourceArn: c.cluster.Arn, Tags: values{"upgrade": "yes"}}))
	wantRefusal(t, errOf(upgrade("1.32")), denied, "eks:UpdateClusterVersion")
	id := must(upgrade("1.34")).Update.Id
	must(client.DescribeUpdate(ctx, &eks.DescribeUpdateInput{Name: c.cluster.Name, UpdateId: id}))
	wantRefusal(t, errOf(client.DescribeUpdate(ctx, &eks.DescribeUpdateInput{Name: c.cluster.Name, UpdateId: id, NodegroupName: new("n")})), denied, "eks:DescribeUpdate")
	must(client.StartInsightsRefresh(ctx, &eks.StartInsightsRefreshInput{ClusterName: c.cluster.Name}))
	wantRefusal(t, errOf(client.DescribeInsight(ctx, &eks.DescribeInsightInput{ClusterName: c.cluster.Name, Id: new("x")})), "ResourceNotFoundException", "No insight")
	wantRefusal(t, errOf(client.ListInsights(ctx, &eks.ListInsightsInput{ClusterName: other.Name})), denied, "eks:ListInsights")
	wantRefusal(t, errOf(client.DescribeClusterVersions(ctx, &eks.DescribeClusterVersionsInput{})), denied, "eks:DescribeClusterVersions")
}
