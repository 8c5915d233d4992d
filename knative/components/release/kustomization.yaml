# Adds the standard labels. components/settings includes this component, so that every installation has them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  # The version is on the pod templates too. Knative starts a new revision only when its template changes.
  - pairs:
      app.kubernetes.io/name: poolwarden
      app.kubernetes.io/part-of: poolwarden
      app.kubernetes.io/version: 0.4.0
    includeTemplates: true
    fields:
      - group: serving.knative.dev
        kind: Service
        path: spec/template/metadata/labels
        create: true
  # This label is not on the templates, so Knative's revisions and pods do not get it.
  # `poolwarden install` and `uninstall` know by it which objects they may change and delete.
  - pairs:
      app.kubernetes.io/managed-by: kustomize
