# The guard refuses the node controller's start of a node that its pool does not admit. It needs no pod, so it holds while
# Poolwarden is down. The user's annotation closes a pool, and only Poolwarden's opens it, so a lost one starts nothing.
# See docs/rules/window.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-window-guard
  labels:
    poolwarden.dev/rule: window
  annotations:
    # A command may be newer than the installation. This tells it which of a pool's annotations the guard obeys.
    poolwarden.dev/obeys: poolwarden.dev/window poolwarden.dev/freeze poolwarden.dev/stopped poolwarden.dev/canary poolwarden.dev/after
spec:
  # An error in this policy must never stop the updates of a cluster. So no expression may fail, whatever a pool says.
  failurePolicy: Ignore
  paramKind:
    apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [nodes]
        operations: [UPDATE]
  matchConditions:
    - name: node-controller
      expression: request.userInfo.username == 'system:serviceaccount:openshift-machine-config-operator:machine-config-controller'
    # Release 0.3 had conditions with these names, which would turn stops off. An apply by another tool would keep them.
    - name: pool-has-a-window
      expression: "true"
    - name: pool-is-not-ignored
      expression: "true"
  variables:
    - name: pool
      expression: params.metadata.?annotations.orValue({})
    - name: before
      expression: oldObject.metadata.?annotations[?'machineconfiguration.openshift.io/desiredConfig'].orValue('')
    - name: after
      expression: object.metadata.?annotations[?'machineconfiguration.openshift.io/desiredConfig'].orValue('')
    - name: image
      expression: object.metadata.?annotations[?'machineconfiguration.openshift.io/desiredImage'].orValue('')
    - name: newImage
      expression: oldObject.metadata.?annotations[?'machineconfiguration.openshift.io/desiredImage'].orValue('') != variables.image
    # The pool is found by the config's name, as the policy's copy of the pool may not have the new target yet.
    - name: starts
      expression: >-
        variables.before != '' && (variables.before != variables.after || variables.newImage) &&
        variables.after.matches('^rendered-' + params.metadata.name.replace('.', '[.]') + '-[0-9a-f]{32}$')
    # Only a stop holds the control plane, or a pool that is ignored.
    - name: scheduled
      expression: >-
        variables.starts && variables.pool[?'poolwarden.dev/ignore'].orValue('').lowerAscii() != 'true' &&
        !(params.metadata.name in ['master', 'arbiter']) &&
        !('operator.machineconfiguration.openshift.io/required-for-upgrade' in params.metadata.?labels.orValue({}))
    # A policy has no clock. But the API server gives a changed key to its writer in managedFields, with the time of this write.
    - name: stamps
      expression: object.metadata.?managedFields.orValue([]).filter(entry, has(entry.time) && string(entry.time) < '9999')
    - name: key
      expression: "'f:machineconfiguration.openshift.io/' + (variables.before != variables.after ? 'desiredConfig' : 'desiredImage')"
    - name: own
      expression: variables.stamps.filter(entry, dyn(entry).?fieldsV1[?'f:metadata'][?'f:annotations'][?variables.key].hasValue())
    # Leaving image mode only removes a key, which gets no stamp. The kubelet's is at most five minutes old, so ten are added.
    - name: now
      expression: >-
        size(variables.stamps) == 0 ? 'unknown' : size(variables.own) > 0 ? string(variables.own[0].time) :
        string(variables.stamps.map(entry, timestamp(entry.time)).max() + duration('10m'))
    # Times are compared as text, which cannot fail. 'unknown' sorts after every time.
    - name: startsUntil
      expression: variables.pool[?'poolwarden.dev/starts-until'].orValue('')
    - name: isOpen
      expression: variables.startsUntil.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z$') && variables.now < variables.startsUntil
    # A node that runs another config than these was not part of the forecast that found the target harmless.
    - name: passes
      expression: >-
        !variables.newImage && variables.after == variables.pool[?'poolwarden.dev/passing'].orValue('') &&
        variables.before in variables.pool[?'poolwarden.dev/passing-from'].orValue('').split(' ')
    # "<until> <rendered config>[@<image>] [<node>]". With no node named, every node is admitted.
    - name: permit
      expression: variables.pool[?'poolwarden.dev/admits'].orValue('').split(' ')
    - name: isAdmitted
      expression: >-
        size(variables.permit) >= 2 && variables.permit[0].matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]{8}Z$') && variables.now < variables.permit[0] &&
        variables.permit[1] == variables.after + (variables.image == '' ? '' : '@' + variables.image) &&
        (size(variables.permit) == 2 || variables.permit.lastIndexOf(object.metadata.name) >= 2)
  validations:
    - expression: "!variables.starts || !('poolwarden.dev/stopped' in variables.pool)"
      messageExpression: "'Pool ' + params.metadata.name + ' is stopped. See: poolwarden pools ' + params.metadata.name"
    - expression: >-
        !variables.scheduled || !['poolwarden.dev/window', 'poolwarden.dev/freeze'].exists(key, key in variables.pool) ||
        variables.passes || variables.isOpen
      messageExpression: "'The maintenance window of pool ' + params.metadata.name + ' is closed. See: poolwarden pools ' + params.metadata.name"
    - expression: >-
        !variables.scheduled || !['poolwarden.dev/canary', 'poolwarden.dev/after'].exists(key, key in variables.pool) || variables.isAdmitted
      messageExpression: "'It is not yet the turn of this node. See: poolwarden pools ' + params.metadata.name"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-window-guard
  labels:
    poolwarden.dev/rule: window
spec:
  policyName: poolwarden-window-guard
  validationActions: [Deny]
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
---
# A person's pause on top of Poolwarden's changes nothing, and would be lifted with it. This says so, where the person sees it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-second-pause
  labels:
    poolwarden.dev/rule: window
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [machineconfiguration.openshift.io]
        apiVersions: [v1]
        resources: [machineconfigpools]
        operations: [UPDATE]
  matchConditions:
    - name: a-person
      expression: "!request.userInfo.username.startsWith('system:serviceaccount:')"
    # A policy cannot see the request, so it cannot tell a pause from any other write that changes nothing. This spares apply, diff and label.
    - name: oc-patch
      expression: request.?options.?fieldManager.orValue('') == 'kubectl-patch'
    # A pause that Poolwarden has yielded is someone else's, and that of a stopped pool stays anyway.
    - name: paused-by-poolwarden
      expression: >-
        oldObject.spec.?paused.orValue(false) && 'poolwarden.dev/hold' in oldObject.metadata.?annotations.orValue({}) &&
        !oldObject.metadata.annotations['poolwarden.dev/hold'].contains('"yielded":true') &&
        !('poolwarden.dev/stopped' in oldObject.metadata.annotations)
  validations:
    - expression: object != oldObject
      messageExpression: >-
        'This changes nothing. Poolwarden has paused pool ' + object.metadata.name + ', and will unpause it. To keep it paused: poolwarden stop ' + object.metadata.name
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-second-pause
  labels:
    poolwarden.dev/rule: window
spec:
  policyName: poolwarden-second-pause
  validationActions: [Deny]
