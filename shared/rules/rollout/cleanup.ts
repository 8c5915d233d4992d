import { ROLLOUT } from '../../annotations.ts';
import { CLEAN, cleanupVerdict } from '../../engine/cleanup.ts';
import type { Cleanup } from '../../engine/rule.ts';
import { type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { isPausedByUs } from '../../rollouts/pause/ownership.ts';
import { type PausePlan, planPause } from '../../rollouts/pause/plan-pause.ts';
import { whyKeptForSriov } from '../../rollouts/pause/sriov.ts';
import { isGuarded } from '../../rollouts/window/settings.ts';
import { whenWritesAreOff } from './hold.ts';
import { hasOurAnnotations } from './observe.ts';
import { poolWrite } from './pool-write.ts';
import { verdict } from './reasons.ts';

export const cleanup: Cleanup = {
  keys: async ({ reader }) => (await reader.list(Pools)).filter(hasOurAnnotations).map(nameOf),
  async observe(name, { reader }) {
    const pool = await reader.get(Pools, name);
    if (!pool) return undefined;
    const target = isPausedByUs(pool) ? await reader.get(MachineConfigs, pool.spec.configuration.name) : undefined;
    // After an uninstall, no reason for a pause is left. The rule `window` cleans up a pool that has a window.
    const { change, stranded }: PausePlan = isGuarded(pool) ? {} : planEndOfPause(pool, target);
    const why = cleanupVerdict(
      'Removed',
      change?.reason === 'HoldReleased'
        ? 'Poolwarden paused this pool, and now unpauses it. A pending rollout may start.'
        : 'Poolwarden wrote these annotations. It removes them, because nothing would keep them up to date.',
    );
    const step = poolWrite({ pool, nodes: [] }, change?.patch, { [ROLLOUT]: null }, why);
    const plan = {
      steps: step.changes.length > 0 ? [step] : [],
      verdict: stranded ? verdict(stranded.reason, stranded.message) : CLEAN.verdict,
    };
    return {
      subject: { resource: Pools, object: pool },
      plan,
      whenIgnored: whenWritesAreOff({ pool }),
    };
  },
};

function planEndOfPause(pool: Pool, target: MachineConfig | undefined): PausePlan {
  const forSriov = whyKeptForSriov(pool);
  if (!forSriov) return planPause(pool, target, []);
  return { stranded: { reason: 'HoldStranded', message: `${forSriov} Run cleanup again after that.` } };
}
