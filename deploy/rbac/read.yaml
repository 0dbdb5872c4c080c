# What Fitout reads in a cluster. It changes nothing and sees no Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fitout-read}
rules:
  - apiGroups: [""]
    resources: [configmaps, events, namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods, serviceaccounts, services]
    verbs: [get, list]
  - {apiGroups: [admissionregistration.k8s.io], resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations], verbs: [get, list]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [get, list]}
  - {apiGroups: [storage.k8s.io], resources: [csidrivers], verbs: [get]}
  - {apiGroups: [apps], resources: [daemonsets, deployments, statefulsets], verbs: [get, list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list]}
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [get, list]}
  - {apiGroups: [flowcontrol.apiserver.k8s.io], resources: [flowschemas], verbs: [get, list]}
  - {apiGroups: [monitoring.coreos.com], resources: [podmonitors, servicemonitors], verbs: [get, list]}
  - {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings, clusterroles, rolebindings, roles], verbs: [get, list]}
  - apiGroups: [acme.cert-manager.io, autoscaling.x-k8s.io, cert-manager.io, karpenter.k8s.aws, karpenter.sh, opentelemetry.io]
    resources: ["*"]
    verbs: [get, list]
  # A preflight looks for removed APIs in the API server's metrics, and in how these were applied.
  - {nonResourceURLs: [/metrics], verbs: [get]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies, validatingadmissionpolicybindings], verbs: [list]}
  - {apiGroups: [flowcontrol.apiserver.k8s.io], resources: [prioritylevelconfigurations], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list]}
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceclaims, resourceclaimtemplates], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: fitout-read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fitout-read}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fitout:read"}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fitout:write"}
