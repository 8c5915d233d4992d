# Removes the PingSource of each function whose rules the function pool-paused also runs on its own timer.
# Use this component only together with pool-paused.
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
