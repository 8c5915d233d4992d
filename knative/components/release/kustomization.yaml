# The standard labels. components/settings includes this, so that every mix has them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  # The version is on the pod templates too. Knative starts a new revision only when its template changes.
  - pairs:
      app.kubernetes.io/name: poolwarden
      app.kubernetes.io/part-of: poolwarden
      app.kubernetes.io/version: 0.2.0
    includeTemplates: true
    fields:
      - group: serving.knative.dev
        kind: Service
        path: spec/template/metadata/labels
        create: true
  # This one is not on the templates, so the revisions and pods that come from them do not have it.
  # The upgrade steps in docs/install.md delete by it.
  - pairs:
      app.kubernetes.io/managed-by: kustomize
