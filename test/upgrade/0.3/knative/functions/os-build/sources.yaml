# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-os-build-source
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: os-build
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-os-build-source
  labels:
    app.kubernetes.io/component: os-build
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineosbuilds
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - machineosconfigs
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-os-build-source
  labels:
    app.kubernetes.io/component: os-build
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-os-build-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-os-build-source
    namespace: poolwarden
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: os-build-machineosbuilds
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: os-build
spec:
  mode: Reference
  serviceAccountName: poolwarden-os-build-source
  resources:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineOSBuild
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: MachineOSConfig
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: os-build
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: os-build
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/also-swept-by: pool-paused
spec:
  schedule: '*/10 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: os-build
