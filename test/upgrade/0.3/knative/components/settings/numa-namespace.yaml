# Where the NUMA Resources Operator is installed. Only kustomize reads this; it is not applied.
apiVersion: v1
kind: ConfigMap
metadata:
  name: numa-namespace
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  namespace: openshift-numaresources
