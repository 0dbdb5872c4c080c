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
- code: dry_run_skipped
  message: The cluster cannot try this out yet (the cluster does not serve the kind
    EC2NodeClass.karpenter.k8s.aws), so it is tried just before it is written.
  object: kube.object/EC2NodeClass.karpenter.k8s.aws/default
  severity: info
- code: dry_run_skipped
  message: The cluster cannot try this out yet (the cluster does not serve the kind
    NodePool.karpenter.sh), so it is tried just before it is written.
  object: kube.object/NodePool.karpenter.sh/default
  severity: info
- code: image_not_pinned
  message: Karpenter will replace every node of the pool whenever AWS releases a new
    image.
  object: ami_alias
  remedy: In production, set install.ami_alias to an AMI release that you have tested.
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
  karpenter: "1.14"
  karpenter chart: 1.14.1
  probe: due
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
  - after: karpenter
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: karpenter
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/name"]'
  - after: 1.14.1
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/version"]'
  - after: karpenter-1.14.1
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: metadata.labels["helm.sh/chart"]'
  - after: karpenter-core
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: metadata.name'
  - after: '["karpenter.sh"]'
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: rules[0].apiGroups'
  - after: '["nodepools","nodeclaims"]'
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: rules[0].resources'
  - after: '["get","list","watch"]'
    field: 'ClusterRole.rbac.authorization.k8s.io/karpenter-core: rules[0].verbs'
  - after: karpenter
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: karpenter
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/name"]'
  - after: 1.14.1
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: metadata.labels["app.kubernetes.io/version"]'
  - after: karpenter-1.14.1
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: metadata.labels["helm.sh/chart"]'
  - after: karpenter-core
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: metadata.name'
  - after: rbac.authorization.k8s.io
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: roleRef.apiGroup'
  - after: ClusterRole
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: roleRef.kind'
  - after: karpenter-core
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: roleRef.name'
  - after: ServiceAccount
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: subjects[karpenter].kind'
  - after: karpenter
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: subjects[karpenter].name'
  - after: kube-system
    field: 'ClusterRoleBinding.rbac.authorization.k8s.io/karpenter-core: subjects[karpenter].namespace'
  - after: karpenter
    field: 'Deployment.apps/karpenter: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Deployment.apps/karpenter: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: karpenter
    field: 'Deployment.apps/karpenter: metadata.labels["app.kubernetes.io/name"]'
  - after: 1.14.1
    field: 'Deployment.apps/karpenter: metadata.labels["app.kubernetes.io/version"]'
  - after: karpenter-1.14.1
    field: 'Deployment.apps/karpenter: metadata.labels["helm.sh/chart"]'
  - after: karpenter
    field: 'Deployment.apps/karpenter: metadata.name'
  - after: "2"
    field: 'Deployment.apps/karpenter: spec.replicas'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.selector.matchLabels["app.kubernetes.io/instance"]'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.selector.matchLabels["app.kubernetes.io/name"]'
  - after: "1"
    field: 'Deployment.apps/karpenter: spec.strategy.rollingUpdate.maxUnavailable'
  - after: arn:aws:iam::ACCOUNT:role/KarpenterController-orders-HASH by Pod Identity
    field: 'Deployment.apps/karpenter: spec.template.metadata.annotations["fitout/credentials"]'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.template.metadata.labels["app.kubernetes.io/instance"]'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.template.metadata.labels["app.kubernetes.io/name"]'
  - after: karpenter.sh/nodepool
    field: 'Deployment.apps/karpenter: spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].key'
  - after: DoesNotExist
    field: 'Deployment.apps/karpenter: spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].operator'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchLabels["app.kubernetes.io/instance"]'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelSelector.matchLabels["app.kubernetes.io/name"]'
  - after: kubernetes.io/hostname
    field: 'Deployment.apps/karpenter: spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey'
  - after: '["CLUSTER_NAME","INTERRUPTION_QUEUE","LOG_LEVEL","AWS_REGION"]'
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[*]'
  - after: AWS_REGION
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[AWS_REGION].name'
  - after: us-west-2
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[AWS_REGION].value'
  - after: CLUSTER_NAME
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[CLUSTER_NAME].name'
  - after: orders
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[CLUSTER_NAME].value'
  - after: INTERRUPTION_QUEUE
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[INTERRUPTION_QUEUE].name'
  - after: Karpenter-orders-HASH
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[INTERRUPTION_QUEUE].value'
  - after: LOG_LEVEL
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[LOG_LEVEL].name'
  - after: info
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].env[LOG_LEVEL].value'
  - after: public.ecr.aws/karpenter/controller:1.14.1
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].image'
  - after: controller
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].name'
  - after: 1Gi
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].resources.limits.memory'
  - after: 500m
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].resources.requests.cpu'
  - after: 1Gi
    field: 'Deployment.apps/karpenter: spec.template.spec.containers[controller].resources.requests.memory'
  - after: ClusterFirst
    field: 'Deployment.apps/karpenter: spec.template.spec.dnsPolicy'
  - after: linux
    field: 'Deployment.apps/karpenter: spec.template.spec.nodeSelector["kubernetes.io/os"]'
  - after: system-cluster-critical
    field: 'Deployment.apps/karpenter: spec.template.spec.priorityClassName'
  - after: karpenter
    field: 'Deployment.apps/karpenter: spec.template.spec.serviceAccountName'
  - after: CriticalAddonsOnly
    field: 'Deployment.apps/karpenter: spec.template.spec.tolerations[0].key'
  - after: Exists
    field: 'Deployment.apps/karpenter: spec.template.spec.tolerations[0].operator'
  - after: karpenter
    field: 'PodDisruptionBudget.policy/karpenter: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'PodDisruptionBudget.policy/karpenter: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: karpenter
    field: 'PodDisruptionBudget.policy/karpenter: metadata.labels["app.kubernetes.io/name"]'
  - after: 1.14.1
    field: 'PodDisruptionBudget.policy/karpenter: metadata.labels["app.kubernetes.io/version"]'
  - after: karpenter-1.14.1
    field: 'PodDisruptionBudget.policy/karpenter: metadata.labels["helm.sh/chart"]'
  - after: karpenter
    field: 'PodDisruptionBudget.policy/karpenter: metadata.name'
  - after: "1"
    field: 'PodDisruptionBudget.policy/karpenter: spec.maxUnavailable'
  - after: karpenter
    field: 'PodDisruptionBudget.policy/karpenter: spec.selector.matchLabels["app.kubernetes.io/instance"]'
  - after: karpenter
    field: 'PodDisruptionBudget.policy/karpenter: spec.selector.matchLabels["app.kubernetes.io/name"]'
  - after: karpenter
    field: 'Service/karpenter: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'Service/karpenter: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: karpenter
    field: 'Service/karpenter: metadata.labels["app.kubernetes.io/name"]'
  - after: 1.14.1
    field: 'Service/karpenter: metadata.labels["app.kubernetes.io/version"]'
  - after: karpenter-1.14.1
    field: 'Service/karpenter: metadata.labels["helm.sh/chart"]'
  - after: karpenter
    field: 'Service/karpenter: metadata.name'
  - after: http-metrics
    field: 'Service/karpenter: spec.ports[http-metrics].name'
  - after: "8080"
    field: 'Service/karpenter: spec.ports[http-metrics].port'
  - after: TCP
    field: 'Service/karpenter: spec.ports[http-metrics].protocol'
  - after: karpenter
    field: 'Service/karpenter: spec.selector["app.kubernetes.io/instance"]'
  - after: karpenter
    field: 'Service/karpenter: spec.selector["app.kubernetes.io/name"]'
  - after: karpenter
    field: 'ServiceAccount/karpenter: metadata.labels["app.kubernetes.io/instance"]'
  - after: Helm
    field: 'ServiceAccount/karpenter: metadata.labels["app.kubernetes.io/managed-by"]'
  - after: karpenter
    field: 'ServiceAccount/karpenter: metadata.labels["app.kubernetes.io/name"]'
  - after: 1.14.1
    field: 'ServiceAccount/karpenter: metadata.labels["app.kubernetes.io/version"]'
  - after: karpenter-1.14.1
    field: 'ServiceAccount/karpenter: metadata.labels["helm.sh/chart"]'
  - after: karpenter
    field: 'ServiceAccount/karpenter: metadata.name'
  - after: karpenter 1.14.1
    field: chart
  - after: sha256:DIGEST
    field: digest
  - after: "1"
    field: revision
  - after: (masked DIGEST)
    field: values
  depends_on:
  - helm.release/kube-system/karpenter-crd
  effects:
  - reconfigures_controller
  id: helm.release/kube-system/karpenter
  ownership: created
  purpose: controller
