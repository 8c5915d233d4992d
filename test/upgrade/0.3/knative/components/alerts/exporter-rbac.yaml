apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-exporter
  namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-exporter
  namespace: poolwarden
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list]
  - apiGroups: [serving.knative.dev]
    resources: [services, revisions]
    verbs: [list]
  - apiGroups: [sources.knative.dev]
    resources: [apiserversources, pingsources]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-exporter
  namespace: poolwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-exporter
subjects:
  - kind: ServiceAccount
    name: poolwarden-exporter
    namespace: poolwarden
---
# The metrics exporter reads the cost of each pool's pending change from the annotation poolwarden.dev/rollout.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-exporter
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources: [machineconfigpools]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-exporter
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-exporter
subjects:
  - kind: ServiceAccount
    name: poolwarden-exporter
    namespace: poolwarden
