import { type Verdict, verdictOf, withDeadline } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import { whereToEdit } from '../../openshift/kubelet-configs.ts';
import type { Profile } from '../../openshift/latency.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { isUpdated, type Pool } from '../../openshift/pools.ts';
import { listed } from '../../text.ts';
import { frequencyOf, hasFrequency, isSameFrequency, ownFrequency } from './frequency.ts';
import { generatedName, type Workers } from './observe.ts';
import { verdict } from './reasons.ts';
import { upgradeUnderWay, waitForGeneratedConfig } from './waits.ts';

/** A frequency that somebody has set on purpose, and that beats the profile on the workers. */
export function overrideOnWorkers({ onNodes, configs99 }: Workers): { frequency: string; place: string } | undefined {
  const found = onNodes.get('worker');
  const target = found instanceof PoolwardenError ? undefined : found?.target;
  if (target?.dropIn) return { frequency: target.frequency, place: `the drop-in ${target.dropIn}` };
  const winner = configs99.at(-1)?.owner;
  const frequency = ownFrequency(winner);
  return winner && frequency ? { frequency, place: whereToEdit(winner) } : undefined;
}

export function poolRolling(profile: Profile, pool: Pool, state: string): Verdict {
  return verdict('PoolRolling', `Waiting for ${profile.name} to reach the nodes: pool ${nameOf(pool)} ${state}.`);
}

/** Why a pool's nodes are not all at rest on its target. Undefined if they are. */
export function whyNotAtRest(pool: Pool): string | undefined {
  const { metadata, spec, status } = pool;
  if (spec.paused) return 'is paused';
  if (isTrue(status.conditions, 'Degraded')) return 'is degraded';
  const done = Math.min(status.updatedMachineCount, status.readyMachineCount);
  const isAtRest = status.observedGeneration === metadata.generation && isUpdated(pool) && done === status.machineCount;
  return isAtRest ? undefined : 'is updating';
}

/** For generated configs that are all right. Undefined if every worker runs the frequency that they give it. */
export function whyNotOnWorkers(workers: Workers, profile: Profile, frequency: string): Verdict | undefined {
  const { pool, onNodes, config98, configs99 } = workers;
  const found = onNodes.get('worker');
  if (found instanceof PoolwardenError) return verdictOf(found);
  // Without a KubeletConfig, the 98 is the last of the generated configs, and wins.
  if (configs99.length === 0 && config98 && !hasFrequency(config98, frequency)) {
    return waitForGeneratedConfig(
      `MachineConfig ${nameOf(config98)} has ${frequencyOf(config98)}, not ${frequency}`,
      workers,
      `98 ${frequency}`,
    );
  }
  if (!found) {
    const unknown = 'Whether the workers run it is unknown, as their rendered config was not found.';
    return verdict(
      'NodesNotChecked',
      `The generated kubelet configs of pool worker are right for ${profile.name} (${frequency}). ${unknown}`,
    );
  }
  const expected = overrideOnWorkers(workers)?.frequency ?? frequency;
  const behind = found.running.find((each) => !isSameFrequency(each.frequency, expected));
  const wrongTarget = found.target && !isSameFrequency(found.target.frequency, expected) ? found.target : undefined;
  if (!wrongTarget) {
    return (
      behind && poolRolling(profile, pool, `${whyNotAtRest(pool) ?? 'is updating'}, and still runs ${behind.frequency}`)
    );
  }
  const problem = `Pool worker is rendered as ${wrongTarget.configName}, which has ${wrongTarget.frequency} and not ${expected}.`;
  if (!workers.isProfileWanted)
    return verdict(
      'OwnFrequency',
      `${problem} No profile is set, so a MachineConfig of your own may well decide this.`,
    );
  const later = pool.spec.configuration.source
    .map(({ name }) => name)
    .filter((name) => name > generatedName(97) && !name.includes('-generated-'));
  const suspects = later.length > 0 ? `, such as ${listed(later.toReversed(), 5)}` : '';
  const cure = `Look for a MachineConfig of your own that replaces kubelet.conf${suspects}, or for an error that stops the pool from rendering.`;
  const waiting = withDeadline(verdict('RenderPending', `${problem} It should render again within seconds.`), {
    about: `render of ${expected}`,
    overdue: verdict('ProfileMasked', `${problem} This has lasted over 15 minutes. ${cure}`),
  });
  return (
    upgradeUnderWay(
      workers,
      configs99.map(({ config }) => config),
    ) ?? waiting
  );
}