- action: create
  changes:
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: ec2nodeclasses.karpenter.k8s.aws
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      metadata.name'
  - after: karpenter.k8s.aws
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.group'
  - after: EC2NodeClass
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.names.kind'
  - after: ec2nodeclasses
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.names.plural'
  - after: '["ec2nc","ec2ncs"]'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.names.shortNames'
  - after: Cluster
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/ec2nodeclasses.karpenter.k8s.aws:
      spec.versions[v1].subresources.status'
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: nodeclaims.karpenter.sh
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      metadata.name'
  - after: karpenter.sh
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.group'
  - after: NodeClaim
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.names.kind'
  - after: nodeclaims
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.names.plural'
  - after: Cluster
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodeclaims.karpenter.sh:
      spec.versions[v1].subresources.status'
  - after: Helm
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      metadata.labels["app.kubernetes.io/managed-by"]'
  - after: nodepools.karpenter.sh
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      metadata.name'
  - after: karpenter.sh
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.group'
  - after: NodePool
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.names.kind'
  - after: nodepools
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.names.plural'
  - after: Cluster
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.scope'
  - after: v1
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.versions[v1].name'
  - after: sha256:DIGEST
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.versions[v1].schema'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.versions[v1].served'
  - after: "true"
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.versions[v1].storage'
  - after: '{}'
    field: 'CustomResourceDefinition.apiextensions.k8s.io/nodepools.karpenter.sh:
      spec.versions[v1].subresources.status'
  - after: karpenter-crd 1.14.1
    field: chart
  - after: sha256:DIGEST
    field: digest
  - after: "1"
    field: revision
  depends_on:
  - ec2.tag/sg(eks-cluster-sg-orders)/karpenter.sh/discovery
  - ec2.tag/subnet(172.31.0.0/20)/karpenter.sh/discovery
  - ec2.tag/subnet(172.31.16.0/20)/karpenter.sh/discovery
  - eks.access-entry/Karpenter-orders-HASH
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/kube-system/karpenter
  - events.rule/KarpenterCapacityReservation-orders-HASH
  - events.rule/KarpenterHealthEvent-orders-HASH
  - events.rule/KarpenterInstanceRebalance-orders-HASH
  - events.rule/KarpenterInstanceStateChange-orders-HASH
  - events.rule/KarpenterSpotInterrupt-orders-HASH
  - iam.policy/KarpenterController-orders-HASH
  - iam.role/Karpenter-orders-HASH
  - iam.role/KarpenterController-orders-HASH
  - iam.service-linked-role/AWSServiceRoleForEC2Spot
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - reconfigures_controller
  id: helm.release/kube-system/karpenter-crd
  ownership: created
  purpose: CRDs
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
  - after: is allowed the calls of a launch
    field: controller
  depends_on:
  - helm.release/kube-system/karpenter
  effects:
  - tests
  id: kube.class-validation/default
  note: while Karpenter is denied a call, an annotation on the class has it try again
  ownership: created
  purpose: validation of the node class
