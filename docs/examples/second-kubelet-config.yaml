# The cluster already has KubeletConfig max-pods. This one replaces it, so the nodes lose its settings.
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata:
  name: topology
spec:
  machineConfigPoolSelector:
    matchLabels:
      pools.operator.machineconfiguration.openshift.io/worker: ""
  kubeletConfig:
    topologyManagerPolicy: restricted
