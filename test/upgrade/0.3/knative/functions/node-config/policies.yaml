# Generated from functions/ and the access of each rule by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-node-config-latency-profile-machineconfigs
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - machineconfiguration.openshift.io
        apiVersions:
          - '*'
        resources:
          - machineconfigs
        operations:
          - UPDATE
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-node-config'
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
        request.operation != 'UPDATE' || (dyn(object).?metadata.?annotations.orValue({}).all(k, k in [] || (k
        in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in [] || k in
        dyn(object).?metadata.?annotations.orValue({})))
      message: Poolwarden may not change any annotation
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
        dyn(object).?spec.orValue({}).all(k, k in ['config'] || (k in dyn(oldObject).?spec.orValue({}) &&
        dyn(object).?spec.orValue({})[k] == dyn(oldObject).?spec.orValue({})[k])) &&
        dyn(oldObject).?spec.orValue({}).all(k, k in ['config'] || k in dyn(object).?spec.orValue({}))
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
    - expression: >-
        dyn(object).?spec.?config.orValue({}).all(k, k in ['storage'] || (k in
        dyn(oldObject).?spec.?config.orValue({}) && dyn(object).?spec.?config.orValue({})[k] ==
        dyn(oldObject).?spec.?config.orValue({})[k])) && dyn(oldObject).?spec.?config.orValue({}).all(k, k in
        ['storage'] || k in dyn(object).?spec.?config.orValue({}))
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
    - expression: >-
        dyn(object).?spec.?config.?storage.orValue({}).all(k, k in ['files'] || (k in
        dyn(oldObject).?spec.?config.?storage.orValue({}) && dyn(object).?spec.?config.?storage.orValue({})[k]
        == dyn(oldObject).?spec.?config.?storage.orValue({})[k])) &&
        dyn(oldObject).?spec.?config.?storage.orValue({}).all(k, k in ['files'] || k in
        dyn(object).?spec.?config.?storage.orValue({}))
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
    - expression: >-
        dyn(object).spec.config.storage.files.map(f, f.path == '/etc/kubernetes/kubelet.conf' ? dyn(f.path) :
        f) == dyn(oldObject).spec.config.storage.files.map(f, f.path == '/etc/kubernetes/kubelet.conf' ?
        dyn(f.path) : f) && size(dyn(object).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')) == 1
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
    - expression: >-
        dyn(object).spec.config.storage.files.filter(f, f.path == '/etc/kubernetes/kubelet.conf')[0].all(k, k
        in ['contents'] || (k in dyn(oldObject).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0] && dyn(object).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0][k] == dyn(oldObject).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0][k])) && dyn(oldObject).spec.config.storage.files.filter(f, f.path
        == '/etc/kubernetes/kubelet.conf')[0].all(k, k in ['contents'] || k in
        dyn(object).spec.config.storage.files.filter(f, f.path == '/etc/kubernetes/kubelet.conf')[0])
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
    - expression: >-
        dyn(object).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0].contents.all(k, k in ['source'] || (k in
        dyn(oldObject).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0].contents && dyn(object).spec.config.storage.files.filter(f, f.path
        == '/etc/kubernetes/kubelet.conf')[0].contents[k] ==
        dyn(oldObject).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0].contents[k])) && dyn(oldObject).spec.config.storage.files.filter(f,
        f.path == '/etc/kubernetes/kubelet.conf')[0].contents.all(k, k in ['source'] || k in
        dyn(object).spec.config.storage.files.filter(f, f.path == '/etc/kubernetes/kubelet.conf')[0].contents)
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
    - expression: >-
        dyn(object).spec.config.storage.files.filter(f, f.path ==
        '/etc/kubernetes/kubelet.conf')[0].contents.source.startsWith('data:text/plain')
      message: Poolwarden may change only the contents of the file /etc/kubernetes/kubelet.conf
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-node-config-latency-profile-machineconfigs
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
spec:
  policyName: poolwarden-node-config-latency-profile-machineconfigs
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-node-config-latency-profile-nodes
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - config.openshift.io
        apiVersions:
          - '*'
        resources:
          - nodes
        operations:
          - UPDATE
  matchConditions:
    - name: our-account
      expression: request.userInfo.username == 'system:serviceaccount:poolwarden:poolwarden-node-config'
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
        ['poolwarden.dev/latency-step'] || (k in dyn(oldObject).?metadata.?annotations.orValue({}) &&
        dyn(object).?metadata.?annotations.orValue({})[k] ==
        dyn(oldObject).?metadata.?annotations.orValue({})[k])) &&
        dyn(oldObject).?metadata.?annotations.orValue({}).all(k, k in ['poolwarden.dev/latency-step'] || k in
        dyn(object).?metadata.?annotations.orValue({})))
      message: Poolwarden may not change any annotation except poolwarden.dev/latency-step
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
        dyn(object).?spec.orValue({}).all(k, k in ['workerLatencyProfile'] || (k in
        dyn(oldObject).?spec.orValue({}) && dyn(object).?spec.orValue({})[k] ==
        dyn(oldObject).?spec.orValue({})[k])) && dyn(oldObject).?spec.orValue({}).all(k, k in
        ['workerLatencyProfile'] || k in dyn(object).?spec.orValue({}))
      message: Poolwarden may change only spec.workerLatencyProfile
      reason: Forbidden
    - expression: >-
        dyn(object).?spec.?workerLatencyProfile.orValue('') ==
        dyn(oldObject).?spec.?workerLatencyProfile.orValue('') ||
        oldObject.metadata.?annotations[?'poolwarden.dev/target-latency-profile'].hasValue()
      message: >-
        Poolwarden may change spec.workerLatencyProfile only while the annotation
        poolwarden.dev/target-latency-profile is set
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-node-config-latency-profile-nodes
  labels:
    app.kubernetes.io/component: node-config
    poolwarden.dev/rule: latency-profile
spec:
  policyName: poolwarden-node-config-latency-profile-nodes
  validationActions:
    - Deny
