# For a hosted cluster in which no function can run. This gives the CronJob in the folder above the account of the
# function mcd-pod, with its roles and admission policies. See docs/rules/upgrade-pod.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../overlays/hosted
  - token.yaml
patches:
  - target:
      group: .*\.knative\.dev
    patch: |
      $patch: delete
      apiVersion: serving.knative.dev/v1
      kind: Any
      metadata:
        name: any
  - target:
      name: poolwarden-(mcd-pod-(source|reviews)|retry|invoke|operator)
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata:
        name: any
