# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-pods
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - ''
        apiVersions:
          - '*'
        resources:
          - pods
        operations:
          - DELETE
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-mcd-pod'
  validations:
    - expression: >-
        oldObject.metadata.name.startsWith('machine-config-daemon-') && request.namespace.endsWith('-upgrade')
        && oldObject.metadata.?labels[?'hypershift.openshift.io/managed'].orValue('') == 'true' &&
        !has(oldObject.metadata.ownerReferences)
      message: Poolwarden may delete only HyperShift's upgrade pods
      reason: Forbidden
    - expression: oldObject.?status.?phase.orValue('') in ['Failed', 'Succeeded']
      message: Poolwarden may delete only a pod that has ended
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-pods
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
spec:
  policyName: poolwarden-mcd-pod-upgrade-pod-pods
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-nodes
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - ''
        apiVersions:
          - '*'
        resources:
          - nodes
        operations:
          - UPDATE
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-mcd-pod'
  validations:
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata'] || (k in dyn(oldObject) &&
        dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata'] || k in dyn(object)))
      message: Poolwarden may not change any top-level field except metadata
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations',
        'labels', 'generation', 'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) &&
        dyn(object).?metadata.orValue({})[k] == dyn(oldObject).?metadata.orValue({})[k])) &&
        dyn(oldObject).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || k in dyn(object).?metadata.orValue({})))
      message: Poolwarden may not change any owner or finalizer
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/nudged-at'] || (k in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/nudged-at'] || k in
        dyn(object).?metadata.?annotations.orValue({})))
      message: Poolwarden may not change any annotation except poolwarden.dev/nudged-at
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))
      message: Poolwarden may not change any label
      reason: Forbidden
    - expression: oldObject.metadata.?labels[?'hypershift.openshift.io/nodePool'].hasValue()
      message: Poolwarden may annotate only the nodes of a HyperShift NodePool
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-mcd-pod-upgrade-pod-nodes
  labels:
    app.kubernetes.io/component: mcd-pod
    poolwarden.dev/rule: upgrade-pod
spec:
  policyName: poolwarden-mcd-pod-upgrade-pod-nodes
  validationActions:
    - Deny
