# For standalone OpenShift with the NUMA Resources Operator.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../functions/pool-paused
  - ../../functions/kubelet-config
  - ../../functions/numa-operator
  - ../../functions/node-config
  - ../../functions/os-build
  - ../../components/rte-hold
  - ../../components/window-guard
  - ../../components/on-standalone
  - ../../components/no-spare-timers
  - ../../components/settings
