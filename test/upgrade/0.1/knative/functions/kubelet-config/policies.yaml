# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-kubelet-config-rte-config-configmaps
  labels:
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
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-kubelet-config'
    - name: not-the-ledger
      expression: request.namespace != 'poolwarden'
  validations:
    - expression: object.metadata.name.startsWith('numaresourcesoperator-')
      message: Poolwarden may write only the exporter's ConfigMaps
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
      message: Poolwarden may write only config.yaml, the operator's labels and its own marker
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).all(k, k in ['metadata', 'data'] || (k in dyn(oldObject)
        && dyn(object)[k] == dyn(oldObject)[k])) && dyn(oldObject).all(k, k in ['metadata', 'data'] || k in
        dyn(object)))
      message: Poolwarden may change no section but metadata, data
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.orValue({}).all(k, k in ['annotations',
        'labels', 'generation', 'managedFields'] || (k in dyn(oldObject).?metadata.orValue({}) &&
        dyn(object).?metadata.orValue({})[k] == dyn(oldObject).?metadata.orValue({})[k])) &&
        dyn(oldObject).?metadata.orValue({}).all(k, k in ['annotations', 'labels', 'generation',
        'managedFields'] || k in dyn(object).?metadata.orValue({})))
      message: Poolwarden may change no owner or finalizer
      reason: Forbidden
    - expression: >-
        request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in [] || (k
        in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?annotations.orValue({})))
      message: Poolwarden may change no annotation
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
        Poolwarden may change no label but numaresourcesoperator.nodetopology.openshift.io/name,
        nodegroup.nodetopology.openshift.io/machineconfigpool
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-kubelet-config-rte-config-configmaps
  labels:
    poolwarden.dev/rule: rte-config
spec:
  policyName: poolwarden-kubelet-config-rte-config-configmaps
  validationActions:
    - Deny
