# Adds the standard labels, the default image and the default NUMA namespace. List this component last.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

# The default is the name that a build inside OpenShift gives. docs/install.md shows how a site sets its own.
images:
  - name: poolwarden
    newName: image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden
    newTag: latest

resources:
  - numa-namespace.yaml
components:
  - ../release
transformers:
  - ../../transformers/numa-namespace
