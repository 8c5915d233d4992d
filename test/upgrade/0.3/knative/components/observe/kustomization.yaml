# Observe mode: the functions only report. This removes their write roles, and every admission policy.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../no-policies
patches:
  - target:
      labelSelector: poolwarden.dev/grants=writes
    patch: |
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Any
      metadata:
        name: any
  - target:
      group: serving.knative.dev
      kind: Service
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: MODE, value: observe}
