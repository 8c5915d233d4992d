# Each `runbook_url` is a path in the package. docs/monitoring.md shows how to put your own URL in place of `docs`.
# Every rule drops the pod's own labels, so that a new pod of the metrics exporter does not make a new alert.
# The lines `or ... ALERTS ... unless` keep an alert firing while the metrics exporter is down or cannot read the
# cluster. During that time, nothing shows that the alert's cause has gone.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: poolwarden
  namespace: poolwarden
spec:
  groups:
    - name: poolwarden
      rules:
        # The time at which a finding began is stored in the cluster, so no restart resets these 15 minutes.
        # The two reasons that are left out have the alerts PoolwardenRebootsWillBeBlocked and PoolwardenPoolStopped.
        - alert: PoolwardenNeedsAttention
          expr: |
            time() - max by (namespace, rule, key, outcome, reason) (
              poolwarden_finding_since_timestamp_seconds{namespace="poolwarden", outcome=~"blocked|failed", reason!~"RebootsWillBeBlocked|FaultFound"}
            ) >= 900
            or max by (namespace, rule, key, outcome, reason) (ALERTS{namespace="poolwarden", alertname="PoolwardenNeedsAttention", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          labels:
            severity: warning
          annotations:
            summary: "Poolwarden's rule {{ $labels.rule }} needs attention for {{ $labels.key }}: {{ $labels.reason }}."
            description: >-
              The outcome has been "{{ $labels.outcome }}" for at least 15 minutes.
              Run `poolwarden status` for the details, and `poolwarden explain {{ $labels.reason }}` for what to do.
            runbook_url: >-
              docs/{{ if match "^(ApiUnreachable|ApiError|Unauthorized|Forbidden|KeepsChanging|LedgerTooNew|InternalError|BadData|BadAnnotation|BudgetSpent)$" $labels.reason
              }}reference.md#outcomes{{ else }}rules/{{ $labels.rule }}.md#reasons{{ end }}
        # The summary shows the value, so while the metrics exporter is down this alert goes on with its last value.
        - alert: PoolwardenRebootsDue
          expr: |
            max by (namespace, pool, nodes) (
              poolwarden_pool_reboots_due_timestamp_seconds{namespace="poolwarden"}
              or last_over_time(poolwarden_pool_reboots_due_timestamp_seconds{namespace="poolwarden"}[8h])
              and on (namespace, pool, nodes) ALERTS{namespace="poolwarden", alertname="PoolwardenRebootsDue", alertstate="firing"}
              unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
            ) > time() <= time() + 8 * 3600
          labels:
            severity: info
          annotations:
            summary: >-
              In pool {{ $labels.pool }}, {{ $labels.nodes }} {{ if eq $labels.nodes "1" }}node is{{ else }}nodes are{{ end }}
              due to drain or reboot from {{ $value | humanizeTimestamp }}.
            description: >-
              The pool's maintenance window opens then. To see the change, and what else it waits for, run `poolwarden pools {{ $labels.pool }}`.
              To keep it from the nodes, run `poolwarden stop {{ $labels.pool }}`.
            runbook_url: docs/monitoring.md#the-alerts
        # A budget often allows no disruption for a few minutes, as while its pods are replaced.
        - alert: PoolwardenRebootsWillBeBlocked
          expr: |
            time() - max by (namespace, pool) (label_replace(
              poolwarden_finding_since_timestamp_seconds{namespace="poolwarden", reason="RebootsWillBeBlocked"}, "pool", "$1", "key", "(.*)"
            )) >= 900
            or max by (namespace, pool) (ALERTS{namespace="poolwarden", alertname="PoolwardenRebootsWillBeBlocked", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          labels:
            severity: warning
          annotations:
            summary: The window of pool {{ $labels.pool }} opens within 24 hours, and its reboots will be blocked.
            description: >-
              A node is cordoned or not ready, or a PodDisruptionBudget allows no disruption. `poolwarden status` names it.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenPoolStopped
          expr: |
            max by (namespace, pool, stopped_by) (poolwarden_pool_stopped_since_timestamp_seconds{namespace="poolwarden", stopped_by="poolwarden"})
            or time() - min by (namespace, pool, stopped_by) (poolwarden_pool_stopped_since_timestamp_seconds{namespace="poolwarden"}) >= 86400
            or max by (namespace, pool, stopped_by) (ALERTS{namespace="poolwarden", alertname="PoolwardenPoolStopped", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          labels:
            severity: warning
          annotations:
            summary: >-
              {{ if eq $labels.stopped_by "poolwarden" }}Poolwarden stopped pool {{ $labels.pool }}, because an updated node is not healthy{{
              else }}A person stopped pool {{ $labels.pool }}, and has not resumed it{{ end }}.
            description: >-
              No node of the pool gets any change until someone runs `poolwarden resume {{ $labels.pool }}`.
              To see why it was stopped, run `poolwarden pools {{ $labels.pool }}`.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenSweepOverdue
          expr: |
            max by (namespace, function) (poolwarden_function_overdue{namespace="poolwarden"}) == 1
            or max by (namespace, function) (ALERTS{namespace="poolwarden", alertname="PoolwardenSweepOverdue", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Poolwarden's function {{ $labels.function }} has missed three sweeps (timed checks).
            description: >-
              Its findings may be out of date, and it does not notice a change whose event was lost.
              Check its PingSource and its Service. `poolwarden status` shows both.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenSweepFailing
          expr: |
            max by (namespace, function) (poolwarden_function_sweep_failed{namespace="poolwarden"}) == 1
            or max by (namespace, function) (ALERTS{namespace="poolwarden", alertname="PoolwardenSweepFailing", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The sweeps (timed checks) of Poolwarden's function {{ $labels.function }} are failing.
            description: >-
              The function cannot list the objects that one of its rules looks after. Run `poolwarden status` for the error.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenRuleNotSwept
          expr: |
            min by (namespace, rule) (poolwarden_rule_swept{namespace="poolwarden"}) == 0
            or max by (namespace, rule) (ALERTS{namespace="poolwarden", alertname="PoolwardenRuleNotSwept", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: No function with a timer runs Poolwarden's rule {{ $labels.rule }}.
            description: >-
              The rule may never notice a change whose event was lost.
              Add a PingSource for a function that `poolwarden status` names.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenFunctionNotReady
          expr: |
            min by (namespace, function) (poolwarden_function_ready{namespace="poolwarden"}) == 0
            or max by (namespace, function) (ALERTS{namespace="poolwarden", alertname="PoolwardenFunctionNotReady", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Poolwarden's function {{ $labels.function }} is not ready.
            description: >-
              Knative has not reported the function's Service as Ready for 15 minutes.
              Run `poolwarden status` for Knative's reason.
            runbook_url: docs/monitoring.md#the-alerts
        # Knative gives the pod up about six minutes after an event, and then nothing shows the fault until the next event.
        # So the alert remembers a long wait for half an hour.
        - alert: PoolwardenFunctionCannotStart
          expr: |
            max by (namespace, function) (max_over_time(poolwarden_function_pod_wait_seconds{namespace="poolwarden"}[30m])) >= 240
            or max by (namespace, function) (ALERTS{namespace="poolwarden", alertname="PoolwardenFunctionCannotStart", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          labels:
            severity: warning
          annotations:
            summary: Poolwarden's function {{ $labels.function }} could not start a pod within four minutes.
            description: >-
              Its events time out, although Knative may call it Ready. Check that its image can still be pulled.
              For the cause, run `oc get events -n poolwarden`.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenWindowUnused
          expr: |
            max by (namespace, pool) (poolwarden_pool_window_open{namespace="poolwarden"}) == 1
            and on (namespace, pool) (poolwarden_pool_window_held{namespace="poolwarden"} == 1 or poolwarden_pool_held{namespace="poolwarden", gate="pause"})
            unless on (namespace, pool) poolwarden_pool_held{namespace="poolwarden", gate="stop"}
            or max by (namespace, pool) (ALERTS{namespace="poolwarden", alertname="PoolwardenWindowUnused", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: The window of pool {{ $labels.pool }} has been open for 30 minutes, and the pool is still held or paused.
            description: >-
              No node updates, and the window may pass unused.
              To see why, run `poolwarden plan window {{ $labels.pool }}`. If it plans a write, `poolwarden run window {{ $labels.pool }}` makes it.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenSourceMissing
          expr: |
            max by (namespace, function) (poolwarden_function_unwatched_kinds{namespace="poolwarden"}) > 0
            or max by (namespace, function) (ALERTS{namespace="poolwarden", alertname="PoolwardenSourceMissing", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: An event source of Poolwarden's function {{ $labels.function }} is missing.
            description: >-
              The function notices some changes only at the next sweep (timed check).
              `poolwarden status` names them. Apply your overlay again.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenSourceNotReady
          expr: |
            min by (namespace, function, kind, source) (poolwarden_source_ready{namespace="poolwarden"}) == 0
            or max by (namespace, function, kind, source) (ALERTS{namespace="poolwarden", alertname="PoolwardenSourceNotReady", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Poolwarden's {{ $labels.kind }} {{ $labels.source }} is not ready.
            description: >-
              The function {{ $labels.function }} may get no events from this source.
              Run `poolwarden status` for Knative's reason.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenNothingDeployed
          expr: |
            max by (namespace) (poolwarden_functions_deployed{namespace="poolwarden"}) == 0
            or max by (namespace) (ALERTS{namespace="poolwarden", alertname="PoolwardenNothingDeployed", alertstate="firing"})
            unless on (namespace) poolwarden_exporter_read_success{namespace="poolwarden"} == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: No function of Poolwarden is deployed.
            description: >-
              Nothing is being checked. Apply your overlay again, or remove the metrics exporter too.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenExporterCannotRead
          expr: time() - max by (namespace) (poolwarden_exporter_last_success_timestamp_seconds{namespace="poolwarden"}) > 300
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Poolwarden's metrics exporter cannot read the cluster.
            description: >-
              New problems may raise no alert. For the cause, run `oc logs -n poolwarden deployment/poolwarden-exporter`.
            runbook_url: docs/monitoring.md#the-alerts
        - alert: PoolwardenExporterAbsent
          expr: absent(poolwarden_exporter_read_success{namespace="poolwarden"})
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: Prometheus gets no metrics from Poolwarden's metrics exporter.
            description: >-
              Poolwarden can raise no new alert. Run `oc describe -n poolwarden deployment/poolwarden-exporter`.
              If its pod runs, check that no NetworkPolicy keeps Prometheus out.
            runbook_url: docs/monitoring.md#the-alerts
