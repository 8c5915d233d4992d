# What differs from site to site. List this component last.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

# The one place where the image is set. The default is what the build in docs/install.md makes inside OpenShift.
images:
  - name: poolwarden
    newName: image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden
    newTag: latest

resources:
  - numa-namespace.yaml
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
