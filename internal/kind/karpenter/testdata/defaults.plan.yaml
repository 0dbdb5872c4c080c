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
  - actions:
    - join as a node
    conditions: null
    effect: Allow
    resources:
    - arn:aws:eks:us-west-2:ACCOUNT:cluster/orders
  role: arn:aws:iam::ACCOUNT:role/Karpenter-orders-HASH
  trust_gained:
  - ec2.amazonaws.com by sts:AssumeRole
- gained:
  - actions:
    - arc-zonal-shift:GetManagedResource
    conditions:
    - arc-zonal-shift:ResourceIdentifier StringEquals arn:aws:eks:us-west-2:ACCOUNT:cluster/orders
    effect: Allow
    resources:
    - '*'
    tests:
      StringEquals:
        arc-zonal-shift:ResourceIdentifier: arn:aws:eks:us-west-2:ACCOUNT:cluster/orders
  - actions:
    - ec2:CreateFleet
    - ec2:CreateLaunchTemplate
    - ec2:RunInstances
    conditions:
    - aws:RequestTag/eks:eks-cluster-name StringEquals orders
    - aws:RequestTag/karpenter.sh/nodepool StringLike *
    - aws:RequestTag/kubernetes.io/cluster/orders StringEquals owned
    effect: Allow
    resources:
    - arn:aws:ec2:us-west-2:*:fleet/*
    - arn:aws:ec2:us-west-2:*:instance/*
    - arn:aws:ec2:us-west-2:*:launch-template/*
    - arn:aws:ec2:us-west-2:*:network-interface/*
    - arn:aws:ec2:us-west-2:*:spot-instances-request/*
    - arn:aws:ec2:us-west-2:*:volume/*
    tests:
      StringEquals:
        aws:RequestTag/eks:eks-cluster-name: orders
        aws:RequestTag/kubernetes.io/cluster/orders: owned
      StringLike:
        aws:RequestTag/karpenter.sh/nodepool: '*'
  - actions:
    - ec2:CreateFleet
    - ec2:RunInstances
    conditions: []
    effect: Allow
    resources:
    - arn:aws:ec2:us-west-2:*:capacity-reservation/*
    - arn:aws:ec2:us-west-2:*:placement-group/*
    - arn:aws:ec2:us-west-2:*:security-group/*
    - arn:aws:ec2:us-west-2:*:subnet/*
    - arn:aws:ec2:us-west-2::image/*
    - arn:aws:ec2:us-west-2::snapshot/*
  - actions:
    - ec2:CreateFleet
    - ec2:RunInstances
    conditions:
    - aws:ResourceTag/karpenter.sh/nodepool StringLike *
    - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
    effect: Allow
    resources:
    - arn:aws:ec2:us-west-2:*:launch-template/*
    tests:
      StringEquals:
        aws:ResourceTag/kubernetes.io/cluster/orders: owned
      StringLike:
        aws:ResourceTag/karpenter.sh/nodepool: '*'
  - actions:
    - ec2:CreateTags
    conditions:
    - aws:RequestTag/eks:eks-cluster-name StringEquals orders
    - aws:RequestTag/karpenter.sh/nodepool StringLike *
    - aws:RequestTag/kubernetes.io/cluster/orders StringEquals owned
    - ec2:CreateAction StringEquals CreateFleet or CreateLaunchTemplate or RunInstances
    effect: Allow
    resources:
    - arn:aws:ec2:us-west-2:*:fleet/*
    - arn:aws:ec2:us-west-2:*:instance/*
    - arn:aws:ec2:us-west-2:*:launch-template/*
    - arn:aws:ec2:us-west-2:*:network-interface/*
    - arn:aws:ec2:us-west-2:*:spot-instances-request/*
    - arn:aws:ec2:us-west-2:*:volume/*
    tests:
      StringEquals:
        aws:RequestTag/eks:eks-cluster-name: orders
        aws:RequestTag/kubernetes.io/cluster/orders: owned
        ec2:CreateAction:
        - CreateFleet
        - CreateLaunchTemplate
        - RunInstances
      StringLike:
        aws:RequestTag/karpenter.sh/nodepool: '*'
  - actions:
    - ec2:CreateTags
    conditions:
    - aws:RequestTag/eks:eks-cluster-name StringEqualsIfExists orders
    - aws:ResourceTag/karpenter.sh/nodepool StringLike *
    - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
    - aws:TagKeys ForAllValues:StringEquals Name or eks:eks-cluster-name or karpenter.sh/nodeclaim
    effect: Allow
    resources:
    - arn:aws:ec2:us-west-2:*:instance/*
    tests:
      ForAllValues:StringEquals:
        aws:TagKeys:
        - Name
        - eks:eks-cluster-name
        - karpenter.sh/nodeclaim
      StringEquals:
        aws:ResourceTag/kubernetes.io/cluster/orders: owned
      StringEqualsIfExists:
        aws:RequestTag/eks:eks-cluster-name: orders
      StringLike:
        aws:ResourceTag/karpenter.sh/nodepool: '*'
  - actions:
    - ec2:DeleteLaunchTemplate
    - ec2:TerminateInstances
    conditions:
    - aws:ResourceTag/karpenter.sh/nodepool StringLike *
    - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
    effect: Allow
    resources:
    - arn:aws:ec2:us-west-2:*:instance/*
    - arn:aws:ec2:us-west-2:*:launch-template/*
    tests:
      StringEquals:
        aws:ResourceTag/kubernetes.io/cluster/orders: owned
      StringLike:
        aws:ResourceTag/karpenter.sh/nodepool: '*'
  - actions:
    - ec2:DescribeCapacityReservations
    - ec2:DescribeImages
    - ec2:DescribeInstanceStatus
    - ec2:DescribeInstanceTypeOfferings
    - ec2:DescribeInstanceTypes
    - ec2:DescribeInstances
    - ec2:DescribeLaunchTemplates
    - ec2:DescribePlacementGroups
    - ec2:DescribeSecurityGroups
    - ec2:DescribeSpotPriceHistory
    - ec2:DescribeSubnets
    conditions:
    - aws:RequestedRegion StringEquals us-west-2
    effect: Allow
    resources:
    - '*'
    tests:
      StringEquals:
        aws:RequestedRegion: us-west-2
  - actions:
    - eks:DescribeCluster
    conditions: []
    effect: Allow
    resources:
    - arn:aws:eks:us-west-2:ACCOUNT:cluster/orders
  - actions:
    - iam:AddRoleToInstanceProfile
    - iam:DeleteInstanceProfile
    - iam:RemoveRoleFromInstanceProfile
    conditions:
    - aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass StringLike *
    - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
    - aws:ResourceTag/topology.kubernetes.io/region StringEquals us-west-2
    effect: Allow
    resources:
    - arn:aws:iam::ACCOUNT:instance-profile/*
    tests:
      StringEquals:
        aws:ResourceTag/kubernetes.io/cluster/orders: owned
        aws:ResourceTag/topology.kubernetes.io/region: us-west-2
      StringLike:
        aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass: '*'
  - actions:
    - iam:CreateInstanceProfile
    conditions:
    - aws:RequestTag/eks:eks-cluster-name StringEquals orders
    - aws:RequestTag/karpenter.k8s.aws/ec2nodeclass StringLike *
    - aws:RequestTag/kubernetes.io/cluster/orders StringEquals owned
    - aws:RequestTag/topology.kubernetes.io/region StringEquals us-west-2
    effect: Allow
    resources:
    - arn:aws:iam::ACCOUNT:instance-profile/*
    tests:
      StringEquals:
        aws:RequestTag/eks:eks-cluster-name: orders
        aws:RequestTag/kubernetes.io/cluster/orders: owned
        aws:RequestTag/topology.kubernetes.io/region: us-west-2
      StringLike:
        aws:RequestTag/karpenter.k8s.aws/ec2nodeclass: '*'
  - actions:
    - iam:GetInstanceProfile
    conditions: []
    effect: Allow
    resources:
    - arn:aws:iam::ACCOUNT:instance-profile/*
  - actions:
    - iam:ListInstanceProfiles
    - pricing:GetProducts
    conditions: []
    effect: Allow
    resources:
    - '*'
  - actions:
    - iam:PassRole
    conditions:
    - iam:PassedToService StringEquals ec2.amazonaws.com
    effect: Allow
    resources:
    - arn:aws:iam::ACCOUNT:role/Karpenter-orders-HASH
    tests:
      StringEquals:
        iam:PassedToService: ec2.amazonaws.com
  - actions:
    - iam:TagInstanceProfile
    conditions:
    - aws:RequestTag/eks:eks-cluster-name StringEquals orders
    - aws:RequestTag/karpenter.k8s.aws/ec2nodeclass StringLike *
    - aws:RequestTag/kubernetes.io/cluster/orders StringEquals owned
    - aws:RequestTag/topology.kubernetes.io/region StringEquals us-west-2
    - aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass StringLike *
    - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
    - aws:ResourceTag/topology.kubernetes.io/region StringEquals us-west-2
    effect: Allow
    resources:
    - arn:aws:iam::ACCOUNT:instance-profile/*
    tests:
      StringEquals:
        aws:RequestTag/eks:eks-cluster-name: orders
        aws:RequestTag/kubernetes.io/cluster/orders: owned
        aws:RequestTag/topology.kubernetes.io/region: us-west-2
        aws:ResourceTag/kubernetes.io/cluster/orders: owned
        aws:ResourceTag/topology.kubernetes.io/region: us-west-2
      StringLike:
        aws:RequestTag/karpenter.k8s.aws/ec2nodeclass: '*'
        aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass: '*'
  - actions:
    - sqs:DeleteMessage
    - sqs:GetQueueUrl
    - sqs:ReceiveMessage
    conditions: []
    effect: Allow
    resources:
    - arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH
  - actions:
    - ssm:GetParameter
    conditions: []
    effect: Allow
    resources:
    - arn:aws:ssm:us-west-2::parameter/aws/service/*
  role: arn:aws:iam::ACCOUNT:role/KarpenterController-orders-HASH
  trust_gained:
  - pods.eks.amazonaws.com by sts:AssumeRole, sts:TagSession
  - pods of the service account kube-system/karpenter on orders, by Pod Identity
digest: ""
findings:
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
  karpenter: "1.16"
  security groups: 'nodes: sg(eks-cluster-sg-orders)'
  subnets: 'nodes: subnet(172.31.0.0/20) subnet(172.31.16.0/20)'
steps:
- action: create
  changes:
  - after: orders
    field: value
  effects:
  - adds
  id: ec2.tag/sg(eks-cluster-sg-orders)/karpenter.sh/discovery
  ownership: created
  purpose: discovery tag
- action: create
  changes:
  - after: orders
    field: value
  effects:
  - adds
  id: ec2.tag/subnet(172.31.0.0/20)/karpenter.sh/discovery
  ownership: created
  purpose: discovery tag
- action: create
  changes:
  - after: orders
    field: value
  effects:
  - adds
  id: ec2.tag/subnet(172.31.16.0/20)/karpenter.sh/discovery
  ownership: created
  purpose: discovery tag
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/Karpenter-orders-HASH
    field: role
  - after: EC2_LINUX
    field: type
  depends_on:
  - iam.role/Karpenter-orders-HASH
  effects:
  - widens_access
  - adds
  id: eks.access-entry/Karpenter-orders-HASH
  ownership: created
  purpose: node access entry
- action: create
  changes:
  - after: v1.3.9-eksbuild.3
    field: version
  effects:
  - reconfigures_controller
  id: eks.addon/eks-pod-identity-agent
  ownership: created
  purpose: Pod Identity agent
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/KarpenterController-orders-HASH
    field: role
  depends_on:
  - iam.role/KarpenterController-orders-HASH
  effects:
  - widens_access
  - adds
  id: eks.pod-identity-association/kube-system/karpenter
  ownership: created
  purpose: Pod Identity association
- action: create
  changes:
  - after: 'Tells Karpenter of: EC2 Capacity Reservation Instance Interruption Warning'
    field: description
  - after: '{"detail-type":["EC2 Capacity Reservation Instance Interruption Warning"],"source":["aws.ec2"]}'
    field: event_pattern
  - after: ENABLED
    field: state
  - after: orders
    field: tags.ClusterName
  - after: arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH
    field: targets.KarpenterInterruptionQueueTarget
  depends_on:
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - adds
  id: events.rule/KarpenterCapacityReservation-orders-HASH
  ownership: created
  purpose: interruption rule
- action: create
  changes:
  - after: 'Tells Karpenter of: AWS Health Event'
    field: description
  - after: '{"detail-type":["AWS Health Event"],"source":["aws.health"]}'
    field: event_pattern
  - after: ENABLED
    field: state
  - after: orders
    field: tags.ClusterName
  - after: arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH
    field: targets.KarpenterInterruptionQueueTarget
  depends_on:
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - adds
  id: events.rule/KarpenterHealthEvent-orders-HASH
  ownership: created
  purpose: interruption rule
- action: create
  changes:
  - after: 'Tells Karpenter of: EC2 Instance Rebalance Recommendation'
    field: description
  - after: '{"detail-type":["EC2 Instance Rebalance Recommendation"],"source":["aws.ec2"]}'
    field: event_pattern
  - after: ENABLED
    field: state
  - after: orders
    field: tags.ClusterName
  - after: arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH
    field: targets.KarpenterInterruptionQueueTarget
  depends_on:
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - adds
  id: events.rule/KarpenterInstanceRebalance-orders-HASH
  ownership: created
  purpose: interruption rule
- action: create
  changes:
  - after: 'Tells Karpenter of: EC2 Instance State-change Notification'
    field: description
  - after: '{"detail-type":["EC2 Instance State-change Notification"],"source":["aws.ec2"]}'
    field: event_pattern
  - after: ENABLED
    field: state
  - after: orders
    field: tags.ClusterName
  - after: arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH
    field: targets.KarpenterInterruptionQueueTarget
  depends_on:
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - adds
  id: events.rule/KarpenterInstanceStateChange-orders-HASH
  ownership: created
  purpose: interruption rule
- action: create
  changes:
  - after: 'Tells Karpenter of: EC2 Spot Instance Interruption Warning'
    field: description
  - after: '{"detail-type":["EC2 Spot Instance Interruption Warning"],"source":["aws.ec2"]}'
    field: event_pattern
  - after: ENABLED
    field: state
  - after: orders
    field: tags.ClusterName
  - after: arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH
    field: targets.KarpenterInterruptionQueueTarget
  depends_on:
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - adds
  id: events.rule/KarpenterSpotInterrupt-orders-HASH
  ownership: created
  purpose: interruption rule
- action: create
  changes:
  - after: Karpenter controller IAM policy
    field: description
  - after: '{"Version":"2012-10-17","Statement":[{"Sid":"CreateProfiles","Effect":"Allow","Action":"iam:CreateInstanceProfile","Resource":"arn:aws:iam::ACCOUNT:instance-profile/*","Condition":{"StringEquals":{"aws:RequestTag/eks:eks-cluster-name":"orders","aws:RequestTag/kubernetes.io/cluster/orders":"owned","aws:RequestTag/topology.kubernetes.io/region":"us-west-2"},"StringLike":{"aws:RequestTag/karpenter.k8s.aws/ec2nodeclass":"*"}}},{"Sid":"CreateTagged","Effect":"Allow","Action":["ec2:CreateFleet","ec2:CreateLaunchTemplate","ec2:RunInstances"],"Resource":["arn:aws:ec2:us-west-2:*:fleet/*","arn:aws:ec2:us-west-2:*:instance/*","arn:aws:ec2:us-west-2:*:launch-template/*","arn:aws:ec2:us-west-2:*:network-interface/*","arn:aws:ec2:us-west-2:*:spot-instances-request/*","arn:aws:ec2:us-west-2:*:volume/*"],"Condition":{"StringEquals":{"aws:RequestTag/eks:eks-cluster-name":"orders","aws:RequestTag/kubernetes.io/cluster/orders":"owned"},"StringLike":{"aws:RequestTag/karpenter.sh/nodepool":"*"}}},{"Sid":"DeleteOwn","Effect":"Allow","Action":["ec2:DeleteLaunchTemplate","ec2:TerminateInstances"],"Resource":["arn:aws:ec2:us-west-2:*:instance/*","arn:aws:ec2:us-west-2:*:launch-template/*"],"Condition":{"StringEquals":{"aws:ResourceTag/kubernetes.io/cluster/orders":"owned"},"StringLike":{"aws:ResourceTag/karpenter.sh/nodepool":"*"}}},{"Sid":"FindEndpoint","Effect":"Allow","Action":"eks:DescribeCluster","Resource":"arn:aws:eks:us-west-2:ACCOUNT:cluster/orders"},{"Sid":"FindImages","Effect":"Allow","Action":"ssm:GetParameter","Resource":"arn:aws:ssm:us-west-2::parameter/aws/service/*"},{"Sid":"ListProfiles","Effect":"Allow","Action":"iam:ListInstanceProfiles","Resource":"*"},{"Sid":"ManageOwnProfiles","Effect":"Allow","Action":["iam:AddRoleToInstanceProfile","iam:DeleteInstanceProfile","iam:RemoveRoleFromInstanceProfile"],"Resource":"arn:aws:iam::ACCOUNT:instance-profile/*","Condition":{"StringEquals":{"aws:ResourceTag/kubernetes.io/cluster/orders":"owned","aws:ResourceTag/topology.kubernetes.io/region":"us-west-2"},"StringLike":{"aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass":"*"}}},{"Sid":"PassNodeRole","Effect":"Allow","Action":"iam:PassRole","Resource":"arn:aws:iam::ACCOUNT:role/Karpenter-orders-HASH","Condition":{"StringEquals":{"iam:PassedToService":"ec2.amazonaws.com"}}},{"Sid":"ReadEC2","Effect":"Allow","Action":["ec2:DescribeCapacityReservations","ec2:DescribeImages","ec2:DescribeInstanceStatus","ec2:DescribeInstanceTypeOfferings","ec2:DescribeInstanceTypes","ec2:DescribeInstances","ec2:DescribeLaunchTemplates","ec2:DescribePlacementGroups","ec2:DescribeSecurityGroups","ec2:DescribeSpotPriceHistory","ec2:DescribeSubnets"],"Resource":"*","Condition":{"StringEquals":{"aws:RequestedRegion":"us-west-2"}}},{"Sid":"ReadPrices","Effect":"Allow","Action":"pricing:GetProducts","Resource":"*"},{"Sid":"ReadProfiles","Effect":"Allow","Action":"iam:GetInstanceProfile","Resource":"arn:aws:iam::ACCOUNT:instance-profile/*"},{"Sid":"ReadQueue","Effect":"Allow","Action":["sqs:DeleteMessage","sqs:GetQueueUrl","sqs:ReceiveMessage"],"Resource":"arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH"},{"Sid":"ReadZonalShift","Effect":"Allow","Action":"arc-zonal-shift:GetManagedResource","Resource":"*","Condition":{"StringEquals":{"arc-zonal-shift:ResourceIdentifier":"arn:aws:eks:us-west-2:ACCOUNT:cluster/orders"}}},{"Sid":"TagOnCreate","Effect":"Allow","Action":"ec2:CreateTags","Resource":["arn:aws:ec2:us-west-2:*:fleet/*","arn:aws:ec2:us-west-2:*:instance/*","arn:aws:ec2:us-west-2:*:launch-template/*","arn:aws:ec2:us-west-2:*:network-interface/*","arn:aws:ec2:us-west-2:*:spot-instances-request/*","arn:aws:ec2:us-west-2:*:volume/*"],"Condition":{"StringEquals":{"aws:RequestTag/eks:eks-cluster-name":"orders","aws:RequestTag/kubernetes.io/cluster/orders":"owned","ec2:CreateAction":["CreateFleet","CreateLaunchTemplate","RunInstances"]},"StringLike":{"aws:RequestTag/karpenter.sh/nodepool":"*"}}},{"Sid":"TagOwnInstances","Effect":"Allow","Action":"ec2:CreateTags","Resource":"arn:aws:ec2:us-west-2:*:instance/*","Condition":{"ForAllValues:StringEquals":{"aws:TagKeys":["Name","eks:eks-cluster-name","karpenter.sh/nodeclaim"]},"StringEquals":{"aws:ResourceTag/kubernetes.io/cluster/orders":"owned"},"StringEqualsIfExists":{"aws:RequestTag/eks:eks-cluster-name":"orders"},"StringLike":{"aws:ResourceTag/karpenter.sh/nodepool":"*"}}},{"Sid":"TagProfiles","Effect":"Allow","Action":"iam:TagInstanceProfile","Resource":"arn:aws:iam::ACCOUNT:instance-profile/*","Condition":{"StringEquals":{"aws:RequestTag/eks:eks-cluster-name":"orders","aws:RequestTag/kubernetes.io/cluster/orders":"owned","aws:RequestTag/topology.kubernetes.io/region":"us-west-2","aws:ResourceTag/kubernetes.io/cluster/orders":"owned","aws:ResourceTag/topology.kubernetes.io/region":"us-west-2"},"StringLike":{"aws:RequestTag/karpenter.k8s.aws/ec2nodeclass":"*","aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass":"*"}}},{"Sid":"UseLaunchInputs","Effect":"Allow","Action":["ec2:CreateFleet","ec2:RunInstances"],"Resource":["arn:aws:ec2:us-west-2:*:capacity-reservation/*","arn:aws:ec2:us-west-2:*:placement-group/*","arn:aws:ec2:us-west-2:*:security-group/*","arn:aws:ec2:us-west-2:*:subnet/*","arn:aws:ec2:us-west-2::image/*","arn:aws:ec2:us-west-2::snapshot/*"]},{"Sid":"UseOwnTemplates","Effect":"Allow","Action":["ec2:CreateFleet","ec2:RunInstances"],"Resource":"arn:aws:ec2:us-west-2:*:launch-template/*","Condition":{"StringEquals":{"aws:ResourceTag/kubernetes.io/cluster/orders":"owned"},"StringLike":{"aws:ResourceTag/karpenter.sh/nodepool":"*"}}}]}'
    field: document
  effects:
  - adds
  id: iam.policy/KarpenterController-orders-HASH
  ownership: created
  purpose: controller policy
- action: create
  changes:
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
  id: iam.role/Karpenter-orders-HASH
  ownership: created
  purpose: node role
- action: create
  changes:
  - after: Karpenter controller IAM role
    field: description
  - after: "3600"
    field: max_session_duration
  - after: /
    field: path
  - after: attached
    field: policies.arn:aws:iam::ACCOUNT:policy/KarpenterController-orders-HASH
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"pods.eks.amazonaws.com"},"Action":["sts:AssumeRole","sts:TagSession"]}]}'
    field: trust_policy
  depends_on:
  - iam.policy/KarpenterController-orders-HASH
  effects:
  - widens_access
  - adds
  id: iam.role/KarpenterController-orders-HASH
  ownership: created
  purpose: controller role
- action: create
  changes:
  - after: spot.amazonaws.com
    field: service
  effects:
  - adds
  id: iam.service-linked-role/AWSServiceRoleForEC2Spot
  ownership: created
  purpose: spot service-linked role
- action: create
  changes:
  - after: "0"
    field: delay_seconds
  - after: SQS's own key
    field: encryption
  - after: '{"Version":"2012-10-17","Statement":[{"Sid":"AcceptEvents","Effect":"Allow","Principal":{"Service":["events.amazonaws.com","sqs.amazonaws.com"]},"Action":"sqs:SendMessage","Resource":"arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH"},{"Sid":"RequireTLS","Effect":"Deny","Principal":{"AWS":"*"},"Action":"sqs:*","Resource":"arn:aws:sqs:us-west-2:ACCOUNT:Karpenter-orders-HASH","Condition":{"Bool":{"aws:SecureTransport":"false"}}}]}'
    field: policy
  - after: "300"
    field: retention_seconds
  effects:
  - adds
  id: sqs.queue/Karpenter-orders-HASH
  ownership: created
  purpose: interruption queue
