# All that `poolwarden what-if` and `poolwarden snapshot` read from a cluster. It can write nothing.
# WARNING: MachineConfigs hold the cluster's pull secret. Never give this role to a job that runs untrusted pull requests.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolwarden-what-if
rules:
  - apiGroups: [machineconfiguration.openshift.io]
    resources:
      - machineconfigs
      - machineconfigpools
      - kubeletconfigs
      - containerruntimeconfigs
      - machineosconfigs
      - machineosbuilds
    verbs: [get, list]
  - apiGroups: [operator.openshift.io]
    resources: [machineconfigurations, imagecontentsourcepolicies]
    verbs: [get, list]
  - apiGroups: [operator.openshift.io]
    resources: [networks]
    verbs: [list]
  - apiGroups: [config.openshift.io]
    resources:
      [
        clusterversions,
        featuregates,
        apiservers,
        networks,
        proxies,
        nodes,
        images,
        imagedigestmirrorsets,
        imagetagmirrorsets,
        clusterimagepolicies,
        imagepolicies,
      ]
    verbs: [list]
  - apiGroups: [performance.openshift.io]
    resources: [performanceprofiles]
    verbs: [list]
  - apiGroups: [tuned.openshift.io]
    resources: [tuneds]
    verbs: [list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  # Optional. It shows whether maintenance windows are in force.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [poolwarden-window-guard]
    verbs: [get]
  # Optional. They show a PodDisruptionBudget that would block a drain, and which control plane node updates last.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
