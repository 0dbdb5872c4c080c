package nodepool_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fitout-eks/fitout/internal/kind/kindtest"
	"github.com/fitout-eks/fitout/internal/kind/nodepool"
	kt "github.com/fitout-eks/fitout/internal/kube/kubetest"
	"github.com/fitout-eks/fitout/internal/sandbox"
)

const multipart = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n--//\nContent-Type: text/x-shellscript\n\n#!/bin/sh\n--//--\n"

func TestNoSpecPanics(t *testing.T) { planAnySpec(t, 12) }

// planAnySpec plans seeded combinations of every field against every sort of group. Each has to end in a plan, blocked or not.
func planAnySpec(t *testing.T, specsPerGroup int) {
	t.Parallel()
	env := kt.NewEnv(t, func(in *eks.CreateClusterInput) { in.Version = new("1.32") })
	register := &ec2.RegisterImageInput{Name: new("own-al2023"), Architecture: ec2types.ArchitectureValuesX8664}
	image := *kt.Must(env.Account.EC2.RegisterImage(t.Context(), register))(t).ImageId
	values, pools := valuesOfEveryField(t, env, image), everySortOfGroup(t, env, image)
	env.Account.UpgradeCluster(t, env.Cluster, "1.33")
	env.Account.NodeGroup(t, env.Cluster, "current")
	pools["current"] = kindtest.NewKind(t, env, nodepool.Kind{})
	env.Kubectl(t, "", "create deployment web --image=amazon/aws-cli --replicas=20")
	env.Kubectl(t, "", "create deployment asleep --image=app --replicas=0")

	for seed, group := range slices.Sorted(maps.Keys(pools)) {
		random, pool := rand.New(rand.NewPCG(uint64(seed), 5)), pools[group]
		pool.Name = group
		// Each group gets the monthly patch, with its template kept or not.
		specs := []string{kindtest.Removal, fmt.Sprintf(`{node_group: %s, release_version: latest}`, group),
			fmt.Sprintf(`{node_group: %s, release_version: latest, keep_launch_template: true}`, group)}
		for len(specs) < specsPerGroup {
			if spec := anySpec(random, group, values); len(nodepool.Kind{}.Validate(spec)) == 0 {
				specs = append(specs, string(spec))
			}
		}
		for _, spec := range specs {
			t.Log(spec)
			pool.Adopt = spec != kindtest.Removal && random.IntN(5) == 0
			if planned := pool.Plan(spec); planned.Digest == "" {
				t.Errorf("%s has no plan", spec)
			}
		}
	}
}

func anySpec(random *rand.Rand, group string, values map[string][]any) json.RawMessage {
	spec, rarity := map[string]any{"node_group": group}, []int{4, 8, 16}[random.IntN(3)]
	for _, field := range slices.Sorted(maps.Keys(values)) {
		if random.IntN(rarity) == 0 {
			spec[field] = values[field][random.IntN(len(values[field]))]
		}
	}
	text, _ := json.Marshal(spec)
	return text
}

func valuesOfEveryField(t *testing.T, env *kt.Env, image string) map[string][]any {
	type list = []any
	type object = map[string]any
	network, role := env.Cluster.ResourcesVpcConfig, env.Account.Role(t, "bare", "ec2.amazonaws.com")
	values := map[string][]any{
		"instance_types":     {list{"m5.large"}, list{"m6g.large"}, list{"g5.xlarge", "t3.medium"}, list{"m99.large"}, list{"m99.large", "m5.large"}},
		"capacity_type":      {"SPOT", "ON_DEMAND"},
		"ami_family":         {"al2023", "al2", "bottlerocket"},
		"ami_type":           {"AL2023_ARM_64_STANDARD", "BOTTLEROCKET_x86_64_NVIDIA", "WINDOWS_CORE_2022_x86_64", "AL2023_x86_64_NEURON"},
		"release_version":    {"latest", "1.32.0-20250915", "1.50.0-80378023"},
		"image_id":           {image, "", "ami-0123456789abcdef0"},
		"kubernetes_version": {"1.31", "1.32", "1.33"},
		"disk": {
			object{}, object{"size_gib": 8}, object{"size_gib": 100, "iops": 6000, "throughput": 500},
			object{"kms_key_arn": "arn:aws:kms:us-east-1:" + env.Account.ID + ":key/0a1b2c3d-0000-4000-8000-000000000000"},
		},
		"user_data":          {"", multipart, "[settings.kubernetes]\nmax-pods = 20\n"},
		"security_group_ids": {list{*network.ClusterSecurityGroupId}, list{"sg-0123456789abcdef0"}},
		"subnet_ids":         {list{network.SubnetIds[0]}, list{"subnet-0123456789abcdef0"}},
		"imds_hop_limit":     {1, 2},
		"labels":             {object{"team": "orders"}, object{}},
		"remove_labels":      {list{"old"}},
		"taints":             {list{object{"key": "only", "effect": "NoSchedule"}}, list{object{"key": "node.cilium.io/agent-not-ready", "effect": "NoExecute"}}},
		"remove_taints":      {list{"old"}},
		"tags":               {object{"Team": "orders"}},
		"min_size":           {0, 1, 5},
		"max_size":           {1, 3, 2000},
		"desired_size":       {0, 1, 3},
		"node_role_arn":      {role, role + "-missing"},
		"node_role_policies": {list{"arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"}},
		"strategy":           {"auto", "replace", "guarded", "rolling"},
		"batch_size":         {1, 1000},
		"soak":               {"0s", "1h"},
		"alarms":             {list{"missing"}},
		"drain_timeout":      {"1s"},
		"ready_timeout":      {"1s"},
		"waivers":            {list{object{"code": "no_room", "object": "Deployment/default/web", "reason": "Known"}}},
	}
	for flag := range strings.FieldsSeq("keep_launch_template create_node_role force_evictions probe manage_kubernetes") {
		values[flag] = list{true, false}
	}
	for _, field := range (nodepool.Kind{}).Describe().Spec.Fields() {
		if top, _, _ := strings.Cut(field, "."); values[top] == nil && top != "node_group" {
			t.Errorf("no value is tried for %s", top)
		}
	}
	return values
}

