# Pool cnf of busy.yaml, with a window for which Poolwarden has paused it. Give it after that file.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: cnf
  labels:
    pools.operator.machineconfiguration.openshift.io/cnf: ""
  annotations:
    poolwarden.dev/window: Sat 22:00-04:00 Europe/Berlin
    poolwarden.dev/starts-until: "1970-01-01T00:00:00Z"
    poolwarden.dev/hold: '{"target":"rendered-cnf-2","release":"4.20.1"}'
spec:
  paused: true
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
