import { mergePatch } from '../../shared/cluster/planned-writes.ts';
import { onlyChange } from '../../shared/engine/access.ts';
import { annotationChange, noWrites, withWrites } from '../../shared/engine/plan.ts';
import { defineRule } from '../../shared/engine/rule.ts';
import { verdictsFor } from '../../shared/engine/verdict.ts';
import { ConfigMaps } from '../../shared/openshift/core.ts';

const reasons = { OwnerAdded: 'changed', HasOwner: 'unchanged' } as const;
const verdict = verdictsFor(reasons);
export const OWNER = 'example.com/owner';

/** The example in the comment on `Rule`: a namespaced key, and every default. */
export const configOwner = defineRule({
  name: 'config-owner',
  summary: 'every ConfigMap names its owner',
  keyKind: ConfigMaps,
  reasons,
  access: { writes: [{ resource: ConfigMaps, verbs: ['patch'], limits: onlyChange({ annotations: [OWNER] }) }] },
  plan({ object }) {
    if (OWNER in object.metadata.annotations) return noWrites(verdict('HasOwner', 'The ConfigMap has an owner.'));
    return withWrites({
      write: mergePatch(ConfigMaps, object, { metadata: { annotations: { [OWNER]: 'nobody' } } }),
      why: verdict('OwnerAdded', 'The ConfigMap names no owner, so it is marked as belonging to nobody.'),
      changes: [annotationChange(object, OWNER, 'nobody')],
      charge: { wanted: 'nobody' },
    });
  },
});

export const configMap = (key, annotations = {}) => {
  const [namespace, name] = key.split('/');
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, annotations } };
};
