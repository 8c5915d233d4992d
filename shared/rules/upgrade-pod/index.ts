import { NUDGED_AT } from '../../annotations.ts';
import { type Access, onlyChange } from '../../engine/access.ts';
import { annotationCleanup } from '../../engine/cleanup.ts';
import { defineRule, type Rule } from '../../engine/rule.ts';
import { Namespaces, NODE_POOL_LABEL, Nodes, Pods } from '../../openshift/core.ts';
import { keys, MANAGED_LABEL, NAMESPACE_SUFFIX, observe, POD_PREFIX, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './verdicts.ts';

// The upgrade namespaces appear at run time, so the role must be cluster-wide. The admission policy narrows it.
const access: Access = {
  reads: [
    { resource: Nodes, verbs: ['get', 'list'] },
    { resource: Pods, verbs: ['get'], mattersIn: (namespace) => namespace.endsWith(NAMESPACE_SUFFIX) },
    { resource: Namespaces, verbs: ['get'] },
  ],
  writes: [
    {
      resource: Pods,
      verbs: ['delete'],
      limits: [
        {
          expression:
            `oldObject.metadata.name.startsWith('${POD_PREFIX}') && ` +
            `request.namespace.endsWith('${NAMESPACE_SUFFIX}') && ` +
            `oldObject.metadata.?labels[?'${MANAGED_LABEL}'].orValue('') == 'true' && ` +
            '!has(oldObject.metadata.ownerReferences)',
          message: "may delete only HyperShift's upgrade pods",
        },
        {
          expression: "oldObject.?status.?phase.orValue('') in ['Failed', 'Succeeded']",
          message: 'may delete only a pod that has ended',
        },
      ],
    },
    {
      resource: Nodes,
      verbs: ['patch'],
      limits: [
        ...onlyChange({ annotations: [NUDGED_AT] }),
        {
          expression: `oldObject.metadata.?labels[?'${NODE_POOL_LABEL}'].hasValue()`,
          message: 'may annotate only the nodes of a HyperShift NodePool',
        },
      ],
    },
  ],
};

export const upgradePod: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'upgrade-pod',
  summary: 'a dead upgrade pod does not stall a HyperShift in-place upgrade',
  reasons,
  access,
  keyKind: Nodes,
  keys,
  observe,
  plan,
  cleanup: annotationCleanup(Nodes, NUDGED_AT),
});
