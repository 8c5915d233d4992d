apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: poolwarden
  namespace: poolwarden
spec:
  groups:
    - name: poolwarden
      rules:
        # No success for two runs, whether they failed or never started. Before the first, the CronJob's age counts.
        - alert: PoolwardenNeedsAttention
          expr: |
            time() - max by (namespace) (
              kube_cronjob_status_last_successful_time{namespace="poolwarden", cronjob="poolwarden-status"}
              or kube_cronjob_created{namespace="poolwarden", cronjob="poolwarden-status"}
            ) > 1500
          labels:
            severity: warning
          annotations:
            summary: A Poolwarden key is blocked or failed, or a function has stopped sweeping.
            description: "`poolwarden status` has not succeeded for 25 minutes. Run it to see what to do."
