# Poolwarden's other admission policies limit Poolwarden itself. This one limits the NUMA operator and the garbage
# collector. While a pool is paused, they may not change the topology settings in the topology exporter's ConfigMap for
# that pool, and may not create or delete that ConfigMap. See docs/rules/rte-config.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-rte-hold
  labels:
    poolwarden.dev/rule: rte-config
    poolwarden.dev/numa-namespace: "true"
spec:
  # An error in this policy must never stop the NUMA operator.
  failurePolicy: Ignore
  paramKind:
    apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        operations: [CREATE, UPDATE, DELETE]
    namespaceSelector:
      matchLabels:
        # Set by components/settings.
        kubernetes.io/metadata.name: openshift-numaresources
    objectSelector:
      matchExpressions:
        - key: nodegroup.nodetopology.openshift.io/machineconfigpool
          operator: Exists
  matchConditions:
    # The garbage collector would delete the ConfigMap when its owner, the KubeletConfig, is deleted.
    - name: the-operator-or-the-garbage-collector
      expression: >-
        request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':numaresources-controller-manager' ||
        request.userInfo.username == 'system:serviceaccount:kube-system:generic-garbage-collector'
    # The API server evaluates the policy once for each pool, with that pool as `params`.
    - name: the-pool-of-this-configmap
      expression: >-
        params.metadata.name == (request.operation == 'CREATE' ? object : oldObject)
        .metadata.?labels[?'nodegroup.nodetopology.openshift.io/machineconfigpool'].orValue('')
    - name: paused-and-not-ignored
      expression: >-
        params.?spec.?paused.orValue(false) &&
        params.metadata.?annotations[?'poolwarden.dev/ignore'].orValue('').lowerAscii() != 'true'
  variables:
    # Only these lines are protected. The pod excludes and the file's layout do not depend on the nodes, so they may
    # change.
    - name: topologyLines
      expression: >-
        [oldObject, object].map(o, o.?data[?'config.yaml'].orValue('').split('\n')
        .map(line, line.trim()).filter(line, line.startsWith('topologyManager')))
  validations:
    - expression: request.operation == 'UPDATE' && variables.topologyLines[0] == variables.topologyLines[1]
      messageExpression: >-
        'Poolwarden keeps the topology settings in this ConfigMap unchanged while MachineConfigPool ' +
        params.metadata.name + ' is paused, because the nodes of a paused pool do not get new settings. ' +
        'Unpause the pool to allow this change.'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: poolwarden-rte-hold
  labels:
    poolwarden.dev/rule: rte-config
spec:
  policyName: poolwarden-rte-hold
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  validationActions: [Deny]
