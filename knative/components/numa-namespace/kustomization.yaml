# Prefer transformers/numa-namespace. The kustomize in oc 4.14 to 4.17 runs a component before the generator beside it,
# so this one would copy the old namespace. It removes the ConfigMap too, so that such a build fails at the generator.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
transformers:
  - ../../transformers/numa-namespace
  - remove.yaml
