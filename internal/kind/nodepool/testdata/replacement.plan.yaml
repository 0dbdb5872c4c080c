access:
- held:
  - actions:
    - ec2:AssignPrivateIpAddresses
    - ec2:AttachNetworkInterface
    - ec2:CreateNetworkInterface
    - ec2:DeleteNetworkInterface
    - ec2:DescribeInstanceTypes
    - ec2:DescribeInstances
    - ec2:DescribeNetworkInterfaces
    - ec2:DescribeRouteTables
    - ec2:DescribeSecurityGroups
    - ec2:DescribeSubnets
    - ec2:DescribeTags
    - ec2:DescribeVolumes
    - ec2:DescribeVolumesModifications
    - ec2:DescribeVpcs
    - ec2:DetachNetworkInterface
    - ec2:ModifyNetworkInterfaceAttribute
    - ec2:UnassignPrivateIpAddresses
    - ecr:BatchGetImage
    - ecr:BatchImportUpstreamImage
    - ecr:GetAuthorizationToken
    - ecr:GetDownloadUrlForLayer
    - eks-auth:AssumeRoleForPodIdentity
    - eks:DescribeCluster
    conditions: []
    effect: Allow
    resources:
    - '*'
  - actions:
    - ec2:CreateTags
    conditions: []
    effect: Allow
    resources:
    - arn:aws:ec2:*:*:network-interface/*
  passed_or_adopted: true
  role: arn:aws:iam::ACCOUNT:role/managed-node-role
digest: ""
findings:
- code: taken_over
  message: Fitout takes over the node group system. Whatever made it must let go of
    it first, or will undo this or make it again.
  object: system
  remedy: In Terraform, replace its resource or module with `removed { from = ADDRESS  lifecycle
    { destroy = false } }` and apply, which must leave its node role in place. For
    eksctl, retain the resources of the group's stack and delete that.
  severity: warning
- code: change_replace
  effects:
  - restarts_nodes
  message: This is a replacement by system-HASH, since EKS cannot change a group's
    instance_types, and the group has no launch template, and cannot gain one. It
    moves 0 pods off 2 nodes. The peak takes 2 more nodes. Until the old group is
    deleted, an abort goes back to it.
  object: default
  severity: info
- code: nodes_replaced
  message: 'The nodes that go: ip-ADDRESS.us-west-2.compute.internal, ip-ADDRESS.us-west-2.compute.internal.'
  object: default
  severity: info
pins:
  adds nodes: "true"
  network judged: "true"
  pods go to: system-HASH
  pods leave: system
  probe: due
  shape: '{"settings":{"RoleARN":"arn:aws:iam::ACCOUNT:role/managed-node-role","Subnets":["subnet(172.31.0.0/20)","subnet(172.31.16.0/20)"],"InstanceTypes":["m5.large"],"AMIType":"AL2023_x86_64_STANDARD","CapacityType":"ON_DEMAND","Version":"1.34","Release":"1.34.0-20251120","Min":2,"Max":3,"Labels":{"Set":{},"Drop":null},"Tags":{"Set":{},"Drop":null},"Taints":{"Set":{},"Drop":null},"UpdateConfig":{"MaxUnavailable":1,"MaxUnavailablePercentage":null,"UpdateStrategy":""},"RepairConfig":null,"WarmPool":null},"template":{"BlockDeviceMappings":[{"DeviceName":"/dev/xvda","Ebs":{"DeleteOnTermination":true,"EbsCardIndex":null,"Encrypted":true,"Iops":null,"KmsKeyId":null,"SnapshotId":null,"Throughput":null,"VolumeInitializationRate":null,"VolumeSize":20,"VolumeType":"gp3"},"NoDevice":null,"VirtualName":null}],"CapacityReservationSpecification":null,"CpuOptions":null,"CreditSpecification":null,"DisableApiStop":null,"DisableApiTermination":null,"EbsOptimized":null,"ElasticGpuSpecifications":null,"ElasticInferenceAccelerators":null,"EnclaveOptions":null,"HibernationOptions":null,"IamInstanceProfile":null,"ImageId":null,"InstanceInitiatedShutdownBehavior":"","InstanceMarketOptions":null,"InstanceRequirements":null,"InstanceType":"","KernelId":null,"KeyName":null,"LicenseSpecifications":null,"MaintenanceOptions":null,"MetadataOptions":{"HttpEndpoint":"enabled","HttpProtocolIpv6":"","HttpPutResponseHopLimit":1,"HttpTokens":"required","InstanceMetadataTags":"disabled"},"Monitoring":null,"NetworkInterfaces":null,"NetworkPerformanceOptions":null,"Operator":null,"Placement":null,"PrivateDnsNameOptions":null,"RamDiskId":null,"SecondaryInterfaces":null,"SecurityGroupIds":null,"SecurityGroups":null,"TagSpecifications":null,"UserData":null},"template_name":"fitout-system-HASH","digest":"DIGEST","has_user_data":false}'
steps:
- action: update
  changes:
  - after: does not see it
    before: may scale it
    field: cluster_autoscaler
  depends_on:
  - autoscaling.hold/system-HASH
  - autoscaling.tags/system-HASH
  - eks.node-group/system-HASH
  - kube.probe/fitout-probe-HASH
  effects:
  - reconfigures_controller
  id: autoscaling.hold/system
  ownership: created
  purpose: hold on the autoscaler
- action: none
  depends_on:
  - eks.node-group/system-HASH
  id: autoscaling.hold/system-HASH
  ownership: created
  purpose: end of the hold on the autoscaler
- action: update
  changes:
  - after: 20Gi
    field: tags.k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage
  depends_on:
  - eks.node-group/system-HASH
  effects:
  - metadata
  id: autoscaling.tags/system-HASH
  ownership: created
  purpose: tags of the Auto Scaling group
- action: create
  changes:
  - after: "true"
    field: BlockDevices./dev/xvda.Ebs.DeleteOnTermination
  - after: "true"
    field: BlockDevices./dev/xvda.Ebs.Encrypted
  - after: "20"
    field: BlockDevices./dev/xvda.Ebs.VolumeSize
  - after: gp3
    field: BlockDevices./dev/xvda.Ebs.VolumeType
  - after: enabled
    field: MetadataOptions.HttpEndpoint
  - after: "1"
    field: MetadataOptions.HttpPutResponseHopLimit
  - after: required
    field: MetadataOptions.HttpTokens
  - after: disabled
    field: MetadataOptions.InstanceMetadataTags
  effects:
  - adds
  id: ec2.launch-template/fitout-system-HASH
  ownership: created
  purpose: launch template
- action: delete
  changes:
  - before: AL2023_x86_64_STANDARD
    field: ami_type
  - before: arn:aws:eks:us-west-2:ACCOUNT:nodegroup/orders/system/UUID
    field: arn
  - before: ON_DEMAND
    field: capacity_type
  - before: t3.medium
    field: instance_types
  - before: arn:aws:iam::ACCOUNT:role/managed-node-role
    field: node_role
  - before: subnet(172.31.0.0/20), subnet(172.31.16.0/20)
    field: subnets
  depends_on:
  - kube.drain/default
  effects:
  - deletes
  id: eks.node-group/system
  ownership: adopted
  purpose: emptied node group
- action: create
  changes:
  - after: AL2023_x86_64_STANDARD
    field: ami_type
  - after: ON_DEMAND
    field: capacity_type
  - after: m5.large
    field: instance_types
  - after: "1.34"
    field: kubernetes_version
  - after: fitout-system-HASH, content DIGEST
    field: launch_template
  - after: "3"
    field: max_size
  - after: "2"
    field: min_size
  - after: arn:aws:iam::ACCOUNT:role/managed-node-role
    field: node_role
  - after: 1.34.0-20251120
    field: release_version
  - after: subnet(172.31.0.0/20), subnet(172.31.16.0/20)
    field: subnets
  depends_on:
  - ec2.launch-template/fitout-system-HASH
  effects:
  - widens_access
  - adds
  id: eks.node-group/system-HASH
  ownership: created
  purpose: node group
- action: update
  changes:
  - after: if a pod finds no room, up to max_size
    field: adds_nodes
  - after: a tenth of the nodes
    field: batch_size
  - after: system-HASH
    before: system
    field: pods_on
  - after: 0s
    field: soak
  depends_on:
  - autoscaling.hold/system
  - autoscaling.hold/system-HASH
  - autoscaling.tags/system-HASH
  - eks.node-group/system-HASH
  - kube.probe/fitout-probe-HASH
  effects:
  - restarts_nodes
  id: kube.drain/default
  ownership: created
  purpose: move of the pods
- action: create
  changes:
  - after: reaches the API server, and resolves a name where the cluster has DNS
    field: checks
  - after: public.ecr.aws/docker/library/busybox:1.37.0
    field: image
  - after: a node of the group system-HASH
    field: runs_on
  depends_on:
  - eks.node-group/system-HASH
  effects:
  - tests
  id: kube.probe/fitout-probe-HASH
  note: its Job in kube-system is deleted afterwards
  ownership: created
  purpose: probe of a new node
way_back:
  spec:
    keep_launch_template: true
    node_group: system
  steps:
  - action: delete
    id: kube.probe/fitout-probe-HASH
    ownership: created
    purpose: probe of a new node
  - action: update
    id: autoscaling.hold/system
    ownership: created
    purpose: end of the hold on the autoscaler
  - action: update
    id: autoscaling.hold/system-HASH
    ownership: created
    purpose: hold on the autoscaler
  - action: update
    depends_on:
    - autoscaling.hold/system
    - autoscaling.hold/system-HASH
    - kube.probe/fitout-probe-HASH
    id: kube.drain/default
    ownership: created
    purpose: move of the pods back
  - action: delete
    depends_on:
    - kube.drain/default
    id: eks.node-group/system-HASH
    ownership: created
    purpose: emptied node group
  - action: delete
    depends_on:
    - eks.node-group/system-HASH
    id: ec2.launch-template/fitout-system-HASH
    ownership: created
    purpose: launch template
  until:
  - eks.node-group/system
