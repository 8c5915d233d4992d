# Lets the function pool-paused ask OpenShift's Alertmanager, so that a new critical alert stops a canary. While it gets no
# answer, no canary has a permit. So list this component only on a cluster that has that Alertmanager.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target:
      group: serving.knative.dev
      kind: Service
      name: pool-paused
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: ALERTMANAGER_URL, value: "https://alertmanager-main.openshift-monitoring.svc:9094"}
