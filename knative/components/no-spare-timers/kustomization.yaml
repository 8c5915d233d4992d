# Removes the timers of the functions whose rules pool-paused sweeps anyway. Use it only together with pool-paused.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      labelSelector: poolwarden.dev/also-swept-by=pool-paused
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata:
        name: any
