apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolwarden-status
  namespace: poolwarden
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: poolwarden-status
  namespace: poolwarden
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list]
  - apiGroups: [serving.knative.dev]
    resources: [services]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: poolwarden-status
  namespace: poolwarden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: poolwarden-status
subjects:
  - kind: ServiceAccount
    name: poolwarden-status
    namespace: poolwarden
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: poolwarden-status
  namespace: poolwarden
spec:
  # Two minutes after the sweeps.
  schedule: 2-59/10 * * * *
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 120
      # A failed Job that stayed would keep OpenShift's own KubeJobFailed firing.
      ttlSecondsAfterFinished: 900
      template:
        metadata:
          labels:
            app.kubernetes.io/name: poolwarden-status
        spec:
          serviceAccountName: poolwarden-status
          restartPolicy: Never
          containers:
            - name: status
              image: poolwarden
              args: [status]
              resources:
                requests: { cpu: 20m, memory: 100Mi }
                limits: { memory: 256Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                seccompProfile: { type: RuntimeDefault }
