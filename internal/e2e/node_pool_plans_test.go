package e2e

import (
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/fitout-eks/fitout/api"
	"github.com/fitout-eks/fitout/internal/sandbox/scene"
)

const multipart = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n--//\nContent-Type: text/x-shellscript\n\n#!/bin/sh\necho a-secret\n--//--\n"

func TestANewPoolIsChangedInPlace(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true, region: "cn-north-1", edit: func(in *eks.CreateClusterInput) {
		in.KubernetesNetworkConfig = &ekstypes.KubernetesNetworkConfigRequest{IpFamily: ekstypes.IpFamilyIpv6}
	}})
	w.kind, w.name = "node-pool", "batch"
	p := pool{w}
	tags := map[string]string{"Old": "yes"}
	for i := range 30 { // More than Auto Scaling sets or deletes in one call.
		tags[fmt.Sprint("Old", i)] = "yes"
	}
	first := p.spec(`"tags": `+asJSON(tags), `"instance_types": ["m6g.large"], "min_size": 0, "desired_size": 0, "user_data": $1, "labels": {"a": "1", "b": "2"},
		"taints": [{"key": "batch", "value": "yes", "effect": "NoSchedule"}]`)
	planned := p.await(p.unnamed("apply", strings.ReplaceAll(first, "$1", asJSON(multipart))), "awaiting_approval")
	equal(t, "the name", planned.Name, "batch")
	lacks(t, asJSON(planned.Plan), "a-secret")
	contains(t, asJSON(planned.Plan.Access), "ec2.amazonaws.com.cn", "ec2:AssignIpv6Addresses")
	p.run(planned)
	p.settled(first, multipart)
	contains(t, asJSON(p.group("batch")), "AL2023_ARM_64_STANDARD", `"DesiredSize":0`)
	contains(t, p.scalingTags("batch"), "node-template/taint/batch=yes:NoSchedule", "node-template/label/b=2", "Old=yes")

	// What this spec leaves out stays, except for what the last one had added.
	planned = p.plan(p.spec(`"min_size": 2, "max_size": 9, "tags": {"New": "yes"}, "labels": {"a": "1", "c": "3"}, "manage_kubernetes": false`))
	contains(t, p.finding(planned, "info", "change_in_place"), "No node restarts")
	lacks(t, strings.Join(p.writesOf(p.run(planned)), " "), "Version")
	group := p.group("batch")
	equal(t, "the labels", group.Labels, map[string]string{"a": "1", "c": "3"})
	equal(t, "the taints and the size", []int{len(group.Taints), int(*group.ScalingConfig.DesiredSize)}, []int{0, 2})
	contains(t, p.scalingTags("batch"), "node-template/label/c=3", "New=yes")
	lacks(t, p.scalingTags("batch"), "taint/", "label/b", "Old")
	equal(t, "the user data", *p.template("batch").UserData, base64.StdEncoding.EncodeToString([]byte(multipart)))

	const offline = `"manage_kubernetes": false, "labels": {"a": "1", "c": "3"}`
	contains(t, p.blocked("would_terminate_nodes", p.spec(offline, `"min_size": 1, "max_size": 1`)), "strategy to replace")
	// Each of these takes a read of its own. The tables of internal/kind/nodepool have the other blockers.
	for code, fields := range map[string]string{
		"image_unavailable":        `"release_version": "1.34.9-20990101"`,
		"security_group_not_found": `"security_group_ids": ["sg-0123456789abcdef0"]`,
		"ebs_key_unusable":         `"disk": {"kms_key_arn": "arn:aws-cn:kms:cn-north-1:` + w.aws.ID + `:key/0a1b2c3d-0000-4000-8000-000000000000"}`,
	} {
		p.blocked(code, p.spec(offline, fields))
	}
	p.name = "other"
	for code, fields := range map[string]string{
		"instance_type_unavailable": `"instance_types": ["m99.large"]`,
		"role_not_found":            `"node_role_arn": "arn:aws-cn:iam::` + w.aws.ID + `:role/missing"`,
		"node_role_incomplete":      `"node_role_arn": ` + asJSON(w.aws.Role(t, "for-pods", "pods.eks.amazonaws.com")),
	} {
		p.blocked(code, p.spec(fields))
	}
	equal(t, "whether the cluster was dialled", p.started(), false)
}

