access:
- gained:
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
  role: arn:aws:iam::ACCOUNT:role/Nodes-default-HASH
  trust_gained:
  - ec2.amazonaws.com by sts:AssumeRole
digest: ""
findings:
- code: change_create
  message: The cluster has no working node group workers, so one is made, with 2 nodes.
  object: default
  severity: info
- code: public_subnets
  message: The nodes go into public subnets, and get public addresses.
  object: subnet_ids
  remedy: To avoid that, name private subnets in subnet_ids.
  severity: info
- code: security_groups_chosen
  message: The nodes get the security groups sg(eks-cluster-sg-orders). That choice
    comes from the cluster's working nodes.
  object: security_group_ids
  severity: info
- code: subnets_chosen
  message: The nodes get the subnets subnet(172.31.0.0/20), subnet(172.31.16.0/20).
    That choice comes from the cluster's working nodes.
  object: subnet_ids
  severity: info
pins:
  network judged: "true"
  probe: due
  release: 1.34.0-20251120
  security groups: 'nodes: sg(eks-cluster-sg-orders)'
  shape: '{"settings":{"RoleARN":"arn:aws:iam::ACCOUNT:role/Nodes-default-HASH","Subnets":["subnet(172.31.0.0/20)","subnet(172.31.16.0/20)"],"InstanceTypes":["t3.medium"],"AMIType":"AL2023_x86_64_STANDARD","CapacityType":"ON_DEMAND","Version":"1.34","Release":"1.34.0-20251120","Min":1,"Max":2,"Labels":{"Set":{"team":"orders"},"Drop":null},"Tags":{"Set":{},"Drop":null},"Taints":{"Set":{},"Drop":null},"UpdateConfig":null,"RepairConfig":null,"WarmPool":null},"template":{"BlockDeviceMappings":[{"DeviceName":"/dev/xvda","Ebs":{"DeleteOnTermination":true,"EbsCardIndex":null,"Encrypted":true,"Iops":null,"KmsKeyId":null,"SnapshotId":null,"Throughput":null,"VolumeInitializationRate":null,"VolumeSize":null,"VolumeType":"gp3"},"NoDevice":null,"VirtualName":null}],"CapacityReservationSpecification":null,"CpuOptions":null,"CreditSpecification":null,"DisableApiStop":null,"DisableApiTermination":null,"EbsOptimized":null,"ElasticGpuSpecifications":null,"ElasticInferenceAccelerators":null,"EnclaveOptions":null,"HibernationOptions":null,"IamInstanceProfile":null,"ImageId":null,"InstanceInitiatedShutdownBehavior":"","InstanceMarketOptions":null,"InstanceRequirements":null,"InstanceType":"","KernelId":null,"KeyName":null,"LicenseSpecifications":null,"MaintenanceOptions":null,"MetadataOptions":{"HttpEndpoint":"enabled","HttpProtocolIpv6":"","HttpPutResponseHopLimit":1,"HttpTokens":"required","InstanceMetadataTags":"disabled"},"Monitoring":null,"NetworkInterfaces":null,"NetworkPerformanceOptions":null,"Operator":null,"Placement":null,"PrivateDnsNameOptions":null,"RamDiskId":null,"SecondaryInterfaces":null,"SecurityGroupIds":null,"SecurityGroups":null,"TagSpecifications":null,"UserData":null},"template_name":"fitout-workers-HASH","digest":"DIGEST","has_user_data":false}'
  subnets: 'nodes: subnet(172.31.0.0/20) subnet(172.31.16.0/20)'
steps:
- action: update
  changes:
  - after: orders
    field: tags.k8s.io/cluster-autoscaler/node-template/label/team
  depends_on:
  - eks.node-group/workers
  effects:
  - metadata
  id: autoscaling.tags/workers
  ownership: created
  purpose: tags of the Auto Scaling group
- action: create
  changes:
  - after: "true"
    field: BlockDevices./dev/xvda.Ebs.DeleteOnTermination
  - after: "true"
    field: BlockDevices./dev/xvda.Ebs.Encrypted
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
  id: ec2.launch-template/fitout-workers-HASH
  ownership: created
  purpose: launch template
- action: create
  changes:
  - after: AL2023_x86_64_STANDARD
    field: ami_type
  - after: ON_DEMAND
    field: capacity_type
  - after: t3.medium
    field: instance_types
  - after: "1.34"
    field: kubernetes_version
  - after: orders
    field: labels.team
  - after: fitout-workers-HASH, content DIGEST
    field: launch_template
  - after: "2"
    field: max_size
  - after: "1"
    field: min_size
  - after: arn:aws:iam::ACCOUNT:role/Nodes-default-HASH
    field: node_role
  - after: 1.34.0-20251120
    field: release_version
  - after: subnet(172.31.0.0/20), subnet(172.31.16.0/20)
    field: subnets
  depends_on:
  - ec2.launch-template/fitout-workers-HASH
  - iam.role/Nodes-default-HASH
  effects:
  - adds
  id: eks.node-group/workers
  ownership: created
  purpose: node group
- action: create
  changes:
  - after: Nodes of the pool default in orders
    field: description
  - after: "3600"
    field: max_session_duration
  - after: /
    field: path
  - after: attached (content DIGEST)
    field: policies.arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly
  - after: attached (content DIGEST)
    field: policies.arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy
  - after: attached (content DIGEST)
    field: policies.arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}]}'
    field: trust_policy
  effects:
  - widens_access
  - adds
  id: iam.role/Nodes-default-HASH
  ownership: created
  purpose: node role
- action: create
  changes:
  - after: reaches the API server, and resolves a name where the cluster has DNS
    field: checks
  - after: public.ecr.aws/docker/library/busybox:1.37.0
    field: image
  - after: a node of the group workers
    field: runs_on
  depends_on:
  - eks.node-group/workers
  effects:
  - tests
  id: kube.probe/fitout-probe-HASH
  note: its Job in kube-system is deleted afterwards
  ownership: created
  purpose: probe of a new node
