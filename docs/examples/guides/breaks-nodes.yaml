# For the rehearsal only. The annotation tells its stand-ins that a node which boots this change loses its storage daemon.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-worker-bad-kernel
  labels:
    machineconfiguration.openshift.io/role: worker
  annotations:
    stand-in.example.com/breaks: daemon-unready
spec:
  kernelArguments:
    - module_blacklist=nvme
