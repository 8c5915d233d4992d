# A made-up OpenShift 4.20 cluster, cut down to what Poolwarden reads.
# Pool cnf is paused with a reboot pending. Pool worker is stalled, because someone cordoned worker-2.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: cnf
  labels:
    pools.operator.machineconfiguration.openshift.io/cnf: ""
spec:
  paused: true
  maxUnavailable: 2
  configuration:
    name: rendered-cnf-2
    source:
      - name: 50-cnf-hugepages
      - name: 50-worker-audit
      - name: 98-worker-generated-kubelet
      - name: 99-cnf-generated-kubelet
  machineConfigSelector:
    matchExpressions:
      - key: machineconfiguration.openshift.io/role
        operator: In
        values:
          - worker
          - cnf
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/cnf: ""
status:
  configuration:
    name: rendered-cnf-1
  machineCount: 4
  updatedMachineCount: 0
  readyMachineCount: 0
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: master
  labels:
    pools.operator.machineconfiguration.openshift.io/master: ""
spec:
  configuration:
    name: rendered-master-1
    source:
      - name: 98-master-generated-kubelet
  machineConfigSelector:
    matchLabels:
      machineconfiguration.openshift.io/role: master
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/master: ""
status:
  configuration:
    name: rendered-master-1
  machineCount: 3
  updatedMachineCount: 3
  readyMachineCount: 3
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: worker
  labels:
    pools.operator.machineconfiguration.openshift.io/worker: ""
spec:
  configuration:
    name: rendered-worker-2
    source:
      - name: 50-worker-audit
      - name: 98-worker-generated-kubelet
  machineConfigSelector:
    matchLabels:
      machineconfiguration.openshift.io/role: worker
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/worker: ""
status:
  configuration:
    name: rendered-worker-1
  machineCount: 3
  updatedMachineCount: 1
  readyMachineCount: 1
  unavailableMachineCount: 1
---
apiVersion: v1
kind: Node
metadata:
  name: cnf-0
  labels:
    node-role.kubernetes.io/cnf: ""
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-cnf-1
    machineconfiguration.openshift.io/desiredConfig: rendered-cnf-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: cnf-1
  labels:
    node-role.kubernetes.io/cnf: ""
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-cnf-1
    machineconfiguration.openshift.io/desiredConfig: rendered-cnf-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: cnf-2
  labels:
    node-role.kubernetes.io/cnf: ""
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-cnf-1
    machineconfiguration.openshift.io/desiredConfig: rendered-cnf-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: cnf-3
  labels:
    node-role.kubernetes.io/cnf: ""
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-cnf-1
    machineconfiguration.openshift.io/desiredConfig: rendered-cnf-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: master-0
  labels:
    node-role.kubernetes.io/master: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: master-1
  labels:
    node-role.kubernetes.io/master: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: master-2
  labels:
    node-role.kubernetes.io/master: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-master-1
    machineconfiguration.openshift.io/desiredConfig: rendered-master-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: worker-0
  labels:
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-2
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-2
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels:
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: v1
kind: Node
metadata:
  name: worker-2
  labels:
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
spec:
  unschedulable: true
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-cnf-hugepages
  labels:
    machineconfiguration.openshift.io/role: cnf
spec:
  kernelArguments:
    - hugepages=16
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-worker-audit
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  kernelArguments:
    - audit=1
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 98-master-generated-kubelet
  labels:
    machineconfiguration.openshift.io/role: master
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 98-worker-generated-kubelet
  labels:
    machineconfiguration.openshift.io/role: worker
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-cnf-generated-kubelet
  labels:
    machineconfiguration.openshift.io/role: cnf
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
  ownerReferences:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      name: cnf-topology
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0AtopologyManagerPolicy%3A%20restricted%0A
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: rendered-cnf-1
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
    machineconfiguration.openshift.io/release-image-version: 4.20.1
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0AtopologyManagerPolicy%3A%20single-numa-node%0A
  kernelArguments:
    - hugepages=16
  kernelType: default
  osImageURL: registry.example.com/os:4.20
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: rendered-cnf-2
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
    machineconfiguration.openshift.io/release-image-version: 4.20.1
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0AtopologyManagerPolicy%3A%20restricted%0A
  kernelArguments:
    - audit=1
    - hugepages=16
  kernelType: default
  osImageURL: registry.example.com/os:4.20
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: rendered-master-1
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
    machineconfiguration.openshift.io/release-image-version: 4.20.1
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
  kernelArguments: []
  kernelType: default
  osImageURL: registry.example.com/os:4.20
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: rendered-worker-1
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
    machineconfiguration.openshift.io/release-image-version: 4.20.1
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
  kernelArguments: []
  kernelType: default
  osImageURL: registry.example.com/os:4.20
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: rendered-worker-2
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
    machineconfiguration.openshift.io/release-image-version: 4.20.1
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
  kernelArguments:
    - audit=1
  kernelType: default
  osImageURL: registry.example.com/os:4.20
---
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata:
  name: cnf-topology
spec:
  machineConfigPoolSelector:
    matchLabels:
      pools.operator.machineconfiguration.openshift.io/cnf: ""
  kubeletConfig:
    topologyManagerPolicy: restricted
status:
  observedGeneration: 1
  conditions:
    - type: Success
      status: "True"
---
apiVersion: operator.openshift.io/v1
kind: MachineConfiguration
metadata:
  name: cluster
spec:
  managementState: Managed
status:
  observedGeneration: 1
  nodeDisruptionPolicyStatus:
    clusterPolicies:
      sshkey:
        actions:
          - type: None
---
apiVersion: machineconfiguration.openshift.io/v1
kind: ContainerRuntimeConfigList
metadata: {}
items: []
