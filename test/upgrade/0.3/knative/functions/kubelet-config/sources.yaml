# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-kubelet-config-source
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: kubelet-config
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-kubelet-config-source
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/only-on: standalone
rules:
  - apiGroups:
      - machineconfiguration.openshift.io
    resources:
      - kubeletconfigs
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-kubelet-config-source
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/only-on: standalone
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-kubelet-config-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config-source
    namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-kubelet-config-source
  namespace: openshift-config-managed
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/only-on: hosted
rules:
  - apiGroups:
      - ''
    resources:
      - configmaps
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-kubelet-config-source
  namespace: openshift-config-managed
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/only-on: hosted
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-kubelet-config-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-kubelet-config-source
    namespace: poolwarden
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: kubelet-config-kubeletconfigs
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/only-on: standalone
spec:
  mode: Reference
  serviceAccountName: poolwarden-kubelet-config-source
  resources:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: kubelet-config
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: kubelet-config-configmaps
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/only-on: hosted
spec:
  mode: Reference
  serviceAccountName: poolwarden-kubelet-config-source
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: openshift-config-managed
  resources:
    - apiVersion: v1
      kind: ConfigMap
      selector:
        matchLabels:
          hypershift.openshift.io/kubeletconfig-config: 'true'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: kubelet-config
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: kubelet-config
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: kubelet-config
    poolwarden.dev/also-swept-by: pool-paused
spec:
  schedule: '*/10 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: kubelet-config
