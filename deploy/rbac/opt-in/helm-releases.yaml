# Lets a preflight look through every Helm release for removed APIs. Helm keeps them in Secrets, and RBAC cannot
# limit a list to some of those.
#
# WITH THIS, BOTH OF FITOUT'S ROLES CAN READ EVERY SECRET IN THE CLUSTER. `kubectl apply -f deploy/rbac` leaves it out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: fitout-helm-releases}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: fitout-helm-releases}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fitout-helm-releases}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fitout:read"}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "fitout:write"}
