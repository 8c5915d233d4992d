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
    resources: [services]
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
# Each pool carries its forecast in an annotation.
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
