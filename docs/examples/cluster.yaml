# A made-up OpenShift 4.20 cluster, cut down to what `pools` and `what-if` read.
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
    name: rendered-worker-1
    source:
      - name: 50-worker-chrony
      - name: 50-worker-hugepages
      - name: 98-worker-generated-kubelet
      - name: 99-worker-generated-kubelet
  machineConfigSelector:
    matchLabels:
      machineconfiguration.openshift.io/role: worker
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/worker: ""
  maxUnavailable: 2
status:
  configuration:
    name: rendered-worker-1
  machineCount: 4
  updatedMachineCount: 4
  readyMachineCount: 4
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
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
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
---
apiVersion: v1
kind: Node
metadata:
  name: worker-3
  labels:
    node-role.kubernetes.io/worker: ""
  annotations:
    machineconfiguration.openshift.io/currentConfig: rendered-worker-1
    machineconfiguration.openshift.io/desiredConfig: rendered-worker-1
    machineconfiguration.openshift.io/state: Done
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-worker-chrony
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/chrony.conf
          mode: 420
          overwrite: true
          contents:
            source: data:,server%20ntp1.example.com%20iburst%0A
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-worker-hugepages
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  kernelArguments:
    - hugepages=16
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
            source: data:,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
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
            source: data:,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 99-worker-generated-kubelet
  labels:
    machineconfiguration.openshift.io/role: worker
  annotations:
    machineconfiguration.openshift.io/generated-by-controller-version: example
  ownerReferences:
    - apiVersion: machineconfiguration.openshift.io/v1
      kind: KubeletConfig
      name: max-pods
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
            source: data:,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20500%0A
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
            source: data:,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0A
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
        - path: /etc/chrony.conf
          mode: 420
          overwrite: true
          contents:
            source: data:,server%20ntp1.example.com%20iburst%0A
        - path: /etc/kubernetes/kubelet.conf
          mode: 420
          overwrite: true
          contents:
            source: data:,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20500%0A
  kernelArguments:
    - hugepages=16
  kernelType: default
  osImageURL: registry.example.com/os:4.20
---
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfig
metadata:
  name: max-pods
spec:
  machineConfigPoolSelector:
    matchLabels:
      pools.operator.machineconfiguration.openshift.io/worker: ""
  kubeletConfig:
    maxPods: 500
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
