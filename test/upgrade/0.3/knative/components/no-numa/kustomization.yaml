# Turns off the NUMA rules in the function pool-paused, and removes their roles and admission policies.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      labelSelector: poolwarden.dev/rule in (rte-config, numa-status)
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata:
        name: any
  - target:
      kind: Service
      name: pool-paused
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: SKIP_RULES, value: "rte-config,numa-status"}