func TestASelfManagedGroupIsNotTakenOver(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.kind, w.name = "node-pool", "workers"
	template := must(w.aws.EC2.CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new("workers"), LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: w.customImage("workers"), InstanceType: "m5.large"},
	}))(t).LaunchTemplate
	must(pool{w}.scaling().CreateAutoScalingGroup(t.Context(), &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: new("eksctl-orders-NodeGroup-1"), MinSize: aws.Int32(0), MaxSize: aws.Int32(1),
		VPCZoneIdentifier: &w.eks.ResourcesVpcConfig.SubnetIds[0],
		LaunchTemplate:    &scalingtypes.LaunchTemplateSpecification{LaunchTemplateId: template.LaunchTemplateId, Version: new("1")},
		Tags: []scalingtypes.Tag{{Key: new("kubernetes.io/cluster/orders"), Value: new("owned")},
			{Key: new("alpha.eksctl.io/nodegroup-name"), Value: new("workers")}},
	}))(t)
	contains(t, w.blocked("self_managed", `{"node_group": "workers"}`), "eksctl-orders-NodeGroup-1")

}

func TestASecurityGroupMayBeAnotherVPCs(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w = w.withCluster(setting{name: "private", like: scene.Eksctl}) // A default VPC can have no associations.
	own := w.eks.ResourcesVpcConfig.VpcId
	other := must(w.aws.EC2.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}))(t).Vpc.VpcId
	p := pool{w.named("batch")}
	p.kind = "node-pool"
	group := must(w.aws.EC2.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{GroupName: new("shared"), Description: new("shared"), VpcId: other}))(t).GroupId
	field := `"security_group_ids": [$1, "` + *w.eks.ResourcesVpcConfig.ClusterSecurityGroupId + `"]`
	w.blocked("network_not_found", "{"+field+"}", group)
	p.blocked("security_group_not_found", p.spec(field), group)

	must(w.aws.EC2.AssociateSecurityGroupVpc(ctx, &ec2.AssociateSecurityGroupVpcInput{GroupId: group, VpcId: own}))(t)
	contains(t, asJSON(w.plan("{"+field+"}", group).Plan.Steps), *group)
	contains(t, asJSON(p.plan(p.spec(field), group).Plan.Steps), *group)
}

func TestARoleOfOtherNodesIsFoundAmongManyProfiles(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w.kind, w.name = "node-pool", "batch"
	role := w.aws.Role(t, "shared", "ec2.amazonaws.com")
	for i := range 202 { // All but the first are the role's, which is more than a filter of EC2's can hold.
		profile := new(fmt.Sprint("nodes-", i))
		must(w.aws.IAM.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: profile}))(t)
		if i > 0 {
			must(w.aws.IAM.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: profile, RoleName: new("shared")}))(t)
		}
	}
	launch := func(profile string) string {
		return *must(w.aws.EC2.RunInstances(ctx, &ec2.RunInstancesInput{
			ImageId: w.customImage(profile), MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
			IamInstanceProfile: &ec2types.IamInstanceProfileSpecification{Name: &profile},
			TagSpecifications: []ec2types.TagSpecification{{ResourceType: "instance",
				Tags: []ec2types.Tag{{Key: new("kubernetes.io/cluster/orders"), Value: new("owned")}}}},
		}))(t).Instances[0].InstanceId
	}
	unrelated, sharing := launch("nodes-0"), launch("nodes-201")
	said := w.blocked("node_role_shared", pool{w}.spec(`"node_role_arn": $1`), role)
	contains(t, said, sharing)
	lacks(t, said, unrelated)
}

func autoMode(in *eks.CreateClusterInput) {
	in.ComputeConfig = &ekstypes.ComputeConfigRequest{Enabled: new(true), NodePools: []string{"system"}, NodeRoleArn: in.RoleArn}
	in.StorageConfig = &ekstypes.StorageConfigRequest{BlockStorage: &ekstypes.BlockStorage{Enabled: new(true)}}
	in.KubernetesNetworkConfig = &ekstypes.KubernetesNetworkConfigRequest{ElasticLoadBalancing: &ekstypes.ElasticLoadBalancing{Enabled: new(true)}}
}

