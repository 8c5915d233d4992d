# The OpenShift console shows this under Observe > Dashboards.
apiVersion: v1
kind: ConfigMap
metadata:
  name: poolwarden-dashboard
  namespace: openshift-config-managed
  labels:
    console.openshift.io/dashboard: "true"
data:
  poolwarden.json: |
    {
      "title": "Poolwarden",
      "uid": "poolwarden",
      "templating": {"list": []},
      "rows": [
        {"title": "Pools", "showTitle": true, "panels": [{
          "id": 1, "type": "graph", "span": 6, "legend": {"show": true},
          "title": "Pools by the cost of their pending change",
          "targets": [{"refId": "A", "legendFormat": "{{cost}}",
            "expr": "count by (cost) (max by (pool, cost) (poolwarden_pool_pending_cost))"}]
        }, {
          "id": 2, "type": "graph", "span": 6, "legend": {"show": true},
          "title": "Can Poolwarden read the cluster? At 0, the other panels are incomplete",
          "targets": [{"refId": "A", "legendFormat": "1 is yes",
            "expr": "min(poolwarden_exporter_read_success) or vector(0)"}]
        }]},
        {"title": "Maintenance windows", "showTitle": true, "panels": [{
          "id": 3, "type": "graph", "span": 6, "legend": {"show": true},
          "title": "Open windows",
          "targets": [{"refId": "A", "legendFormat": "{{pool}}",
            "expr": "max by (pool) (poolwarden_pool_window_open)"}]
        }, {
          "id": 4, "type": "graph", "span": 6, "legend": {"show": true},
          "title": "Hours until the next opening",
          "targets": [{"refId": "A", "legendFormat": "{{pool}}",
            "expr": "(min by (pool) (poolwarden_pool_window_next_opening_timestamp_seconds) - time()) / 3600"}]
        }]},
        {"title": "Canaries and gates", "showTitle": true, "panels": [{
          "id": 6, "type": "graph", "span": 6, "legend": {"show": true}, "stack": true,
          "title": "The stage of each canary",
          "targets": [{"refId": "A", "legendFormat": "{{pool}}: {{stage}}",
            "expr": "max by (pool, stage) (poolwarden_pool_canary_stage)"}]
        }, {
          "id": 7, "type": "graph", "span": 6, "legend": {"show": true}, "stack": true,
          "title": "What holds each pool",
          "targets": [{"refId": "A", "legendFormat": "{{pool}}: {{gate}}",
            "expr": "max by (pool, gate) (poolwarden_pool_held)"}]
        }]},
        {"title": "Findings", "showTitle": true, "panels": [{
          "id": 5, "type": "table", "span": 12, "title": "What is blocked or has failed",
          "targets": [{"refId": "A", "format": "table", "instant": true,
            "expr": "(time() - min by (finding) (label_join(poolwarden_finding_since_timestamp_seconds{outcome=~\"blocked|failed\"}, \"finding\", \" \", \"rule\", \"key\", \"outcome\", \"reason\"))) / 3600"}],
          "styles": [
            {"pattern": "finding", "alias": "Rule, object, outcome and reason", "type": "string"},
            {"pattern": "Value #A", "alias": "Hours", "type": "number", "decimals": 1}
          ]
        }]}
      ]
    }
