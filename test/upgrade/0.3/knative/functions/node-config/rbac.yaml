# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-node-config
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: node-config
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-node-config-reviews
  labels:
    app.kubernetes.io/component: node-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-node-config-ledger
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: node-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-ledger
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-node-config-events
  namespace: default
  labels:
    app.kubernetes.io/component: node-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-events
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-node-config-latency-profile-reads
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: reads
rules:
  - apiGroups:
      - config.openshift.io
    resources:
      - nodes
    verbs:
      - get
      - list
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigpools
    verbs:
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
      - operator.openshift.io
    resources:
      - kubecontrollermanagers
    resourceNames:
      - cluster
    verbs:
      - get
  - apiGroups:
      - operator.openshift.io
    resources:
      - kubeapiservers
    resourceNames:
      - cluster
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-node-config-latency-profile-reads
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-node-config-latency-profile-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-node-config-latency-profile-reads
  namespace: openshift-kube-controller-manager
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: reads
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
  name: poolwarden-node-config-latency-profile-reads
  namespace: openshift-kube-controller-manager
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-node-config-latency-profile-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-node-config-latency-profile-reads
  namespace: openshift-kube-apiserver
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: reads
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
  name: poolwarden-node-config-latency-profile-reads
  namespace: openshift-kube-apiserver
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-node-config-latency-profile-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-node-config-latency-profile-writes
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: writes
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigs
    resourceNames:
      - 99-worker-generated-kubelet
      - 99-worker-generated-kubelet-1
      - 99-worker-generated-kubelet-2
      - 99-worker-generated-kubelet-3
      - 99-worker-generated-kubelet-4
      - 99-worker-generated-kubelet-5
      - 99-worker-generated-kubelet-6
      - 99-worker-generated-kubelet-7
      - 99-worker-generated-kubelet-8
      - 99-worker-generated-kubelet-9
    verbs:
      - patch
  - apiGroups:
      - config.openshift.io
    resources:
      - nodes
    resourceNames:
      - cluster
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-node-config-latency-profile-writes
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-node-config-latency-profile-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config
    namespace: poolwarden
