# For OpenShift before 4.17, which has no ValidatingAdmissionPolicy. docs/security.md says what is lost.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      group: admissionregistration.k8s.io
    patch: |
      $patch: delete
      apiVersion: admissionregistration.k8s.io/v1
      kind: Any
      metadata:
        name: any