// everySortOfGroup gives an enablement for each, by the group's name.
func everySortOfGroup(t *testing.T, env *kt.Env, image string) map[string]*kindtest.Kind {
	account, ctx := env.Account, t.Context()
	type input = eks.CreateNodegroupInput
	withTemplate := func(data ec2types.RequestLaunchTemplateData) func(*input) {
		return func(in *input) {
			kt.Must(account.EC2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{LaunchTemplateName: in.NodegroupName, LaunchTemplateData: &data}))(t)
			in.LaunchTemplate = &ekstypes.LaunchTemplateSpecification{Name: in.NodegroupName}
			if data.InstanceType != "" {
				in.InstanceTypes = nil
			}
		}
	}
	script := new(base64.StdEncoding.EncodeToString([]byte(multipart)))
	account.Fault(t, sandbox.Fault{Effect: sandbox.NodeGroupFailure, NodeGroup: "failed"})
	pools := map[string]*kindtest.Kind{}
	for name, edit := range map[string]func(*input){
		"plain": func(in *input) {
			in.ReleaseVersion, in.Labels = new("1.32.0-20250915"), map[string]string{"old": "yes"}
		},
		"al2-arm": func(in *input) { in.AmiType, in.InstanceTypes = ekstypes.AMITypesAl2Arm64, []string{"m6g.large"} },
		"bottlerocket": func(in *input) {
			in.AmiType, in.ReleaseVersion = ekstypes.AMITypesBottlerocketX8664, new("1.47.0-6154605b")
		},
		"windows": func(in *input) { in.AmiType = ekstypes.AMITypesWindowsCore2022X8664 },
		"empty": func(in *input) {
			in.ScalingConfig = &ekstypes.NodegroupScalingConfig{MinSize: aws.Int32(0), DesiredSize: aws.Int32(0), MaxSize: aws.Int32(3)}
		},
		"minimal": func(in *input) {
			in.ReleaseVersion = new("1.32.0-20250915")
			in.UpdateConfig = &ekstypes.NodegroupUpdateConfig{MaxUnavailablePercentage: aws.Int32(50), UpdateStrategy: ekstypes.NodegroupUpdateStrategiesMinimal}
		},
		"failed": func(*input) {},
		"sparse": withTemplate(ec2types.RequestLaunchTemplateData{InstanceType: "c5.large",
			BlockDeviceMappings: []ec2types.LaunchTemplateBlockDeviceMappingRequest{{DeviceName: new("/dev/xvda")}}}),
		"custom":      withTemplate(ec2types.RequestLaunchTemplateData{ImageId: &image, UserData: script}),
		"untemplated": withTemplate(ec2types.RequestLaunchTemplateData{UserData: script}),
	} {
		account.NodeGroup(t, env.Cluster, name, edit)
		pools[name] = kindtest.NewKind(t, env, nodepool.Kind{})
	}
	for _, name := range []string{"none", "held", "held-deleted", "held-untemplated"} {
		pools[name] = kindtest.NewKind(t, env, nodepool.Kind{})
		if pools[name].Name = name; name != "none" {
			pools[name].Apply(fmt.Sprintf(`{node_group: %s, release_version: 1.32.0-20250915, probe: false}`, name))
		}
	}
	kt.Must(account.EKS.DeleteNodegroup(ctx, &eks.DeleteNodegroupInput{ClusterName: env.Cluster.Name, NodegroupName: new("held-deleted")}))(t)
	for _, name := range []string{"untemplated", "held-untemplated"} {
		group := kt.Must(account.EKS.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: env.Cluster.Name, NodegroupName: &name}))(t).Nodegroup
		kt.Must(account.EC2.DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: group.LaunchTemplate.Id}))(t)
	}
	return pools
}
