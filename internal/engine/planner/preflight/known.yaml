# What is known of each Kubernetes version. To add one, raise `newest`, and read Kubernetes' deprecation guide and changelog,
# and EKS's notes on the version. A test holds `apis` against the lifecycle markers of k8s.io/api.
newest: "1.37"

# Those that are no longer served. `applied` are the kinds that people keep in manifests, for the versions that a cluster can
# still move to. Their objects are listed, so deploy/rbac/read.yaml has them too.
apis:
  - {removed: "1.16", version: extensions/v1beta1, kinds: [DaemonSet, Deployment, ReplicaSet], use: apps/v1}
  - {removed: "1.16", version: extensions/v1beta1, kinds: [NetworkPolicy], use: networking.k8s.io/v1}
  - {removed: "1.16", version: extensions/v1beta1, kinds: [PodSecurityPolicy]}
  - {removed: "1.16", version: apps/v1beta1, kinds: [Deployment, StatefulSet], use: apps/v1}
  - {removed: "1.16", version: apps/v1beta2, kinds: [DaemonSet, Deployment, ReplicaSet, StatefulSet], use: apps/v1}
  - {removed: "1.22", version: admissionregistration.k8s.io/v1beta1, kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration], use: admissionregistration.k8s.io/v1}
  - {removed: "1.22", version: apiextensions.k8s.io/v1beta1, kinds: [CustomResourceDefinition], use: apiextensions.k8s.io/v1}
  - {removed: "1.22", version: apiregistration.k8s.io/v1beta1, kinds: [APIService], use: apiregistration.k8s.io/v1}
  - {removed: "1.22", version: certificates.k8s.io/v1beta1, kinds: [CertificateSigningRequest], use: certificates.k8s.io/v1}
  - {removed: "1.22", version: coordination.k8s.io/v1beta1, kinds: [Lease], use: coordination.k8s.io/v1}
  - {removed: "1.22", version: extensions/v1beta1, kinds: [Ingress], use: networking.k8s.io/v1}
  - {removed: "1.22", version: networking.k8s.io/v1beta1, kinds: [Ingress, IngressClass], use: networking.k8s.io/v1}
  - {removed: "1.22", version: rbac.authorization.k8s.io/v1beta1, kinds: [ClusterRole, ClusterRoleBinding, Role, RoleBinding], use: rbac.authorization.k8s.io/v1}
  - {removed: "1.22", version: scheduling.k8s.io/v1beta1, kinds: [PriorityClass], use: scheduling.k8s.io/v1}
  - {removed: "1.22", version: storage.k8s.io/v1beta1, kinds: [CSIDriver, CSINode, StorageClass, VolumeAttachment], use: storage.k8s.io/v1}
  - {removed: "1.25", version: autoscaling/v2beta1, kinds: [HorizontalPodAutoscaler], use: autoscaling/v2}
  - {removed: "1.25", version: batch/v1beta1, kinds: [CronJob], use: batch/v1}
  - {removed: "1.25", version: discovery.k8s.io/v1beta1, kinds: [EndpointSlice], use: discovery.k8s.io/v1}
  - {removed: "1.25", version: events.k8s.io/v1beta1, kinds: [Event], use: events.k8s.io/v1}
  - {removed: "1.25", version: node.k8s.io/v1beta1, kinds: [RuntimeClass], use: node.k8s.io/v1}
  - {removed: "1.25", version: policy/v1beta1, kinds: [PodDisruptionBudget], use: policy/v1}
  - {removed: "1.25", version: policy/v1beta1, kinds: [PodSecurityPolicy]}
  - {removed: "1.26", version: autoscaling/v2beta2, kinds: [HorizontalPodAutoscaler], use: autoscaling/v2}
  - {removed: "1.26", version: flowcontrol.apiserver.k8s.io/v1beta1, kinds: [FlowSchema, PriorityLevelConfiguration], use: flowcontrol.apiserver.k8s.io/v1}
  - {removed: "1.27", version: storage.k8s.io/v1beta1, kinds: [CSIStorageCapacity], use: storage.k8s.io/v1}
  - {removed: "1.29", version: flowcontrol.apiserver.k8s.io/v1beta2, kinds: [FlowSchema, PriorityLevelConfiguration], use: flowcontrol.apiserver.k8s.io/v1}
  - removed: "1.32"
    version: flowcontrol.apiserver.k8s.io/v1beta3
    kinds: &flowControl [FlowSchema, PriorityLevelConfiguration]
    applied: *flowControl
    use: flowcontrol.apiserver.k8s.io/v1
  - {removed: "1.33", version: authentication.k8s.io/v1beta1, kinds: [SelfSubjectReview], use: authentication.k8s.io/v1}
  - removed: "1.34"
    version: admissionregistration.k8s.io/v1beta1
    kinds: &policies [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding]
    applied: *policies
    use: admissionregistration.k8s.io/v1
  - {removed: "1.37", version: networking.k8s.io/v1beta1, kinds: [IPAddress, ServiceCIDR], applied: [ServiceCIDR], use: networking.k8s.io/v1}
  - {removed: "1.37", version: storage.k8s.io/v1beta1, kinds: [VolumeAttributesClass], applied: [VolumeAttributesClass], use: storage.k8s.io/v1}
  - removed: "1.38"
    version: resource.k8s.io/v1beta1
    kinds: [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice]
    applied: [DeviceClass, ResourceClaim, ResourceClaimTemplate]
    use: resource.k8s.io/v1