func (w *world) customImage(name string) *string {
	return must(w.aws.EC2.RegisterImage(w.t.Context(), &ec2.RegisterImageInput{
		Name: &name, Architecture: ec2types.ArchitectureValuesX8664, RootDeviceName: new("/dev/sda1"),
		BlockDeviceMappings: []ec2types.BlockDeviceMapping{{DeviceName: new("/dev/sda1"), Ebs: &ec2types.EbsBlockDevice{VolumeSize: aws.Int32(30)}}},
	}))(w.t).ImageId
}

func TestPlansOfARefresh(t *testing.T) {
	inOneCluster(t, map[string]func(*testing.T, *world, string){
		"custom": keepsACustomImage, "sound": takesOverASoundGroup, "metadata": findsUsersOfTheMetadata, "placement": findsPodsWithNowhereToGo,
	})
}

func keepsACustomImage(t *testing.T, w *world, name string) {
	image := w.customImage(name)
	own := must(w.aws.EC2.CreateSecurityGroup(t.Context(),
		&ec2.CreateSecurityGroupInput{GroupName: &name, Description: &name, VpcId: w.eks.ResourcesVpcConfig.VpcId}))(t).GroupId
	plane := w.eks.ResourcesVpcConfig.ClusterSecurityGroupId
	for _, pair := range [][2]*string{{own, own}, {own, plane}, {plane, own}} {
		must(w.aws.EC2.AuthorizeSecurityGroupIngress(t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{
			GroupId: pair[0], IpPermissions: []ec2types.IpPermission{{IpProtocol: new("-1"), UserIdGroupPairs: []ec2types.UserIdGroupPair{{GroupId: pair[1]}}}},
		}))(t)
	}
	warm := func(in *eks.CreateNodegroupInput) {
		in.WarmPoolConfig = &ekstypes.WarmPoolConfig{Enabled: new(true), MinSize: aws.Int32(2)}
	}
	p := w.pool(name, warm, w.withTemplate(ec2types.RequestLaunchTemplateData{
		ImageId: image, InstanceType: "c5.large", SecurityGroupIds: []string{*own}, Monitoring: &ec2types.LaunchTemplatesMonitoringRequest{Enabled: new(true)},
		UserData: new(base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\n/etc/eks/bootstrap.sh orders"))),
		BlockDeviceMappings: []ec2types.LaunchTemplateBlockDeviceMappingRequest{
			{DeviceName: new("/dev/sda1"), Ebs: &ec2types.LaunchTemplateEbsBlockDeviceRequest{VolumeSize: aws.Int32(2000), VolumeType: "gp2"}},
		},
	}))

	must(p.scaling().PutScheduledUpdateGroupAction(t.Context(), &autoscaling.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: p.scalingName(name), ScheduledActionName: new("nightly"), Recurrence: new("0 22 * * *"), DesiredCapacity: aws.Int32(1),
	}))(t)
	planned := p.plan(p.spec())
	contains(t, p.finding(planned, "warning", "not_carried_over"), "the schedule nightly")

	group := *p.outputs(p.run(planned)).NodeGroup
	equal(t, "the warm pool", *p.group(group).WarmPoolConfig.MinSize, 2)
	template := p.template(group)
	equal(t, "the image and the security groups", append(template.SecurityGroupIds, *template.ImageId), []string{*own, *image})
	contains(t, asJSON(template), `"Monitoring":{"Enabled":true`, `"Iops":6000`, `"VolumeSize":2000,"VolumeType":"gp3"`)
	equal(t, "the instance types", p.group(group).InstanceTypes, []string{"c5.large"})
	must(w.aws.EC2.DescribeLaunchTemplates(t.Context(), &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{"terraform-" + name}}))(t)

	// Terraform has not let go, and makes its group again.
	w.pool(name)
	contains(t, p.finding(p.await(p.submit(p.spec()), "succeeded"), "warning", "name_reused"), group)
	p.finding(p.plan(p.spec(`"image_id": $1`), w.customImage(name+"-2")), "info", "change_replace")
}

