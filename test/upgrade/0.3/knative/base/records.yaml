# Every function may write these, also in observe mode: Events, and the ledger. The ledger is the ConfigMaps in which
# Poolwarden records its findings and counts its writes.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-ledger
  namespace: poolwarden
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, create, patch, delete]
---
# Kubernetes keeps the Events of cluster-scoped objects in `default`.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-events
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
