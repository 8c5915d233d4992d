# Sleeping functions cannot be scraped. A CronJob runs `poolwarden status`, and an alert fires when it fails.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - status-job.yaml
  - rule.yaml
