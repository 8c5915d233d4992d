# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-os-build
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: os-build
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-os-build-reviews
  labels:
    app.kubernetes.io/component: os-build
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: poolwarden-os-build
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-os-build-ledger
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: os-build
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-ledger
subjects:
  - kind: ServiceAccount
    name: poolwarden-os-build
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-os-build-events
  namespace: default
  labels:
    app.kubernetes.io/component: os-build
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-events
subjects:
  - kind: ServiceAccount
    name: poolwarden-os-build
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-os-build-rollout-reads
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/rule: rollout
    poolwarden.dev/grants: reads
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigpools
    verbs:
      - get
      - list
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigs
    verbs:
      - get
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineosconfigs
    verbs:
      - list
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineosbuilds
    verbs:
      - list
  - apiGroups:
      - operator.openshift.io
    resources:
      - machineconfigurations
    resourceNames:
      - cluster
    verbs:
      - get
  - apiGroups:
      - ''
    resources:
      - nodes
    verbs:
      - get
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-os-build-rollout-reads
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/rule: rollout
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-os-build-rollout-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-os-build
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-os-build-rollout-writes
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/rule: rollout
    poolwarden.dev/grants: writes
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigpools
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-os-build-rollout-writes
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/rule: rollout
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-os-build-rollout-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-os-build
    namespace: poolwarden
