# `poolwarden retry` calls the functions with a short-lived token of this account. It can do nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-retry
  namespace: poolwarden
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-invoke
  namespace: poolwarden
rules:
  - apiGroups: [serving.knative.dev]
    resources: [services/invoke]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-invoke
  namespace: poolwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-invoke
subjects:
  - kind: ServiceAccount
    name: poolwarden-retry
    namespace: poolwarden
---
# Bind this to the people who may run `poolwarden retry` and `poolwarden status`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-operator
  namespace: poolwarden
rules:
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [poolwarden-retry]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list]
  - apiGroups: [serving.knative.dev]
    resources: [services, revisions]
    verbs: [list]
  - apiGroups: [sources.knative.dev]
    resources: [apiserversources, pingsources]
    verbs: [list]
