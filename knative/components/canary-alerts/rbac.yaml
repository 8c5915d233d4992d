# The role is OpenShift's own. The role cluster-monitoring-view does not give access to Alertmanager.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-pool-paused-alerts
  namespace: openshift-monitoring
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: monitoring-alertmanager-view
subjects:
  - kind: ServiceAccount
    name: poolwarden-pool-paused
    namespace: poolwarden
