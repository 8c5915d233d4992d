# The only policy here that binds somebody else. While a pool is paused, the NUMA operator may not change the
# topology settings in that pool's exporter ConfigMap, nor create or delete it. See docs/rules/rte-config.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: poolwarden-rte-hold
  labels:
    poolwarden.dev/rule: rte-config
    poolwarden.dev/numa-namespace: "true"
spec:
  # A fault of ours must never stop the operator.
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
    # The collector would delete the ConfigMap along with its owner, the KubeletConfig.
    - name: the-operator-or-the-garbage-collector
      expression: >-
        request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':numaresources-controller-manager' ||
        request.userInfo.username == 'system:serviceaccount:kube-system:generic-garbage-collector'
    # The binding passes in each pool in turn.
    - name: the-pool-of-this-configmap
      expression: >-
        params.metadata.name == (request.operation == 'CREATE' ? object : oldObject)
        .metadata.?labels[?'nodegroup.nodetopology.openshift.io/machineconfigpool'].orValue('')
    - name: paused-and-not-ignored
      expression: >-
        params.?spec.?paused.orValue(false) &&
        params.metadata.?annotations[?'poolwarden.dev/ignore'].orValue('') != 'true'
  variables:
    # Pod excludes and the layout do not depend on the nodes, so they may change.
    - name: topologyLines
      expression: >-
        [oldObject, object].map(o, o.?data[?'config.yaml'].orValue('').split('\n')
        .map(line, line.trim()).filter(line, line.startsWith('topologyManager')))
  validations:
    - expression: request.operation == 'UPDATE' && variables.topologyLines[0] == variables.topologyLines[1]
      messageExpression: >-
        'Poolwarden holds these topology settings while MachineConfigPool ' + params.metadata.name + ' is paused'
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
