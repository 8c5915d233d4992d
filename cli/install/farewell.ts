import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import type { Report } from '../../shared/engine/report.ts';
import { isPausedByUs } from '../../shared/gates/ownership.ts';
import { hasWindow, isGuarded } from '../../shared/gates/window/settings.ts';
import { HOLD_POLICY } from '../../shared/openshift/admission.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { groupsByPool, NumaOperators } from '../../shared/openshift/numa.ts';
import { isUpdated, type Pool } from '../../shared/openshift/pools.ts';
import { shellWord } from '../../shared/text.ts';
import type { Part } from './installed.ts';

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

/** What the removal of these parts means for the paused pools of the NUMA operator. */
export async function effectsOnNumaPools(api: Api, removed: Part[], pools: Pool[]): Promise<string[]> {
  if (!removed.some((part) => nameOf(part) === HOLD_POLICY)) return [];
  const operators = await new LiveReader(api).list(NumaOperators);
  const inGroups = new Set(operators.flatMap((operator) => [...groupsByPool(operator, pools).keys()]));
  return pools
    .filter((pool) => pool.spec.paused && inGroups.has(nameOf(pool)))
    .map(
      (pool) =>
        `Pool ${nameOf(pool)} is paused, and loses the hold on its topology settings. The NUMA scheduler may then be given settings that its nodes do not run yet.`,
    );
}
