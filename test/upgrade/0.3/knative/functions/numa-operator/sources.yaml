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
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-numa-operator-source
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: numa-operator
    poolwarden.dev/numa-namespace: 'true'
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
  name: poolwarden-numa-operator-source
  namespace: openshift-numaresources
  labels:
    app.kubernetes.io/component: numa-operator
    poolwarden.dev/numa-namespace: 'true'
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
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
kind: ApiServerSource
metadata:
  name: numa-operator-configmaps
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: numa-operator
    poolwarden.dev/numa-namespace: 'true'
spec:
  mode: Reference
  serviceAccountName: poolwarden-numa-operator-source
  namespaceSelector:
    matchLabels:
      kubernetes.io/metadata.name: openshift-numaresources
  resources:
    - apiVersion: v1
      kind: ConfigMap
      selector:
        matchLabels:
          numaresourcesoperator.nodetopology.openshift.io/name: numaresourcesoperator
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
