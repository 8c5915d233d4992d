# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-pool-paused-source
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: pool-paused
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-pool-paused-source
  labels:
    app.kubernetes.io/component: pool-paused
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineconfigpools
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - operator.openshift.io
    resources:
      - machineconfigurations
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-pool-paused-source
  labels:
    app.kubernetes.io/component: pool-paused
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-pool-paused-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused-source
    namespace: poolwarden
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: pool-paused-machineconfigpools
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: pool-paused
spec:
  mode: Reference
  serviceAccountName: poolwarden-pool-paused-source
  resources:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineConfigPool
    - apiVersion: operator.openshift.io/v1
      kind: MachineConfiguration
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: pool-paused
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: pool-paused
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: pool-paused
spec:
  schedule: '*/10 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: pool-paused
