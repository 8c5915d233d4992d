# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-mcd-pod-source
  namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-mcd-pod-source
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
spec:
  mode: Reference
  serviceAccountName: poolwarden-mcd-pod-source
  namespaceSelector: {}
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
spec:
  schedule: '*/5 * * * *'
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: mcd-pod
