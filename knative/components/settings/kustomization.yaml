# What differs from site to site. List this component last.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

# The one place where the image is set. The default is what the build in docs/install.md makes inside OpenShift.
images:
  - name: poolwarden
    newName: image-registry.openshift-image-registry.svc:5000/poolwarden/poolwarden
    newTag: latest
