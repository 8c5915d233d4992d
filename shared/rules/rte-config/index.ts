import { MANAGED } from '../../annotations.ts';
import { removeAnnotation } from '../../engine/cleanup.ts';
import type { Rule } from '../../engine/rule.ts';
import { ConfigMaps } from '../../openshift/core.ts';
import { NumaOperators } from '../../openshift/numa.ts';
import { access } from './access.ts';
import { CONFIG_MAP_PREFIX, keys, poolsWithConfigMaps } from './keys.ts';
import { observe, type Snapshot } from './observe.ts';
import { plan } from './plan.ts';
import { reasons } from './reasons.ts';

/** The topology exporter's ConfigMap agrees with the kubelets, also while the pool is paused. The key is a pool. */
export const rteConfig: Rule<Snapshot> = {
  name: 'rte-config',
  reasons,
  access,
  requiredKind: NumaOperators,
  keys,
  observe,
  plan,
  cleanup: {
    keys: poolsWithConfigMaps,
    // The ConfigMap itself stays: the exporter is reading it.
    async observe(pool, { reader, numaNamespace }) {
      const object = await reader.get(ConfigMaps, CONFIG_MAP_PREFIX + pool, numaNamespace);
      const subject = object && { resource: ConfigMaps, object };
      return subject && { subject, plan: removeAnnotation(subject, MANAGED) };
    },
  },
};
