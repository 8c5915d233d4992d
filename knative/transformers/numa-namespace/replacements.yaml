apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: numa-namespace
replacements:
  - source:
      kind: ConfigMap
      name: numa-namespace
      fieldPath: data.namespace
    targets:
      - select:
          group: rbac.authorization.k8s.io
          labelSelector: poolwarden.dev/numa-namespace
        fieldPaths:
          - metadata.namespace
      - select:
          kind: Service
          labelSelector: poolwarden.dev/numa-namespace
        fieldPaths:
          - spec.template.spec.containers.0.env.[name=NUMA_NAMESPACE].value
      - select:
          kind: ValidatingAdmissionPolicy
          labelSelector: poolwarden.dev/numa-namespace
        fieldPaths:
          - spec.matchConstraints.namespaceSelector.matchLabels.[kubernetes.io/metadata.name]
      - select:
          kind: ApiServerSource
          labelSelector: poolwarden.dev/numa-namespace
        fieldPaths:
          - spec.namespaceSelector.matchLabels.[kubernetes.io/metadata.name]
