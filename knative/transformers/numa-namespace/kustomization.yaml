# Copies the namespace from the ConfigMap numa-namespace to every role, function, source and policy that depends on it.
# List it under `transformers`, which every kustomize runs after the generator that sets the namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - replacements.yaml