- action: create
  changes:
  - after: default
    field: metadata.name
  - after: al2023@latest
    field: spec.amiSelectorTerms[0].alias
  - after: Karpenter-orders-HASH
    field: spec.role
  - after: orders
    field: spec.securityGroupSelectorTerms[0].tags["karpenter.sh/discovery"]
  - after: orders
    field: spec.subnetSelectorTerms[0].tags["karpenter.sh/discovery"]
  depends_on:
  - helm.release/kube-system/karpenter
  effects:
  - reconfigures_controller
  id: kube.object/EC2NodeClass.karpenter.k8s.aws/default
  ownership: created
  purpose: node class
- action: create
  changes:
  - after: default
    field: metadata.name
  - after: 5m
    field: spec.disruption.consolidateAfter
  - after: WhenEmptyOrUnderutilized
    field: spec.disruption.consolidationPolicy
  - after: "100"
    field: spec.limits.cpu
  - after: 800Gi
    field: spec.limits.memory
  - after: karpenter.k8s.aws
    field: spec.template.spec.nodeClassRef.group
  - after: EC2NodeClass
    field: spec.template.spec.nodeClassRef.kind
  - after: default
    field: spec.template.spec.nodeClassRef.name
  - after: kubernetes.io/os
    field: spec.template.spec.requirements[0].key
  - after: In
    field: spec.template.spec.requirements[0].operator
  - after: '["linux"]'
    field: spec.template.spec.requirements[0].values
  - after: kubernetes.io/arch
    field: spec.template.spec.requirements[1].key
  - after: In
    field: spec.template.spec.requirements[1].operator
  - after: '["amd64"]'
    field: spec.template.spec.requirements[1].values
  - after: karpenter.sh/capacity-type
    field: spec.template.spec.requirements[2].key
  - after: In
    field: spec.template.spec.requirements[2].operator
  - after: '["on-demand"]'
    field: spec.template.spec.requirements[2].values
  - after: karpenter.k8s.aws/instance-category
    field: spec.template.spec.requirements[3].key
  - after: In
    field: spec.template.spec.requirements[3].operator
  - after: '["c","m","r"]'
    field: spec.template.spec.requirements[3].values
  - after: karpenter.k8s.aws/instance-generation
    field: spec.template.spec.requirements[4].key
  - after: Gt
    field: spec.template.spec.requirements[4].operator
  - after: '["2"]'
    field: spec.template.spec.requirements[4].values
  depends_on:
  - kube.object/EC2NodeClass.karpenter.k8s.aws/default
  effects:
  - reconfigures_controller
  id: kube.object/NodePool.karpenter.sh/default
  ownership: created
  purpose: node pool
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/KarpenterController-orders-HASH by Pod Identity
    field: credentials
  depends_on:
  - helm.release/kube-system/karpenter-crd
  effects:
  - tests
  id: kube.pod-credentials/kube-system/karpenter
  note: a pod that starts without them is restarted, up to 5 times
  ownership: created
  purpose: credentials of pods
