import type { Report } from '../../shared/engine/report.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { isUpdated, type Pool } from '../../shared/openshift/pools.ts';
import { hasWindow } from '../../shared/rollouts/window/settings.ts';
import { shellWord } from '../../shared/text.ts';

/** What an uninstall means for the pools that Poolwarden holds or guards. `plan` is a dry run of the cleanup. */
export function effectsOnPools(pools: Pool[], plan: Report): { sentence: string; mayStartNodes: boolean }[] {
  return pools.flatMap((pool) => {
    const name = nameOf(pool);
    const pause = plan.results
      .flatMap(({ writes }) => writes)
      .filter((write) => write.kind === 'MachineConfigPool' && write.name === name)
      .flatMap(({ changes }) => changes)
      .findLast(({ label }) => label === 'spec.paused');
    const endsPaused = pause ? pause.after === 'true' : pool.spec.paused;
    const isReleased = pool.spec.paused && !endsPaused;
    if (!isReleased && !hasWindow(pool)) return [];
    const mayStartNodes = isReleased || (!endsPaused && !isUpdated(pool));
    const loss = hasWindow(pool) ? 'loses its maintenance window' : 'is unpaused';
    const next = mayStartNodes
      ? `Its nodes may then drain and reboot at once. To see the cost: poolwarden pools ${shellWord(name)}`
      : endsPaused
        ? 'It stays paused, so no node starts.'
        : 'It has no pending change.';
    return { sentence: `Pool ${name} ${loss}. ${next}`, mayStartNodes };
  });
}
