# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-mcd-pod
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: mcd-pod
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-mcd-pod-reviews
  labels:
    app.kubernetes.io/component: mcd-pod
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: poolwarden-mcd-pod
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-mcd-pod-ledger
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: mcd-pod
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-ledger
subjects:
  - kind: ServiceAccount
    name: poolwarden-mcd-pod
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-mcd-pod-events
  namespace: default
  labels:
    app.kubernetes.io/component: mcd-pod
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-events
subjects:
  - kind: ServiceAccount
    name: poolwarden-mcd-pod
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-reads
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
    poolwarden.dev/grants: reads
rules:
  - apiGroups:
      - ''
    resources:
      - nodes
    verbs:
      - get
      - list
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - get
  - apiGroups:
      - ''
    resources:
      - namespaces
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-reads
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-mcd-pod-upgrade-pod-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-mcd-pod
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-writes
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
    poolwarden.dev/grants: writes
rules:
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - delete
  - apiGroups:
      - ''
    resources:
      - nodes
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-writes
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-mcd-pod-upgrade-pod-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-mcd-pod
    namespace: poolwarden
