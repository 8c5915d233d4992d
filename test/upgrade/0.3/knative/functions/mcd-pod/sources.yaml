# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-mcd-pod-source
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: mcd-pod
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-mcd-pod-source
  labels:
    app.kubernetes.io/component: mcd-pod
rules:
  - apiGroups:
      - ''
    resources:
      - pods
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: poolwarden-mcd-pod-source
  labels:
    app.kubernetes.io/component: mcd-pod
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: poolwarden-mcd-pod-source
subjects:
  - kind: ServiceAccount
    name: poolwarden-mcd-pod-source
    namespace: poolwarden
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: mcd-pod-pods
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: mcd-pod
spec:
  mode: Reference
  serviceAccountName: poolwarden-mcd-pod-source
  namespaceSelector:
    matchLabels:
      hypershift.openshift.io/managed: 'true'
  resources:
    - apiVersion: v1
      kind: Pod
      selector:
        matchLabels:
          hypershift.openshift.io/managed: 'true'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: mcd-pod
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: mcd-pod
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: mcd-pod
spec:
  schedule: '*/5 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: mcd-pod
