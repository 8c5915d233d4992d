# A made-up cluster, cut down to pool worker. The pool is paused, and the latency profile was just changed.
# MachineConfig 99-worker-generated-kubelet still has the old frequency, 10s.
apiVersion: config.openshift.io/v1
kind: Node
metadata:
  name: cluster
spec:
  workerLatencyProfile: MediumUpdateAverageReaction
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: worker
  labels:
    pools.operator.machineconfiguration.openshift.io/worker: ""
spec:
  paused: true
  configuration:
    name: rendered-worker-1
    source:
      - name: 01-worker-kubelet
      - name: 97-worker-generated-kubelet
      - name: 98-worker-generated-kubelet
      - name: 99-worker-generated-kubelet
  machineConfigSelector:
    matchLabels:
      machineconfiguration.openshift.io/role: worker
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/worker: ""
status:
  configuration:
    name: rendered-worker-1
  machineCount: 2
  updatedMachineCount: 2
  readyMachineCount: 2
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
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 01-worker-kubelet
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
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0AnodeStatusUpdateFrequency%3A%2010s%0A
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 97-worker-generated-kubelet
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
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0AnodeStatusUpdateFrequency%3A%2020s%0A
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
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20250%0AnodeStatusUpdateFrequency%3A%2020s%0A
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
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20500%0AnodeStatusUpdateFrequency%3A%2010s%0A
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
            source: data:text/plain,kind%3A%20KubeletConfiguration%0AmaxPods%3A%20500%0AnodeStatusUpdateFrequency%3A%2010s%0A
  kernelArguments: []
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
