# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: os-build-machineosbuilds-v1alpha1
  namespace: poolwarden
  labels:
    app.kubernetes.io/component: os-build
spec:
  mode: Reference
  serviceAccountName: poolwarden-os-build-source
  resources:
    - apiVersion: machineconfiguration.openshift.io/v1alpha1
      kind: MachineOSBuild
    - apiVersion: machineconfiguration.openshift.io/v1alpha1
      kind: MachineOSConfig
  sink:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: os-build
