# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - service.yaml
  - sources.yaml
  - rbac.yaml
  - policies.yaml
