# This ServiceMonitor must name no file, such as a token or a CA. Monitoring for user-defined projects would refuse it.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: poolwarden-exporter
  namespace: poolwarden
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: exporter
  endpoints:
    - port: metrics
      interval: 30s
---
# Platform monitoring needs this role to find targets in the namespace. Monitoring for user-defined projects does not.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-prometheus
  namespace: poolwarden
rules:
  - apiGroups: [""]
    resources: [services, endpoints, pods]
    verbs: [get, list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-prometheus
  namespace: poolwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-prometheus
subjects:
  - kind: ServiceAccount
    name: prometheus-k8s
    namespace: openshift-monitoring
