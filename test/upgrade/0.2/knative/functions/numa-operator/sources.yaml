# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-numa-operator-source
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: numa-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-numa-operator-source
  labels:
    app.kubernetes.io/component: numa-operator
rules:
  - apiGroups:
      - nodetopology.openshift.io
    resources:
      - numaresourcesoperators
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-numa-operator-source
  labels:
    app.kubernetes.io/component: numa-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-numa-operator-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-numa-operator-source
    namespace: poolwarden
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: numa-operator-numaresourcesoperators
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: numa-operator
spec:
  mode: Reference
  serviceAccountName: poolwarden-numa-operator-source
  resources:
    - apiVersion: nodetopology.openshift.io/v1
      kind: NUMAResourcesOperator
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: numa-operator
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: numa-operator
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: numa-operator
    poolwarden.dev/also-swept-by: pool-paused
spec:
  schedule: '*/10 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: numa-operator
