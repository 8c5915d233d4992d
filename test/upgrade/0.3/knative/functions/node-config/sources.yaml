# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-node-config-source
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: node-config
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-node-config-source
  labels:
    app.kubernetes.io/component: node-config
rules:
  - apiGroups:
      - config.openshift.io
    resources:
      - nodes
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-node-config-source
  labels:
    app.kubernetes.io/component: node-config
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-node-config-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-node-config-source
    namespace: poolwarden
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: node-config-nodes
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: node-config
spec:
  mode: Reference
  serviceAccountName: poolwarden-node-config-source
  resources:
    - apiVersion: config.openshift.io/v1
      kind: Node
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: node-config
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: node-config
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: node-config
spec:
  schedule: '*/10 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: node-config
