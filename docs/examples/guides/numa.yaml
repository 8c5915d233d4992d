# The NUMA objects of the cluster in busy.yaml, without Poolwarden installed.
# The ConfigMap already has the new topology policy, which the nodes of the paused pool cnf do not run yet.
apiVersion: nodetopology.openshift.io/v1
kind: NUMAResourcesOperator
metadata:
  name: numaresourcesoperator
spec:
  nodeGroups:
    - poolName: cnf
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: numaresourcesoperator-cnf
  namespace: openshift-numaresources
  labels:
    numaresourcesoperator.nodetopology.openshift.io/name: numaresourcesoperator
    nodegroup.nodetopology.openshift.io/machineconfigpool: cnf
  ownerReferences:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      name: cnf-topology
data:
  config.yaml: |
    kubelet:
      topologyManagerPolicy: restricted
