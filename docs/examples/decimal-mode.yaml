# The mode 644 is read as a decimal number, which is too large. The pool's config cannot be rendered.
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 50-worker-motd
  labels:
    machineconfiguration.openshift.io/role: worker
spec:
  config:
    ignition:
      version: 3.5.0
    storage:
      files:
        - path: /etc/motd
          mode: 644
          overwrite: true
          contents:
            source: data:,Welcome%0A
