# Runs the rule upgrade-pod against a hosted cluster, from any other cluster. See docs/rules/upgrade-pod.md.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: poolwarden-upgrade-pod
spec:
  schedule: "*/2 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The next run is the retry. A job fails when a node needs a person.
      backoffLimit: 0
      activeDeadlineSeconds: 300
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          containers:
            - name: poolwarden
              image: poolwarden
              args: [run, upgrade-pod, --kubeconfig, /hosted/kubeconfig]
              volumeMounts:
                - { name: hosted, mountPath: /hosted, readOnly: true }
              resources:
                requests: { cpu: 50m, memory: 100Mi }
                limits: { memory: 512Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                seccompProfile: { type: RuntimeDefault }
          volumes:
            - name: hosted
              secret: { secretName: poolwarden-hosted }