func takesOverASoundGroup(t *testing.T, w *world, name string) {
	p := w.pool(name, func(in *eks.CreateNodegroupInput) { in.AmiType = ekstypes.AMITypesAl2023X8664Standard }, w.withTemplate(ec2types.RequestLaunchTemplateData{
		MetadataOptions: &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{HttpTokens: "required", HttpPutResponseHopLimit: aws.Int32(1)},
		BlockDeviceMappings: []ec2types.LaunchTemplateBlockDeviceMappingRequest{
			{DeviceName: new("/dev/xvda"), Ebs: &ec2types.LaunchTemplateEbsBlockDeviceRequest{Encrypted: new(true), VolumeType: "gp3"}},
		},
	}))
	done := p.apply(p.spec())
	equal(t, "the writes", p.writesOf(done), []string{"eks:TagResource", "autoscaling:CreateOrUpdateTags"})
	equal(t, "the ownership", p.step(done, "node group").Ownership, "adopted")

	own := must(w.aws.EC2.CreateSecurityGroup(t.Context(),
		&ec2.CreateSecurityGroupInput{GroupName: &name, Description: &name, VpcId: w.eks.ResourcesVpcConfig.VpcId}))(t).GroupId
	planned := p.plan(p.spec(`"security_group_ids": [$1]`), own)
	contains(t, asJSON(p.step(planned, "launch template").Changes), *own, *w.eks.ResourcesVpcConfig.ClusterSecurityGroupId)

	// A change between approval and run is not written.
	must(w.aws.EKS.UpdateNodegroupConfig(t.Context(), &eks.UpdateNodegroupConfigInput{
		ClusterName: w.eks.Name, NodegroupName: &name, Labels: &ekstypes.UpdateLabelsPayload{AddOrUpdateLabels: map[string]string{"late": "yes"}},
	}))(t)
	stale := p.await(p.approve(planned), "awaiting_approval")
	contains(t, text(stale.StateDetail), "labels.late")
	equal(t, "the writes", p.writesOf(stale), nil)
}

func objectsOf(request api.Request, code string) (objects []string) {
	for _, finding := range request.Plan.Findings {
		if finding.Code == code && finding.Severity == "blocker" {
			objects = append(objects, (*finding.Object)[strings.LastIndex(*finding.Object, "/")+1:])
		}
	}
	return slices.Compact(objects)
}

func findsUsersOfTheMetadata(t *testing.T, w *world, name string) {
	role := w.aws.Role(t, name, "ec2.amazonaws.com") // The other scenes' nodes are to have no grants.
	for _, policy := range []string{"AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"} {
		must(w.aws.IAM.AttachRolePolicy(t.Context(), &iam.AttachRolePolicyInput{RoleName: &name, PolicyArn: new("arn:aws:iam::aws:policy/" + policy)}))(t)
	}
	p := w.pool(name, func(in *eks.CreateNodegroupInput) { in.NodeRole = &role })
	must(w.aws.IAM.PutRolePolicy(t.Context(), &iam.PutRolePolicyInput{
		RoleName: new(path.Base(*p.group(name).NodeRole)), PolicyName: new("queues"),
		PolicyDocument: new(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sqs:SendMessage", "Resource": "*"}]}`),
	}))(t)
	p.deploy(
		app{name: "balancer", replicas: 1, image: "public.ecr.aws/eks/aws-load-balancer-controller:v2.13.0"},
		app{name: "associated", replicas: 1, container: "env: [{name: " + byPodIdentity + ", value: x}]"},
		app{name: "database-user", replicas: 1, container: "env: [{name: HOST, value: db.us-west-2.rds.amazonaws.com}]"},
		app{name: "queue-user", replicas: 1, container: `env: [{name: URL, value: "https://sqs.us-west-2.amazonaws.com/a-secret"}]`},
		app{name: "by-envfrom", replicas: 1, container: "envFrom: [{configMapRef: {name: settings}}]"},
		app{name: "by-secret", replicas: 1, container: "envFrom: [{secretRef: {name: settings}}]"},
		app{name: "logs", replicas: 1, image: "fluent/fluent-bit", pod: "volumes: [{name: config, configMap: {name: logs}}]"},
	)
	p.create(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "logs", "namespace": "metadata"}, "data": {"a.conf": "[FILTER]\n  Name aws\n"}}`)
	p.create(`---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: metadata}, data: {JOBS: "https://sqs.us-west-2.amazonaws.com/a-secret"}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup, namespace: metadata}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {
  nodeSelector: {pool: metadata}, restartPolicy: Never, containers: [{name: main, image: amazon/aws-cli}]}}}}}}