- action: create
  changes:
  - after: reaches the API server, and resolves a name where the cluster has DNS
    field: checks
  - after: public.ecr.aws/docker/library/busybox:1.37.0
    field: image
  - after: a node that Karpenter launches for the pool default
    field: runs_on
  depends_on:
  - ec2.tag/sg(eks-cluster-sg-orders)/karpenter.sh/discovery
  - ec2.tag/subnet(172.31.0.0/20)/karpenter.sh/discovery
  - ec2.tag/subnet(172.31.16.0/20)/karpenter.sh/discovery
  - eks.access-entry/Karpenter-orders-HASH
  - eks.addon/eks-pod-identity-agent
  - eks.pod-identity-association/kube-system/karpenter
  - events.rule/KarpenterCapacityReservation-orders-HASH
  - events.rule/KarpenterHealthEvent-orders-HASH
  - events.rule/KarpenterInstanceRebalance-orders-HASH
  - events.rule/KarpenterInstanceStateChange-orders-HASH
  - events.rule/KarpenterSpotInterrupt-orders-HASH
  - helm.release/kube-system/karpenter
  - helm.release/kube-system/karpenter-crd
  - iam.policy/KarpenterController-orders-HASH
  - iam.role/Karpenter-orders-HASH
  - iam.role/KarpenterController-orders-HASH
  - iam.service-linked-role/AWSServiceRoleForEC2Spot
  - kube.class-validation/default
  - kube.object/EC2NodeClass.karpenter.k8s.aws/default
  - kube.object/NodePool.karpenter.sh/default
  - kube.pod-credentials/kube-system/karpenter
  - sqs.queue/Karpenter-orders-HASH
  effects:
  - tests
  id: kube.probe/fitout-probe-HASH
  note: its Job in kube-system is deleted afterwards
  ownership: created
  purpose: probe of a new node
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
