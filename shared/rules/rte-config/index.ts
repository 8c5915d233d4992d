import { MANAGED } from '../../annotations.ts';
import { removeAnnotation } from '../../engine/cleanup.ts';
import type { Rule } from '../../engine/rule.ts';
import { defineRule } from '../../engine/rule.ts';
import { ConfigMaps } from '../../openshift/core.ts';
import { EXPORTER_PREFIX, NUMA_NAMESPACE, NumaOperators } from '../../openshift/numa.ts';
import { Pools } from '../../openshift/pools.ts';
import { access } from './access.ts';
import { keys, poolsOfConfigMaps } from './keys.ts';
import { observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

export const rteConfig: Rule<Snapshot> = defineRule<Snapshot>({
  name: 'rte-config',
  summary: "the topology exporter's config agrees with the kubelets, also while the pool is paused",
  reasons,
  access,
  keyKind: Pools,
  settings: [NUMA_NAMESPACE],
  requiredKind: NumaOperators,
  keys,
  observe,
  plan,
  cleanup: {
    keys: async ({ reader, settings }) =>
      poolsOfConfigMaps(await reader.list(ConfigMaps, { namespace: settings.get(NUMA_NAMESPACE) })),
    // Only the annotation is removed. The ConfigMap must stay, because the topology exporter reads it.
    async observe(pool, { reader, settings }) {
      const object = await reader.get(ConfigMaps, EXPORTER_PREFIX + pool, { namespace: settings.get(NUMA_NAMESPACE) });
      const subject = object && { resource: ConfigMaps, object };
      return subject && { subject, plan: removeAnnotation(subject, MANAGED) };
    },
  },
});
