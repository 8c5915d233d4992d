import type { Report } from '../../shared/engine/report.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { isUpdated, type Pool } from '../../shared/openshift/pools.ts';
import { isPausedByUs } from '../../shared/rollouts/pause/ownership.ts';
import { hasWindow, isGuarded } from '../../shared/rollouts/window/settings.ts';
import { shellWord } from '../../shared/text.ts';

/** What an uninstall means for the pools that Poolwarden holds or guards. `plan` is a dry run of the cleanup. */
export function effectsOnPools(pools: Pool[], plan: Report): string[] {
  return pools.flatMap((pool) => {
    const name = nameOf(pool);
    const pause = plan.results
      .flatMap(({ writes }) => writes)
      .filter((write) => write.kind === 'MachineConfigPool' && write.name === name)
      .flatMap(({ changes }) => changes)
      .findLast(({ label }) => label === 'spec.paused');
    const endsPaused = pause ? pause.after === 'true' : pool.spec.paused;
    const isReleased = pool.spec.paused && !endsPaused;
    const isHeld = hasWindow(pool) || isGuarded(pool) || isPausedByUs(pool);
    if (!isHeld) return [];
    const loss = hasWindow(pool) ? ' loses its maintenance window, and' : '';
    const cost = `To see the cost: poolwarden pools ${shellWord(name)}`;
    if (endsPaused) return `Pool ${name}${loss} stays paused. Its nodes may drain and reboot when you unpause it.`;
    if (!isReleased && isUpdated(pool)) return `Pool ${name}${loss} has no pending change.`;
    return `Pool ${name}${loss} ${isReleased ? 'is unpaused' : 'is no longer held'}. Its nodes may then drain and reboot at once. ${cost}`;
  });
}
