# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-pool-paused
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: pool-paused
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-reviews
  labels:
    app.kubernetes.io/component: pool-paused
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-pool-paused-ledger
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: pool-paused
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-ledger
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-pool-paused-events
  namespace: default
  labels:
    app.kubernetes.io/component: pool-paused
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-events
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-rte-config-reads
  labels:
    app.kubernetes.io/component: pool-paused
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
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicies
    resourceNames:
      - poolwarden-rte-hold
    verbs:
      - get
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicybindings
    resourceNames:
      - poolwarden-rte-hold
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-rte-config-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-rte-config-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-pool-paused-rte-config-reads
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: pool-paused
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
  name: poolwarden-pool-paused-rte-config-reads
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
    poolwarden.dev/numa-namespace: 'true'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-pool-paused-rte-config-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-pool-paused-rte-config-reads
  namespace: openshift-config-managed
  labels:
    app.kubernetes.io/component: pool-paused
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
  name: poolwarden-pool-paused-rte-config-reads
  namespace: openshift-config-managed
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-pool-paused-rte-config-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-pool-paused-rte-config-writes
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: pool-paused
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
  name: poolwarden-pool-paused-rte-config-writes
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rte-config
    poolwarden.dev/grants: writes
    poolwarden.dev/numa-namespace: 'true'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-pool-paused-rte-config-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-numa-status-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: numa-status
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
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-numa-status-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: numa-status
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-numa-status-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-numa-status-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: numa-status
    poolwarden.dev/grants: writes
rules:
  - apiGroups:
      - nodetopology.openshift.io
    resources:
      - numaresourcesoperators/status
    resourceNames:
      - numaresourcesoperator
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-numa-status-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: numa-status
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-numa-status-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-rollout-reads
  labels:
    app.kubernetes.io/component: pool-paused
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
  name: poolwarden-pool-paused-rollout-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rollout
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-rollout-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-rollout-writes
  labels:
    app.kubernetes.io/component: pool-paused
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
  name: poolwarden-pool-paused-rollout-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rollout
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-rollout-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-pool-health-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: pool-health
    poolwarden.dev/grants: reads
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigpools
    verbs:
      - list
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigpools
    verbs:
      - get
      - list
  - apiGroups:
      - ''
    resources:
      - nodes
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
      - kubeletconfigs
    verbs:
      - list
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - containerruntimeconfigs
    verbs:
      - list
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
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - list
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-pool-health-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: pool-health
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-pool-health-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-window-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: window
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
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicies
    resourceNames:
      - poolwarden-window-guard
    verbs:
      - get
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicybindings
    resourceNames:
      - poolwarden-window-guard
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-window-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: window
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-window-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-window-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: window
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
  name: poolwarden-pool-paused-window-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: window
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-window-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-canary-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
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
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicies
    resourceNames:
      - poolwarden-window-guard
    verbs:
      - get
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingadmissionpolicybindings
    resourceNames:
      - poolwarden-window-guard
    verbs:
      - get
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-canary-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-canary-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-canary-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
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
  name: poolwarden-pool-paused-canary-writes
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
    poolwarden.dev/grants: writes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-canary-writes
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-history-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: history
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
      - ''
    resources:
      - nodes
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-history-reads
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: history
    poolwarden.dev/grants: reads
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-history-reads
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
