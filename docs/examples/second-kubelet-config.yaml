# This hides the KubeletConfig max-pods, which the cluster already has.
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