---
{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: by-load, namespace: metadata},
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: database-user}}}`)
	p.kubectl("annotate -n metadata serviceaccount balancer eks.amazonaws.com/role-arn=" + w.aws.RoleARN)

	blocked := p.await(p.submit(p.spec()), "blocked")
	equal(t, "who loses credentials", objectsOf(blocked, "loses_credentials"), []string{"backup", "by-envfrom", "queue-user"})
	contains(t, p.finding(blocked, "blocker", "grants_uncovered"), "sqs:SendMessage on *")
	lacks(t, asJSON(p.aws.Calls()), " secrets")
	contains(t, p.finding(blocked, "blocker", "loses_credentials"),
		`"restart_workloads":true,"service_account":"queue-user","statements":[{"actions":["sqs:SendMessage"],"resources":["*"]}]`)
	contains(t, p.finding(blocked, "warning", "surge_may_be_undone"), "HorizontalPodAutoscaler by-load")
	equal(t, "who loses the region or VPC", objectsOf(blocked, "loses_region"), []string{"balancer"})
	equal(t, "who needs the metadata", objectsOf(blocked, "needs_imds"), []string{"logs"})
	contains(t, p.finding(blocked, "blocker", "loses_region"), "--aws-vpc-id="+*w.eks.ResourcesVpcConfig.VpcId)
	lacks(t, asJSON(blocked.Plan), "a-secret")

	bare := w.aws.Role(t, "bare", "ec2.amazonaws.com")
	contains(t, p.blocked("pod_identity_denied", p.spec(`"node_role_arn": $1`), bare), "to Deployment/metadata/associated.")
}

func findsPodsWithNowhereToGo(t *testing.T, w *world, name string) {
	p := w.pool(name, func(in *eks.CreateNodegroupInput) { in.InstanceTypes = []string{"m5.xlarge"} })
	p.create(`---
{apiVersion: v1, kind: Namespace, metadata: {name: placement}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: data}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], claimRef: {namespace: placement, name: data},
  csi: {driver: nfs.csi.k8s.io, volumeHandle: data},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [us-west-2b]}]}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: placement, annotations: {pv.kubernetes.io/bind-completed: "yes"}},
  spec: {volumeName: data, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`)
	p.deploy(
		app{name: "zonal", replicas: 1, pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"},
		app{name: "large", replicas: 2, container: "resources: {requests: {memory: 10Gi}}"},
	)
	blocked := p.await(p.submit(p.spec(`"instance_types": ["m5.large"], "subnet_ids": [$1]`), w.eks.ResourcesVpcConfig.SubnetIds[0]), "blocked")
	contains(t, p.finding(blocked, "blocker", "cannot_schedule"), "its volume data can be reached only from topology.kubernetes.io/zone In us-west-2b")
	equal(t, "what finds no room", objectsOf(blocked, "no_room"), []string{"large"})
}

func TestAmazonLinux2IsLeftBehind(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, setting{noNodes: true, kubernetes: true, edit: func(in *eks.CreateClusterInput) { in.Version = new("1.32") }})
	p := w.pool("old", func(in *eks.CreateNodegroupInput) {
		in.AmiType, in.InstanceTypes = ekstypes.AMITypesAl2Arm64, []string{"m6g.large"}
	},
		w.withTemplate(ec2types.RequestLaunchTemplateData{UserData: new(base64.StdEncoding.EncodeToString([]byte(multipart)))}))
	w.aws.UpgradeCluster(t, w.eks, "1.33")

	done := p.apply(p.spec(`"ami_family": "al2023", "user_data": ""`))
	contains(t, p.finding(done, "warning", "version_raised"), "1.32 to 1.33")
	contains(t, asJSON(p.group(*p.outputs(done).NodeGroup)), "AL2023_ARM_64_STANDARD", "1.33.0-20251120")
}
