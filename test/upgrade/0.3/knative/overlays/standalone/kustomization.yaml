# For standalone OpenShift without the NUMA Resources Operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../functions/pool-paused
  - ../../functions/node-config
  - ../../functions/os-build
  - ../../components/window-guard
  - ../../components/no-numa
  - ../../components/no-spare-timers
  - ../../components/settings
