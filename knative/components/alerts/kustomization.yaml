# Sleeping functions cannot be scraped, so one small pod serves their ledger as metrics. See docs/monitoring.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - exporter.yaml
  - exporter-rbac.yaml
  - scrape.yaml
  - rule.yaml
