# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-kubelet-config
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: kubelet-config
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-kubelet-config-reviews
  labels:
    app.kubernetes.io/component: kubelet-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-kubelet-config-ledger
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: kubelet-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-ledger
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-kubelet-config-events
  namespace: default
  labels:
    app.kubernetes.io/component: kubelet-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-events
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-kubelet-config-rte-config-reads
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
rules:
  - apiGroups:
      - nodetopology.openshift.io
    resources:
      - numaresourcesoperators
    verbs:
      - get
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
      - kubeletconfigs
    verbs:
      - list
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigs
    verbs:
      - get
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
      - namespaces
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-kubelet-config-rte-config-reads
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-kubelet-config-rte-config-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-kubelet-config-rte-config-reads
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
    poolwarden.dev/numa-namespace: 'true'
rules:
  - apiGroups:
      - ''
    resources:
      - configmaps
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-kubelet-config-rte-config-reads
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
    poolwarden.dev/numa-namespace: 'true'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-kubelet-config-rte-config-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-kubelet-config-rte-config-reads
  namespace: openshift-config-managed
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
rules:
  - apiGroups:
      - ''
    resources:
      - configmaps
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-kubelet-config-rte-config-reads
  namespace: openshift-config-managed
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-kubelet-config-rte-config-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-kubelet-config-rte-config-writes
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: writes
    poolwarden.dev/numa-namespace: 'true'
rules:
  - apiGroups:
      - ''
    resources:
      - configmaps
    verbs:
      - create
      - patch
      - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-kubelet-config-rte-config-writes
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: writes
    poolwarden.dev/numa-namespace: 'true'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-kubelet-config-rte-config-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config
    namespace: poolwarden
