# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-os-build-rollout-machineconfigpools
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/rule: rollout
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - machineconfiguration.openshift.io
        apiVersions:
          - '*'
        resources:
          - machineconfigpools
        operations:
          - UPDATE
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-os-build'
  validations:
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata', 'spec'] || (k in dyn(oldObject)
        && dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in
        dyn(object)))
      message: Poolwarden may not change any top-level field except metadata, spec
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
        ['poolwarden.dev/rollout', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/rollout',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))
      message: >-
        Poolwarden may not change any annotation except poolwarden.dev/rollout, poolwarden.dev/hold,
        poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))
      message: Poolwarden may not change any label
      reason: Forbidden
    - expression: >-
        dyn(object).?spec.orValue({}).all(k, k in ['paused'] || (k in dyn(oldObject).?spec.orValue({}) &&
        dyn(object).?spec.orValue({})[k] == dyn(oldObject).?spec.orValue({})[k])) &&
        dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k in dyn(object).?spec.orValue({}))
      message: Poolwarden may change only spec.paused in a pool's spec
      reason: Forbidden
    - expression: >-
        !(dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)) ||
        ((oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii()
        == 'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))
      message: >-
        Poolwarden may pause a pool only if the pool is stopped or has the annotation
        poolwarden.dev/hold-until-image-ready=true, and is not part of the control plane, and must set the
        annotation poolwarden.dev/hold in the same write
      reason: Forbidden
    - expression: >-
        dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))
      message: >-
        Poolwarden may unpause a pool only if the annotation poolwarden.dev/hold shows that Poolwarden paused
        it
      reason: Forbidden
    - expression: >-
        !oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))
      message: Poolwarden may not unpause a stopped pool, or change or remove its annotation poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        !(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))
      message: >-
        Poolwarden may claim a pause with the annotation poolwarden.dev/hold only in the write that pauses the
        pool
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-os-build-rollout-machineconfigpools
  labels:
    app.kubernetes.io/component: os-build
    poolwarden.dev/rule: rollout
spec:
  policyName: poolwarden-os-build-rollout-machineconfigpools
  validationActions:
    - Deny
