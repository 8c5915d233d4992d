# Only a hosted cluster keeps its kubelet settings in ConfigMaps. This removes the source that watches them, and its role.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      labelSelector: poolwarden.dev/only-on=hosted
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata:
        name: any
