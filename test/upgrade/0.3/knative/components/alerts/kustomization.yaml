# A function that is scaled to zero cannot be scraped. So one small pod, the metrics exporter, serves what the functions
# have recorded. See docs/monitoring.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - exporter.yaml
  - exporter-rbac.yaml
  - scrape.yaml
  - rule.yaml
  - dashboard.yaml
