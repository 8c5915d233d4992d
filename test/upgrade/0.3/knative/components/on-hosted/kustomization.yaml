# A hosted cluster has no KubeletConfig kind, and a source that watched it would crash again and again.
# This removes that source and its role.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      labelSelector: poolwarden.dev/only-on=standalone
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata:
        name: any
