# Pool cnf of busy.yaml, unpaused and with a canary. Give it after that file.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: cnf
  labels:
    pools.operator.machineconfiguration.openshift.io/cnf: ""
  annotations:
    poolwarden.dev/canary: 30m
spec:
  maxUnavailable: 2
  configuration:
    name: rendered-cnf-2
    source:
      - { name: 50-cnf-hugepages }
      - { name: 50-worker-audit }
      - { name: 98-worker-generated-kubelet }
      - { name: 99-cnf-generated-kubelet }
  machineConfigSelector:
    matchExpressions:
      - { key: machineconfiguration.openshift.io/role, operator: In, values: [worker, cnf] }
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/cnf: ""
status:
  configuration:
    name: rendered-cnf-1
  machineCount: 4
  updatedMachineCount: 0
  readyMachineCount: 0
