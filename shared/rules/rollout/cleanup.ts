import { HOLD, ROLLOUT } from '../../annotations.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import type { Cleanup } from '../../engine/rule.ts';
import { MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { Pools } from '../../openshift/pools.ts';
import { isHeldByUs } from '../../rollouts/hold-marker.ts';
import { whyNotUnpause } from './hold.ts';
import { hasOurAnnotations } from './observe.ts';
import { poolWrite } from './pool-write.ts';
import { whenWritesAreOff, whyHoldIsUnproven } from './stranded.ts';

export const cleanup: Cleanup = {
  keys: async ({ reader }) => (await reader.list(Pools)).filter(hasOurAnnotations).map(nameOf),
  async observe(name, { reader }) {
    const pool = await reader.get(Pools, name);
    if (!pool) return undefined;
    const { annotations } = pool.metadata;
    const isHeld = isHeldByUs(pool);
    const blocked =
      whyHoldIsUnproven(pool) ??
      (isHeld ? whyNotUnpause(pool, await reader.get(MachineConfigs, pool.spec.configuration.name)) : undefined);
    const hold = blocked || !(HOLD in annotations) ? {} : { marker: null, ...(isHeld && { paused: false }) };
    const why = cleanupVerdict(
      'Removed',
      'paused' in hold
        ? 'Poolwarden paused this pool, and now unpauses it. A pending rollout may start.'
        : 'Poolwarden wrote these annotations. It removes them, because nothing would keep them up to date.',
    );
    const step = poolWrite(pool, hold, ROLLOUT in annotations ? null : undefined, why);
    const plan = { steps: step.changes.length > 0 ? [step] : [], verdict: blocked ?? CLEAN.verdict };
    return {
      subject: { resource: Pools, object: pool },
      plan,
      whenIgnored: whenWritesAreOff({ pool }),
    };
  },
};