# The other changes that show in a cluster. `sign` names the function that looks for one, and is the finding's object.
# A change of the `kubelet` counts until every node has it. A `deprecation` counts for each later version too.
changes:
  - since: "1.32"
    sign: anonymous-access
    what: anonymous requests reach only /healthz, /livez and /readyz. These bindings grant them more
    remedy: Give those callers credentials, and delete the bindings.
  - since: "1.31"
    sign: kubelet-flags
    kubelet: true
    blocks: true
    flags: [keep-terminated-pod-volumes]
    what: &flagsWhat the kubelet does not start with a flag that it has lost. These have one in their user data
    remedy: &flagsRemedy Take the flag out of the user data. The version that the nodes have now runs without it.
  - {since: "1.35", sign: kubelet-flags, kubelet: true, blocks: true, flags: [pod-infra-container-image], what: *flagsWhat, remedy: *flagsRemedy}
  - since: "1.37"
    sign: kubelet-flags
    kubelet: true
    blocks: true
    flags: [application-metrics-count-limit, boot-id-file, container-hints, containerd, containerd-namespace, enable-load-reader,
      event-storage-age-limit, event-storage-event-limit, global-housekeeping-interval, log-cadvisor-usage, machine-id-file,
      storage-driver-buffer-duration, storage-driver-db, storage-driver-host, storage-driver-password, storage-driver-secure,
      storage-driver-table, storage-driver-user]
    what: *flagsWhat
    remedy: *flagsRemedy
  - since: "1.35"
    sign: cgroup-v1-user-data
    kubelet: true
    blocks: true
    what: the kubelet does not start on cgroup v1. These switch to it in their user data
    remedy: "Leave cgroup v2 on, or set `failCgroupV1: false` in the kubelet's config."
  - since: "1.35"
    sign: cgroup-v1-image
    kubelet: true
    what: the kubelet does not start on cgroup v1. These nodes have a system on which that is the default
    remedy: "Give their successors an image with cgroup v2, such as Amazon Linux 2023, or set `failCgroupV1: false` in the kubelet's config."
  - since: "1.35"
    sign: ipvs
    deprecation: true
    what: kube-proxy's IPVS mode is deprecated. It still works, and is due to be off by default in 1.40, and gone in 1.43. It is set in
    remedy: Move kube-proxy to the mode nftables or iptables before then.
  - since: "1.36"
    sign: containerd-1
    deprecation: true
    what: EKS asks for containerd 2. The kubelet works with 1.x until Kubernetes 1.38. These nodes have 1.x
    remedy: Give their successors an image with containerd 2, as EKS's own have.
  - since: "1.36"
    sign: git-repo-volumes
    kubelet: true
    blocks: true
    what: a pod with a gitRepo volume is accepted, and never runs. These have one
    remedy: Clone into an emptyDir volume, with an init container or git-sync.
  - since: "1.36"
    sign: pod-addresses
    blocks: true
    what: a new pod is refused if an address in its hostAliases or dnsConfig has leading zeros. These have one
    remedy: Write the addresses without the zeros.
  - since: "1.36"
    sign: loose-addresses
    what: an address with leading zeros, or a CIDR with host bits, can no longer be written. These have one, and could not be made again
    remedy: Write 10.0.0.1 for 010.0.0.1, and 10.0.0.0/24 or 10.0.0.1/32 for 10.0.0.1/24.
  - since: "1.36"
    sign: external-ips
    deprecation: true
    what: a Service's externalIPs are deprecated. They still work, and are used by
    remedy: Move to a Service of the type LoadBalancer, or to a Gateway.
  - since: "1.37"
    sign: selinux-volumes
    kubelet: true
    what: pods with different SELinux labels may fail to share a volume. Such pods share
    remedy: "Give them one label, or set `seLinuxChangePolicy: Recursive` in their securityContext."

# Controllers, by the last part of their image's repository. Karpenter and cert-manager belong to their kinds.
controllers:
  - {image: cluster-autoscaler, title: Cluster Autoscaler, followsKubernetes: true}
  - image: aws-load-balancer-controller
    title: load balancer controller
    limits:
      - {before: "2.4.0", upTo: "1.21"}
      - {before: "2.4.7", upTo: "1.24", withFlag: enable-endpoint-slices}
