# For a HyperShift hosted cluster. Apply it there, not on the management cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
components:
  - ../../functions/mcd-pod
  - ../../components/settings
