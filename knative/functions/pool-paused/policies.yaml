# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-pool-paused-rte-config-configmaps
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rte-config
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - ''
        apiVersions:
          - '*'
        resources:
          - configmaps
        operations:
          - CREATE
          - UPDATE
          - DELETE
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - poolwarden
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-pool-paused'
  validations:
    - expression: request.operation != 'DELETE'
      message: Poolwarden may delete no ConfigMap
      reason: Forbidden
    - expression: object.metadata.name.startsWith('numaresourcesoperator-')
      message: Poolwarden may write only the topology exporter's ConfigMaps
      reason: Forbidden
    - expression: >-
        request.operation == 'CREATE' ? (dyn(object).all(k, k in ['apiVersion', 'kind', 'metadata', 'data'])
        && !has(object.metadata.ownerReferences) && !has(object.metadata.finalizers) &&
        object.metadata.?annotations.orValue({}).all(k, k == 'poolwarden.dev/managed') &&
        object.metadata.?labels.orValue({}).all(k, k in
        ['numaresourcesoperator.nodetopology.openshift.io/name',
        'nodegroup.nodetopology.openshift.io/machineconfigpool']) && object.?data.orValue({}).all(k, k ==
        'config.yaml')) : (dyn(object).?data.orValue({}).all(k, k in ['config.yaml'] || (k in
        dyn(oldObject).?data.orValue({}) && dyn(object).?data.orValue({})[k] ==
        dyn(oldObject).?data.orValue({})[k])) && dyn(oldObject).?data.orValue({}).all(k, k in ['config.yaml']
        || k in dyn(object).?data.orValue({})))
      message: >-
        Poolwarden may write only config.yaml, the NUMA operator's labels and the annotation
        poolwarden.dev/managed
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata', 'data'] || (k in dyn(oldObject)
        && dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata', 'data'] || k in
        dyn(object)))
      message: Poolwarden may not change any top-level field except metadata, data
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations',
        'labels', 'generation', 'managedFields', 'ownerReferences'] || (k in
        dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k] ==
        dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields', 'ownerReferences'] || k in
        dyn(object).?metadata.orValue({})))
      message: Poolwarden may not change any finalizer
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/managed'] || (k in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/managed'] || k in
        dyn(object).?metadata.?annotations.orValue({})))
      message: Poolwarden may not change any annotation except poolwarden.dev/managed
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in
        ['numaresourcesoperator.nodetopology.openshift.io/name',
        'nodegroup.nodetopology.openshift.io/machineconfigpool'] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in
        ['numaresourcesoperator.nodetopology.openshift.io/name',
        'nodegroup.nodetopology.openshift.io/machineconfigpool'] || k in
        dyn(object).?metadata.?labels.orValue({})))
      message: >-
        Poolwarden may not change any label except numaresourcesoperator.nodetopology.openshift.io/name,
        nodegroup.nodetopology.openshift.io/machineconfigpool
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).metadata.?ownerReferences.orValue([]) ==
        dyn(oldObject).metadata.?ownerReferences.orValue([]) &&
        object.metadata.?annotations[?'poolwarden.dev/managed'].orValue('absent') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/managed'].orValue('absent')) ||
        (object.metadata.?annotations[?'poolwarden.dev/managed'].orValue('absent') == 'true' &&
        size(dyn(object).metadata.?ownerReferences.orValue([])) <
        size(dyn(oldObject).metadata.?ownerReferences.orValue([])) &&
        dyn(oldObject).metadata.?ownerReferences.orValue([]).filter(o, o.kind != 'KubeletConfig' || o in
        dyn(object).metadata.?ownerReferences.orValue([])) ==
        dyn(object).metadata.?ownerReferences.orValue([]))
      message: >-
        Poolwarden may add the annotation poolwarden.dev/managed only in a write that removes a KubeletConfig
        from the owners, and may change no other owner
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-pool-paused-rte-config-configmaps
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rte-config
spec:
  policyName: poolwarden-pool-paused-rte-config-configmaps
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-pool-paused-numa-status-numaresourcesoperators
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: numa-status
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - nodetopology.openshift.io
        apiVersions:
          - '*'
        resources:
          - numaresourcesoperators/status
        operations:
          - UPDATE
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-pool-paused'
  validations:
    - expression: >-
        dyn(object).?status.orValue({}).all(k, k in ['conditions', 'machineconfigpools', 'nodeGroups',
        'daemonsets', 'relatedObjects'] || (k in dyn(oldObject).?status.orValue({}) &&
        dyn(object).?status.orValue({})[k] == dyn(oldObject).?status.orValue({})[k])) &&
        dyn(oldObject).?status.orValue({}).all(k, k in ['conditions', 'machineconfigpools', 'nodeGroups',
        'daemonsets', 'relatedObjects'] || k in dyn(object).?status.orValue({}))
      message: Poolwarden may change only the lists in the status
      reason: Forbidden
    - expression: >-
        [dyn(object).?status.?conditions.orValue([]).map(e, e)].all(kept,
        dyn(oldObject).?status.?conditions.orValue([]).filter(e, e in kept || !(e.type ==
        'MachineConfigPoolPaused' && e.?reason.orValue('') == 'ReportedByPoolwarden')).map(e, e) == kept)
      message: >-
        Poolwarden may remove the condition MachineConfigPoolPaused that it added itself, and may change no
        other condition
      reason: Forbidden
    - expression: >-
        [dyn(object).?status.?machineconfigpools.orValue([]).map(e, [e.?name, e.?selector, e.?conditions,
        e.?daemonsets])].all(kept, dyn(oldObject).?status.?machineconfigpools.orValue([]).filter(e, [e.?name,
        e.?selector, e.?conditions, e.?daemonsets] in kept ||
        !(!dyn(oldObject).?spec.?nodeGroups.orValue([]).exists(g, '' + g.?poolName.orValue('') ==
        e.name))).map(e, [e.?name, e.?selector, e.?conditions, e.?daemonsets]) == kept)
      message: >-
        Poolwarden may add nothing to status.machineconfigpools, and may remove only the entries of a node
        group that no longer exists
      reason: Forbidden
    - expression: >-
        [dyn(object).?status.?nodeGroups.orValue([]).map(e, [e.?name, e.?selector, e.?conditions,
        e.?daemonsets])].all(kept, dyn(oldObject).?status.?nodeGroups.orValue([]).filter(e, [e.?name,
        e.?selector, e.?conditions, e.?daemonsets] in kept ||
        !(!dyn(oldObject).?spec.?nodeGroups.orValue([]).exists(g, '' + g.?poolName.orValue('') ==
        e.selector))).map(e, [e.?name, e.?selector, e.?conditions, e.?daemonsets]) == kept)
      message: >-
        Poolwarden may add nothing to status.nodeGroups, and may remove only the entries of a node group that
        no longer exists
      reason: Forbidden
    - expression: >-
        [dyn(object).?status.?daemonsets.orValue([]).map(e, e)].all(kept,
        dyn(oldObject).?status.?daemonsets.orValue([]).filter(e, e in kept ||
        !(!dyn(oldObject).?spec.?nodeGroups.orValue([]).exists(g, 'numaresourcesoperator-' +
        g.?poolName.orValue('') == e.name))).map(e, e) == kept)
      message: >-
        Poolwarden may add nothing to status.daemonsets, and may remove only the entries of a node group that
        no longer exists
      reason: Forbidden
    - expression: >-
        [dyn(object).?status.?relatedObjects.orValue([]).map(e, e)].all(kept,
        dyn(oldObject).?status.?relatedObjects.orValue([]).filter(e, e in kept || !(e.resource == 'daemonsets'
        && !dyn(oldObject).?spec.?nodeGroups.orValue([]).exists(g, 'numaresourcesoperator-' +
        g.?poolName.orValue('') == e.name))).map(e, e) == kept)
      message: >-
        Poolwarden may add nothing to status.relatedObjects, and may remove only the entries of a node group
        that no longer exists
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-pool-paused-numa-status-numaresourcesoperators
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: numa-status
spec:
  policyName: poolwarden-pool-paused-numa-status-numaresourcesoperators
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-pool-paused-rollout-machineconfigpools
  labels:
    app.kubernetes.io/component: pool-paused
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
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-pool-paused'
  variables:
    - name: allowedBySibling
      expression: >-
        request.operation in ["UPDATE"] && (request.operation != 'UPDATE' || (dyn(object).all(k, k in
        ['metadata', 'spec'] || (k in dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) &&
        dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in dyn(object)))) && (request.operation !=
        'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k]
        == dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields'] || k in dyn(object).?metadata.orValue({}))))
        && (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/starts-until', 'poolwarden.dev/passing', 'poolwarden.dev/passing-from',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/starts-until',
        'poolwarden.dev/passing', 'poolwarden.dev/passing-from', 'poolwarden.dev/hold',
        'poolwarden.dev/stopped'] || k in dyn(object).?metadata.?annotations.orValue({})))) &&
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) && (dyn(object).?spec.orValue({}).all(k, k in ['paused']
        || (k in dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k
        in dyn(object).?spec.orValue({}))) && (!(dyn(object).?spec.?paused.orValue(false) &&
        !dyn(oldObject).?spec.?paused.orValue(false)) || ((['poolwarden.dev/window',
        'poolwarden.dev/freeze'].exists(key, key in oldObject.metadata.?annotations.orValue({})) ||
        oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii() ==
        'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) &&
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) &&
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))) ||
        request.operation in ["UPDATE"] && (request.operation != 'UPDATE' || (dyn(object).all(k, k in
        ['metadata', 'spec'] || (k in dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) &&
        dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in dyn(object)))) && (request.operation !=
        'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k]
        == dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields'] || k in dyn(object).?metadata.orValue({}))))
        && (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/starts-until', 'poolwarden.dev/passing', 'poolwarden.dev/passing-from',
        'poolwarden.dev/admits', 'poolwarden.dev/soak', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k
        in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/starts-until',
        'poolwarden.dev/passing', 'poolwarden.dev/passing-from', 'poolwarden.dev/admits',
        'poolwarden.dev/soak', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))) && (request.operation != 'UPDATE' ||
        (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) && (dyn(object).?spec.orValue({}).all(k, k in ['paused']
        || (k in dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k
        in dyn(object).?spec.orValue({}))) && (!(dyn(object).?spec.?paused.orValue(false) &&
        !dyn(oldObject).?spec.?paused.orValue(false)) || ((['poolwarden.dev/canary',
        'poolwarden.dev/after'].exists(key, key in oldObject.metadata.?annotations.orValue({})) ||
        object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) && !(oldObject.metadata.name in
        ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) &&
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) &&
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)))
  validations:
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata', 'spec'] || (k in
        dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata',
        'spec'] || k in dyn(object)))) || variables.allowedBySibling
      message: Poolwarden may not change any top-level field except metadata, spec
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations',
        'labels', 'generation', 'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) &&
        dyn(object).?metadata.orValue({})[k] == dyn(oldObject).?metadata.orValue({})[k])) &&
        dyn(oldObject).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || k in dyn(object).?metadata.orValue({})))) || variables.allowedBySibling
      message: Poolwarden may not change any owner or finalizer
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/rollout', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/rollout',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))) || variables.allowedBySibling
      message: >-
        Poolwarden may not change any annotation except poolwarden.dev/rollout, poolwarden.dev/hold,
        poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) || variables.allowedBySibling
      message: Poolwarden may not change any label
      reason: Forbidden
    - expression: >-
        (dyn(object).?spec.orValue({}).all(k, k in ['paused'] || (k in dyn(oldObject).?spec.orValue({}) &&
        dyn(object).?spec.orValue({})[k] == dyn(oldObject).?spec.orValue({})[k])) &&
        dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k in dyn(object).?spec.orValue({}))) ||
        variables.allowedBySibling
      message: Poolwarden may change only spec.paused in a pool's spec
      reason: Forbidden
    - expression: >-
        (!(dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)) ||
        ((oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii()
        == 'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may pause a pool only if the pool is stopped or has the annotation
        poolwarden.dev/hold-until-image-ready=true, and is not part of the control plane, and must set the
        annotation poolwarden.dev/hold in the same write
      reason: Forbidden
    - expression: >-
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may unpause a pool only if the annotation poolwarden.dev/hold shows that Poolwarden paused
        it
      reason: Forbidden
    - expression: >-
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) ||
        variables.allowedBySibling
      message: Poolwarden may not unpause a stopped pool, or change or remove its annotation poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may claim a pause with the annotation poolwarden.dev/hold only in the write that pauses the
        pool
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-pool-paused-rollout-machineconfigpools
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: rollout
spec:
  policyName: poolwarden-pool-paused-rollout-machineconfigpools
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-pool-paused-window-machineconfigpools
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: window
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
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-pool-paused'
  variables:
    - name: allowedBySibling
      expression: >-
        request.operation in ["UPDATE"] && (request.operation != 'UPDATE' || (dyn(object).all(k, k in
        ['metadata', 'spec'] || (k in dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) &&
        dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in dyn(object)))) && (request.operation !=
        'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k]
        == dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields'] || k in dyn(object).?metadata.orValue({}))))
        && (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/rollout', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/rollout',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))) && (request.operation != 'UPDATE' ||
        (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) && (dyn(object).?spec.orValue({}).all(k, k in ['paused']
        || (k in dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k
        in dyn(object).?spec.orValue({}))) && (!(dyn(object).?spec.?paused.orValue(false) &&
        !dyn(oldObject).?spec.?paused.orValue(false)) ||
        ((oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii()
        == 'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) &&
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) &&
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))) ||
        request.operation in ["UPDATE"] && (request.operation != 'UPDATE' || (dyn(object).all(k, k in
        ['metadata', 'spec'] || (k in dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) &&
        dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in dyn(object)))) && (request.operation !=
        'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k]
        == dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields'] || k in dyn(object).?metadata.orValue({}))))
        && (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/starts-until', 'poolwarden.dev/passing', 'poolwarden.dev/passing-from',
        'poolwarden.dev/admits', 'poolwarden.dev/soak', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k
        in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/starts-until',
        'poolwarden.dev/passing', 'poolwarden.dev/passing-from', 'poolwarden.dev/admits',
        'poolwarden.dev/soak', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))) && (request.operation != 'UPDATE' ||
        (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) && (dyn(object).?spec.orValue({}).all(k, k in ['paused']
        || (k in dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k
        in dyn(object).?spec.orValue({}))) && (!(dyn(object).?spec.?paused.orValue(false) &&
        !dyn(oldObject).?spec.?paused.orValue(false)) || ((['poolwarden.dev/canary',
        'poolwarden.dev/after'].exists(key, key in oldObject.metadata.?annotations.orValue({})) ||
        object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) && !(oldObject.metadata.name in
        ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) &&
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) &&
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)))
  validations:
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata', 'spec'] || (k in
        dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata',
        'spec'] || k in dyn(object)))) || variables.allowedBySibling
      message: Poolwarden may not change any top-level field except metadata, spec
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations',
        'labels', 'generation', 'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) &&
        dyn(object).?metadata.orValue({})[k] == dyn(oldObject).?metadata.orValue({})[k])) &&
        dyn(oldObject).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || k in dyn(object).?metadata.orValue({})))) || variables.allowedBySibling
      message: Poolwarden may not change any owner or finalizer
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/starts-until', 'poolwarden.dev/passing', 'poolwarden.dev/passing-from',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/starts-until',
        'poolwarden.dev/passing', 'poolwarden.dev/passing-from', 'poolwarden.dev/hold',
        'poolwarden.dev/stopped'] || k in dyn(object).?metadata.?annotations.orValue({})))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may not change any annotation except poolwarden.dev/starts-until, poolwarden.dev/passing,
        poolwarden.dev/passing-from, poolwarden.dev/hold, poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) || variables.allowedBySibling
      message: Poolwarden may not change any label
      reason: Forbidden
    - expression: >-
        (dyn(object).?spec.orValue({}).all(k, k in ['paused'] || (k in dyn(oldObject).?spec.orValue({}) &&
        dyn(object).?spec.orValue({})[k] == dyn(oldObject).?spec.orValue({})[k])) &&
        dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k in dyn(object).?spec.orValue({}))) ||
        variables.allowedBySibling
      message: Poolwarden may change only spec.paused in a pool's spec
      reason: Forbidden
    - expression: >-
        (!(dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)) ||
        ((['poolwarden.dev/window', 'poolwarden.dev/freeze'].exists(key, key in
        oldObject.metadata.?annotations.orValue({})) ||
        oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii() ==
        'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may pause a pool only if the pool is stopped or has the annotation poolwarden.dev/window or
        poolwarden.dev/freeze, or the annotation poolwarden.dev/hold-until-image-ready=true, and is not part
        of the control plane, and must set the annotation poolwarden.dev/hold in the same write
      reason: Forbidden
    - expression: >-
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may unpause a pool only if the annotation poolwarden.dev/hold shows that Poolwarden paused
        it
      reason: Forbidden
    - expression: >-
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) ||
        variables.allowedBySibling
      message: Poolwarden may not unpause a stopped pool, or change or remove its annotation poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may claim a pause with the annotation poolwarden.dev/hold only in the write that pauses the
        pool
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-pool-paused-window-machineconfigpools
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: window
spec:
  policyName: poolwarden-pool-paused-window-machineconfigpools
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-pool-paused-canary-machineconfigpools
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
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
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-pool-paused'
  variables:
    - name: allowedBySibling
      expression: >-
        request.operation in ["UPDATE"] && (request.operation != 'UPDATE' || (dyn(object).all(k, k in
        ['metadata', 'spec'] || (k in dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) &&
        dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in dyn(object)))) && (request.operation !=
        'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k]
        == dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields'] || k in dyn(object).?metadata.orValue({}))))
        && (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/rollout', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/rollout',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))) && (request.operation != 'UPDATE' ||
        (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) && (dyn(object).?spec.orValue({}).all(k, k in ['paused']
        || (k in dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k
        in dyn(object).?spec.orValue({}))) && (!(dyn(object).?spec.?paused.orValue(false) &&
        !dyn(oldObject).?spec.?paused.orValue(false)) ||
        ((oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii()
        == 'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) &&
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) &&
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))) ||
        request.operation in ["UPDATE"] && (request.operation != 'UPDATE' || (dyn(object).all(k, k in
        ['metadata', 'spec'] || (k in dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) &&
        dyn(oldObject).all(k, k in ['metadata', 'spec'] || k in dyn(object)))) && (request.operation !=
        'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) && dyn(object).?metadata.orValue({})[k]
        == dyn(oldObject).?metadata.orValue({})[k])) && dyn(oldObject).?metadata.orValue({}).all(k, k in
        ['annotations', 'labels', 'generation', 'managedFields'] || k in dyn(object).?metadata.orValue({}))))
        && (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/starts-until', 'poolwarden.dev/passing', 'poolwarden.dev/passing-from',
        'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k in
        dyn(oldObject).?metadata.?annotations.orValue({}) && dyn(object).?metadata.?annotations.orValue({})[k]
        == dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/starts-until',
        'poolwarden.dev/passing', 'poolwarden.dev/passing-from', 'poolwarden.dev/hold',
        'poolwarden.dev/stopped'] || k in dyn(object).?metadata.?annotations.orValue({})))) &&
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) && (dyn(object).?spec.orValue({}).all(k, k in ['paused']
        || (k in dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k
        in dyn(object).?spec.orValue({}))) && (!(dyn(object).?spec.?paused.orValue(false) &&
        !dyn(oldObject).?spec.?paused.orValue(false)) || ((['poolwarden.dev/window',
        'poolwarden.dev/freeze'].exists(key, key in oldObject.metadata.?annotations.orValue({})) ||
        oldObject.metadata.?annotations[?'poolwarden.dev/hold-until-image-ready'].orValue('').lowerAscii() ==
        'true' || object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) &&
        !(oldObject.metadata.name in ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) &&
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) &&
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)))
  validations:
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata', 'spec'] || (k in
        dyn(oldObject) && dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata',
        'spec'] || k in dyn(object)))) || variables.allowedBySibling
      message: Poolwarden may not change any top-level field except metadata, spec
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations',
        'labels', 'generation', 'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) &&
        dyn(object).?metadata.orValue({})[k] == dyn(oldObject).?metadata.orValue({})[k])) &&
        dyn(oldObject).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || k in dyn(object).?metadata.orValue({})))) || variables.allowedBySibling
      message: Poolwarden may not change any owner or finalizer
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in
        ['poolwarden.dev/starts-until', 'poolwarden.dev/passing', 'poolwarden.dev/passing-from',
        'poolwarden.dev/admits', 'poolwarden.dev/soak', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || (k
        in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/starts-until',
        'poolwarden.dev/passing', 'poolwarden.dev/passing-from', 'poolwarden.dev/admits',
        'poolwarden.dev/soak', 'poolwarden.dev/hold', 'poolwarden.dev/stopped'] || k in
        dyn(object).?metadata.?annotations.orValue({})))) || variables.allowedBySibling
      message: >-
        Poolwarden may not change any annotation except poolwarden.dev/starts-until, poolwarden.dev/passing,
        poolwarden.dev/passing-from, poolwarden.dev/admits, poolwarden.dev/soak, poolwarden.dev/hold,
        poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        (request.operation != 'UPDATE' || (dyn(object).?metadata.?labels.orValue({}).all(k, k in [] || (k in
        dyn(oldObject).?metadata.?labels.orValue({}) && dyn(object).?metadata.?labels.orValue({})[k] ==
        dyn(oldObject).?metadata.?labels.orValue({})[k])) &&
        dyn(oldObject).?metadata.?labels.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?labels.orValue({})))) || variables.allowedBySibling
      message: Poolwarden may not change any label
      reason: Forbidden
    - expression: >-
        (dyn(object).?spec.orValue({}).all(k, k in ['paused'] || (k in dyn(oldObject).?spec.orValue({}) &&
        dyn(object).?spec.orValue({})[k] == dyn(oldObject).?spec.orValue({})[k])) &&
        dyn(oldObject).?spec.orValue({}).all(k, k in ['paused'] || k in dyn(object).?spec.orValue({}))) ||
        variables.allowedBySibling
      message: Poolwarden may change only spec.paused in a pool's spec
      reason: Forbidden
    - expression: >-
        (!(dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false)) ||
        ((['poolwarden.dev/canary', 'poolwarden.dev/after'].exists(key, key in
        oldObject.metadata.?annotations.orValue({})) ||
        object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue()) && !(oldObject.metadata.name in
        ['master', 'arbiter']) &&
        !oldObject.metadata.?labels[?'operator.machineconfiguration.openshift.io/required-for-upgrade'].hasValue()
        && (object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may pause a pool only if the pool is stopped or has the annotation poolwarden.dev/canary or
        poolwarden.dev/after, and is not part of the control plane, and must set the annotation
        poolwarden.dev/hold in the same write
      reason: Forbidden
    - expression: >-
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true'))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may unpause a pool only if the annotation poolwarden.dev/hold shows that Poolwarden paused
        it
      reason: Forbidden
    - expression: >-
        (!oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() ||
        (object.metadata.?annotations[?'poolwarden.dev/stopped'].hasValue() &&
        object.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') ==
        oldObject.metadata.?annotations[?'poolwarden.dev/stopped'].orValue('') &&
        (dyn(object).?spec.?paused.orValue(false) || !dyn(oldObject).?spec.?paused.orValue(false)))) ||
        variables.allowedBySibling
      message: Poolwarden may not unpause a stopped pool, or change or remove its annotation poolwarden.dev/stopped
      reason: Forbidden
    - expression: >-
        (!(object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !object.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('') != '' &&
        !oldObject.metadata.?annotations[?'poolwarden.dev/hold'].orValue('').contains('"yielded":true')) ||
        (dyn(object).?spec.?paused.orValue(false) && !dyn(oldObject).?spec.?paused.orValue(false))) ||
        variables.allowedBySibling
      message: >-
        Poolwarden may claim a pause with the annotation poolwarden.dev/hold only in the write that pauses the
        pool
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-pool-paused-canary-machineconfigpools
  labels:
    app.kubernetes.io/component: pool-paused
    poolwarden.dev/rule: canary
spec:
  policyName: poolwarden-pool-paused-canary-machineconfigpools
  validationActions:
    - Deny
