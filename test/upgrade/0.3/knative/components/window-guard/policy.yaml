# Refuses the node controller's start of a node outside its pool's window. It needs no pod, so it holds while Poolwarden is down.
# An admission policy has no clock, but the API server stamps managedFields with the time of this very write before it asks.
# See docs/rules/window.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-window-guard
  labels:
    poolwarden.dev/rule: window
spec:
  # An error in this policy must never stop the updates of a cluster.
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
    # Removing the window, which anyone who may edit the pool can do, ends the guard at once.
    - name: pool-has-a-window
      expression: >-
        ['poolwarden.dev/window', 'poolwarden.dev/starts-until'].all(key, key in params.metadata.?annotations.orValue({}))
    - name: pool-is-not-ignored
      expression: params.metadata.?annotations[?'poolwarden.dev/ignore'].orValue('').lowerAscii() != 'true'
  variables:
    - name: pool
      expression: params.metadata.annotations
    - name: before
      expression: oldObject.metadata.?annotations[?'machineconfiguration.openshift.io/desiredConfig'].orValue('')
    - name: after
      expression: object.metadata.?annotations[?'machineconfiguration.openshift.io/desiredConfig'].orValue('')
    - name: newImage
      expression: >-
        oldObject.metadata.?annotations[?'machineconfiguration.openshift.io/desiredImage'].orValue('') !=
        object.metadata.?annotations[?'machineconfiguration.openshift.io/desiredImage'].orValue('')
    # By name, as the policy's copy of the pool may not have the new target yet.
    - name: ofThisPool
      expression: "'^rendered-' + params.metadata.name.replace('.', '[.]') + '-[0-9a-f]{32}$'"
    - name: starts
      expression: >-
        variables.before != '' && (variables.before != variables.after || variables.newImage) &&
        variables.after.matches(variables.ofThisPool)
    # A node that comes from another pool was not part of the forecast that found the target harmless.
    - name: passes
      expression: >-
        !variables.newImage && variables.before.matches(variables.ofThisPool) &&
        variables.after == variables.pool[?'poolwarden.dev/passing'].orValue('')
    - name: stamps
      expression: object.metadata.?managedFields.orValue([]).filter(entry, has(entry.time)).map(entry, timestamp(entry.time))
  validations:
    - expression: >-
        !variables.starts || variables.passes ||
        variables.stamps.all(stamp, stamp < timestamp(variables.pool['poolwarden.dev/starts-until']))
      messageExpression: "'The maintenance window of pool ' + params.metadata.name + ' is closed. See: poolwarden pools ' + params.metadata.name"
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
