# A change for the cluster in busy.yaml: pool cnf gets 32 huge pages in place of 16.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-cnf-hugepages
  labels:
    machineconfiguration.openshift.io/role: cnf
spec:
  kernelArguments:
    - hugepages=32
