# The IAM policy of Karpenter's controller, by version. versions.yaml has its source, and what `since` and `before` mean.
# Rows with one sid add up to one statement. A $name stands for a value of the cluster's; see controller_policy.go.
permissions:
  - sid: UseLaunchInputs
    actions: [ec2:RunInstances, ec2:CreateFleet]
    resources: ["$ec2::image/*", "$ec2::snapshot/*", "$ec2:*:security-group/*", "$ec2:*:subnet/*"]
  - {sid: UseLaunchInputs, before: "0.34", resources: ["$ec2:*:launch-template/*"]}
  - {sid: UseLaunchInputs, since: "1.3", resources: ["$ec2:*:capacity-reservation/*"]}
  - {sid: UseLaunchInputs, since: "1.11", resources: ["$ec2:*:placement-group/*"]}

  - sid: UseOwnTemplates
    since: "0.34"
    actions: [ec2:RunInstances, ec2:CreateFleet]
    resources: ["$ec2:*:launch-template/*"]
    conditions:
      - &is-owned {test: StringEquals, variable: aws:ResourceTag/kubernetes.io/cluster/$cluster, values: [owned]}
      - &has-pool {test: StringLike, variable: aws:ResourceTag/karpenter.sh/nodepool, values: ["*"]}

  - sid: CreateTagged
    actions: [ec2:RunInstances, ec2:CreateFleet, ec2:CreateLaunchTemplate]
    resources: &created
      - $ec2:*:fleet/*
      - $ec2:*:instance/*
      - $ec2:*:volume/*
      - $ec2:*:network-interface/*
      - $ec2:*:launch-template/*
      - $ec2:*:spot-instances-request/*
    conditions:
      - &gets-owned {test: StringEquals, variable: aws:RequestTag/kubernetes.io/cluster/$cluster, values: [owned]}
      - &gets-pool {test: StringLike, variable: aws:RequestTag/karpenter.sh/nodepool, values: ["*"]}
  - sid: CreateTagged
    since: "1.0"
    conditions:
      - &gets-name {test: StringEquals, variable: aws:RequestTag/eks:eks-cluster-name, values: [$cluster]}
  - {sid: CreateTagged, since: "1.3", before: "1.9", resources: ["$ec2:*:capacity-reservation/*"]}

  - sid: TagOnCreate
    actions: [ec2:CreateTags]
    resources: *created
    conditions:
      - *gets-owned
      - *gets-pool
      - {test: StringEquals, variable: ec2:CreateAction, values: [RunInstances, CreateFleet, CreateLaunchTemplate]}
  - {sid: TagOnCreate, since: "1.0", conditions: [*gets-name]}

  - sid: TagOwnInstances
    actions: [ec2:CreateTags]
    resources: ["$ec2:*:instance/*"]
    conditions:
      - *is-owned
      - *has-pool
      - {test: ForAllValues:StringEquals, variable: aws:TagKeys, values: [karpenter.sh/nodeclaim, Name]}
  - sid: TagOwnInstances
    since: "1.0"
    conditions:
      - {test: StringEqualsIfExists, variable: aws:RequestTag/eks:eks-cluster-name, values: [$cluster]}
      - {test: ForAllValues:StringEquals, variable: aws:TagKeys, values: [eks:eks-cluster-name]}

  - sid: DeleteOwn
    actions: [ec2:TerminateInstances, ec2:DeleteLaunchTemplate]
    resources: ["$ec2:*:instance/*", "$ec2:*:launch-template/*"]
    conditions: [*is-owned, *has-pool]

  - sid: ReadEC2
    actions:
      - ec2:DescribeImages
      - ec2:DescribeInstances
      - ec2:DescribeInstanceTypeOfferings
      - ec2:DescribeInstanceTypes
      - ec2:DescribeLaunchTemplates
      - ec2:DescribeSecurityGroups
      - ec2:DescribeSpotPriceHistory
      - ec2:DescribeSubnets
    resources: ["*"]
    conditions:
      - {test: StringEquals, variable: aws:RequestedRegion, values: [$region]}
  - {sid: ReadEC2, before: "1.1", actions: [ec2:DescribeAvailabilityZones]}
  - {sid: ReadEC2, since: "1.3", actions: [ec2:DescribeCapacityReservations]}
  - {sid: ReadEC2, since: "1.11", actions: [ec2:DescribePlacementGroups]}
  - {sid: ReadEC2, since: "1.12", actions: [ec2:DescribeInstanceStatus]}

  # The statements above stay in the first policy when the rest do not fit beside them.
  - sid: PassNodeRole
    actions: [iam:PassRole]
    resources: [$nodeRole]
    conditions:
      - {test: StringEquals, variable: iam:PassedToService, values: [$ec2Principals]}

  - sid: CreateProfiles
    actions: [iam:CreateInstanceProfile]
    conditions:
      - *gets-owned
      - &gets-region {test: StringEquals, variable: aws:RequestTag/topology.kubernetes.io/region, values: [$region]}
      - &gets-class {test: StringLike, variable: aws:RequestTag/karpenter.k8s.aws/ec2nodeclass, values: ["*"]}
  - {sid: CreateProfiles, before: "1.0", resources: ["*"]}
  - {sid: CreateProfiles, since: "1.0", resources: [$profiles], conditions: [*gets-name]}

  - sid: TagProfiles
    actions: [iam:TagInstanceProfile]
    conditions:
      - *is-owned
      - &has-region {test: StringEquals, variable: aws:ResourceTag/topology.kubernetes.io/region, values: [$region]}
      - &has-class {test: StringLike, variable: aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass, values: ["*"]}
      - *gets-owned
      - *gets-region
      - *gets-class
  - {sid: TagProfiles, before: "1.0", resources: ["*"]}
  - {sid: TagProfiles, since: "1.0", resources: [$profiles], conditions: [*gets-name]}

  - sid: ManageOwnProfiles
    actions: [iam:AddRoleToInstanceProfile, iam:RemoveRoleFromInstanceProfile, iam:DeleteInstanceProfile]
    conditions: [*is-owned, *has-region, *has-class]
  - {sid: ManageOwnProfiles, before: "1.0", resources: ["*"]}
  - {sid: ManageOwnProfiles, since: "1.0", resources: [$profiles]}

  - {sid: ReadProfiles, actions: [iam:GetInstanceProfile]}
  - {sid: ReadProfiles, before: "1.0", resources: ["*"]}
  - {sid: ReadProfiles, since: "1.0", resources: [$profiles]}
  - {sid: ListProfiles, since: "1.7", actions: [iam:ListInstanceProfiles], resources: ["*"]}

  - {sid: FindEndpoint, actions: [eks:DescribeCluster], resources: [$clusterARN]}
  - {sid: ReadQueue, actions: [sqs:DeleteMessage, sqs:GetQueueUrl, sqs:ReceiveMessage], resources: [$queue]}
  - {sid: FindImages, actions: [ssm:GetParameter], resources: [$imageParameters]}
  - {sid: ReadPrices, actions: [pricing:GetProducts], resources: ["*"]}

  # 1.12's own template names the cluster as the resource, which 1.13 corrected to this form.
  - sid: ReadZonalShift
    since: "1.12"
    actions: [arc-zonal-shift:GetManagedResource]
    resources: ["*"]
    conditions:
      - {test: StringEquals, variable: arc-zonal-shift:ResourceIdentifier, values: [$clusterARN]}

  - sid: UseVolumeKeys
    actions: [kms:Encrypt, kms:Decrypt, kms:ReEncrypt*, kms:GenerateDataKey*, kms:DescribeKey, kms:CreateGrant]
    resources: [$volumeKeys]
    conditions:
      - {test: StringEquals, variable: kms:ViaService, values: [ec2.$region.amazonaws.com]}
  - sid: UseQueueKey
    actions: [kms:Decrypt]
    resources: [$queueKey]
    conditions:
      - {test: StringEquals, variable: kms:ViaService, values: [sqs.$region.amazonaws.com]}
