# Sends Poolwarden's Events to the Knative Service `chat` in the namespace `ops`. Put your own sink in its place.
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata: { name: poolwarden-news, namespace: ops }
spec:
  mode: Resource
  serviceAccountName: poolwarden-news
  namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: default } }
  resources: [{ apiVersion: v1, kind: Event, selector: { matchLabels: { poolwarden.dev/event: "true" } } }]
  sink: { ref: { apiVersion: serving.knative.dev/v1, kind: Service, name: chat } }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: poolwarden-news, namespace: ops }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: poolwarden-news, namespace: default }
rules: [{ apiGroups: [""], resources: [events], verbs: [get, list, watch] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: poolwarden-news, namespace: default }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: poolwarden-news }
subjects: [{ kind: ServiceAccount, name: poolwarden-news, namespace: ops }]
