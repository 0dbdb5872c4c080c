access:
- gained:
  - actions:
    - autoscaling:DescribeAutoScalingGroups
    - autoscaling:DescribeAutoScalingInstances
    - autoscaling:DescribeLaunchConfigurations
    - autoscaling:DescribeScalingActivities
    - autoscaling:DescribeTags
    - ec2:DescribeImages
    - ec2:DescribeInstanceTypes
    - ec2:DescribeLaunchTemplateVersions
    - ec2:GetInstanceTypesFromInstanceRequirements
    conditions: []
    effect: Allow
    resources:
    - '*'
  - actions:
    - autoscaling:SetDesiredCapacity
    - autoscaling:TerminateInstanceInAutoScalingGroup
    conditions:
    - aws:ResourceTag/k8s.io/cluster-autoscaler/orders StringEquals owned
    effect: Allow
    resources:
    - arn:aws:autoscaling:us-west-2:ACCOUNT:autoScalingGroup:*:autoScalingGroupName/*
    tests:
      StringEquals:
        aws:ResourceTag/k8s.io/cluster-autoscaler/orders: owned
  - actions:
    - autoscaling:SetDesiredCapacity
    - autoscaling:TerminateInstanceInAutoScalingGroup
    conditions:
    - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
    effect: Allow
    resources:
    - arn:aws:autoscaling:us-west-2:ACCOUNT:autoScalingGroup:*:autoScalingGroupName/*
    tests:
      StringEquals:
        aws:ResourceTag/kubernetes.io/cluster/orders: owned
  - actions:
    - eks:DescribeNodegroup
    conditions: []
    effect: Allow
    resources:
    - arn:aws:eks:us-west-2:ACCOUNT:nodegroup/orders/*
  requested:
  - gained:
    - actions:
      - autoscaling:DescribeAutoScalingGroups
      - autoscaling:DescribeAutoScalingInstances
      - autoscaling:DescribeLaunchConfigurations
      - autoscaling:DescribeScalingActivities
      - autoscaling:DescribeTags
      - ec2:DescribeImages
      - ec2:DescribeInstanceTypes
      - ec2:DescribeLaunchTemplateVersions
      - ec2:GetInstanceTypesFromInstanceRequirements
      conditions: []
      effect: Allow
      resources:
      - '*'
    - actions:
      - autoscaling:SetDesiredCapacity
      - autoscaling:TerminateInstanceInAutoScalingGroup
      conditions:
      - aws:ResourceTag/k8s.io/cluster-autoscaler/orders StringEquals owned
      effect: Allow
      resources:
      - arn:aws:autoscaling:us-west-2:ACCOUNT:autoScalingGroup:*:autoScalingGroupName/*
      tests:
        StringEquals:
          aws:ResourceTag/k8s.io/cluster-autoscaler/orders: owned
    - actions:
      - autoscaling:SetDesiredCapacity
      - autoscaling:TerminateInstanceInAutoScalingGroup
      conditions:
      - aws:ResourceTag/kubernetes.io/cluster/orders StringEquals owned
      effect: Allow
      resources:
      - arn:aws:autoscaling:us-west-2:ACCOUNT:autoScalingGroup:*:autoScalingGroupName/*
      tests:
        StringEquals:
          aws:ResourceTag/kubernetes.io/cluster/orders: owned
    - actions:
      - eks:DescribeNodegroup
      conditions: []
      effect: Allow
      resources:
      - arn:aws:eks:us-west-2:ACCOUNT:nodegroup/orders/*
    name: preset cluster-autoscaler
  role: arn:aws:iam::ACCOUNT:role/scaler-default-orders-HASH
  trust_gained:
  - arn:aws:iam::ACCOUNT:oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/ISSUER
    by sts:AssumeRoleWithWebIdentity when oidc.eks.us-west-2.amazonaws.com/id/ISSUER:aud
    StringEquals sts.amazonaws.com and oidc.eks.us-west-2.amazonaws.com/id/ISSUER:sub
    StringEquals system:serviceaccount:default:scaler
digest: ""
findings:
- code: service_account_missing
  message: The service account default/scaler does not exist, so Fitout makes it.
    It outlives a removal.
  object: default/scaler
  remedy: Tell the application's chart to use it and not to create one, usually with
    serviceAccount.create=false.
  severity: info
pins:
  mode: irsa
steps:
- action: create
  changes:
  - after: sts.amazonaws.com
    field: audience
  effects:
  - adds
  id: iam.oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/ISSUER
  ownership: created
  purpose: OIDC provider
- action: create
  changes:
  - after: For the pods of default/scaler on orders
    field: description
  - after: '{"Version":"2012-10-17","Statement":[{"Sid":"Read","Effect":"Allow","Action":["autoscaling:DescribeAutoScalingGroups","autoscaling:DescribeAutoScalingInstances","autoscaling:DescribeLaunchConfigurations","autoscaling:DescribeScalingActivities","autoscaling:DescribeTags","ec2:DescribeImages","ec2:DescribeInstanceTypes","ec2:DescribeLaunchTemplateVersions","ec2:GetInstanceTypesFromInstanceRequirements"],"Resource":"*"},{"Sid":"ScaleDiscoveredGroups","Effect":"Allow","Action":["autoscaling:SetDesiredCapacity","autoscaling:TerminateInstanceInAutoScalingGroup"],"Resource":"arn:aws:autoscaling:us-west-2:ACCOUNT:autoScalingGroup:*:autoScalingGroupName/*","Condition":{"StringEquals":{"aws:ResourceTag/k8s.io/cluster-autoscaler/orders":"owned"}}},{"Sid":"ScaleFromZero","Effect":"Allow","Action":"eks:DescribeNodegroup","Resource":"arn:aws:eks:us-west-2:ACCOUNT:nodegroup/orders/*"},{"Sid":"ScaleOwnedGroups","Effect":"Allow","Action":["autoscaling:SetDesiredCapacity","autoscaling:TerminateInstanceInAutoScalingGroup"],"Resource":"arn:aws:autoscaling:us-west-2:ACCOUNT:autoScalingGroup:*:autoScalingGroupName/*","Condition":{"StringEquals":{"aws:ResourceTag/kubernetes.io/cluster/orders":"owned"}}}]}'
    field: document
  effects:
  - adds
  id: iam.policy/scaler-default-orders-HASH-cluster-autoscaler
  ownership: created
  purpose: policy
- action: create
  changes:
  - after: For the pods of default/scaler on orders
    field: description
  - after: "3600"
    field: max_session_duration
  - after: /
    field: path
  - after: attached
    field: policies.arn:aws:iam::ACCOUNT:policy/scaler-default-orders-HASH-cluster-autoscaler
  - after: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Federated":"arn:aws:iam::ACCOUNT:oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/ISSUER"},"Action":"sts:AssumeRoleWithWebIdentity","Condition":{"StringEquals":{"oidc.eks.us-west-2.amazonaws.com/id/ISSUER:aud":"sts.amazonaws.com","oidc.eks.us-west-2.amazonaws.com/id/ISSUER:sub":"system:serviceaccount:default:scaler"}}}]}'
    field: trust_policy
  depends_on:
  - iam.oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/ISSUER
  - iam.policy/scaler-default-orders-HASH-cluster-autoscaler
  effects:
  - widens_access
  - adds
  id: iam.role/scaler-default-orders-HASH
  ownership: created
  purpose: role of default/scaler
- action: await
  depends_on:
  - iam.oidc-provider/oidc.eks.us-west-2.amazonaws.com/id/ISSUER
  - iam.policy/scaler-default-orders-HASH-cluster-autoscaler
  - iam.role/scaler-default-orders-HASH
  - kube.role-annotation/default/scaler
  id: kube.credentials-trial/default/scaler
  note: a new pod would not yet get arn:aws:iam::ACCOUNT:role/scaler-default-orders-HASH
    by IRSA
  ownership: created
  purpose: trial of a new pod
- action: create
  changes:
  - after: arn:aws:iam::ACCOUNT:role/scaler-default-orders-HASH
    field: eks.amazonaws.com/role-arn
  - after: scaler
    field: service_account
  depends_on:
  - iam.role/scaler-default-orders-HASH
  effects:
  - widens_access
  id: kube.role-annotation/default/scaler
  ownership: created
  purpose: IRSA annotation
