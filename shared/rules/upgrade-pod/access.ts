import { NUDGED_AT } from '../../annotations.ts';
import { type Access, onlyChange } from '../../engine/access.ts';
import { Namespaces, NODE_POOL_LABEL, Nodes, Pods } from '../../openshift/core.ts';
import { MANAGED_LABEL, NAMESPACE_SUFFIX, POD_PREFIX } from './observe.ts';

// The upgrade namespaces appear at run time, so the role must be cluster-wide. The admission policy narrows it.
export const access: Access = {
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
          expression: `oldObject.metadata.name.startsWith('${POD_PREFIX}') && request.namespace.endsWith('${NAMESPACE_SUFFIX}') && oldObject.metadata.?labels[?'${MANAGED_LABEL}'].orValue('') == 'true' && !has(oldObject.metadata.ownerReferences)`,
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
