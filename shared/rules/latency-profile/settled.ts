import { type Verdict, verdictOf, withNote } from '../../engine/verdict.ts';
import { PoolwardenError } from '../../errors.ts';
import { acceptanceOf, describeKubeletConfig, whereToEdit } from '../../openshift/kubelet-configs.ts';
import type { Profile } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isSameFrequency, ownFrequency } from './frequency.ts';
import type { Workers } from './observe.ts';
import { overrideOnWorkers, poolRolling, whyNotAtRest, whyNotOnWorkers } from './on-workers.ts';
import { verdict } from './reasons.ts';
import { describeFailure } from './waits.ts';

const MOST_SHOWN = 5;

/** What to report once nothing is left to write. `ProfileApplied` needs proof from what the nodes run. */
export function settled(workers: Workers, profile: Profile, frequency: string): Verdict {
  const failed = workers.kubeletConfigs.filter((config) => acceptanceOf(config) === 'rejected');
  const onWorkers = whyNotOnWorkers(workers, profile, frequency);
  const findings = [
    ...ownFrequencies(workers),
    ...failed.map((config) => verdict('RenderingStopped', describeFailure(config))),
    ...workers.customPools.flatMap((custom) => judgeCustomPool(custom, workers, profile, frequency) ?? []),
  ];
  const all = onWorkers ? [onWorkers, ...findings] : findings;
  const first =
    all.find(({ outcome }) => outcome === 'blocked') ??
    all.find(({ outcome }) => outcome === 'waiting') ??
    findings[0] ??
    onWorkers;
  const applied = `The workers run ${profile.name} (${frequency}).`;
  if (!first) return verdict('ProfileApplied', applied);

  const others = all.filter((finding) => finding !== first).map(({ message }) => message);
  const more = others.length > MOST_SHOWN ? [`There are ${others.length - MOST_SHOWN} more findings like these.`] : [];
  const goodNews = onWorkers || overrideOnWorkers(workers) ? [] : [applied];
  return withNote(first, [...others.slice(0, MOST_SHOWN), ...more, ...goodNews].join(' '));
}

function ownFrequencies(workers: Workers): Verdict[] {
  const override = overrideOnWorkers(workers);
  const losers = workers.configs99.slice(0, -1).flatMap(({ owner }) => (owner && ownFrequency(owner) ? [owner] : []));
  const messages = [
    ...(override
      ? [`A frequency of ${override.frequency} is set in ${override.place}, and wins over the profile on the workers.`]
      : []),
    ...losers.map(
      (owner) =>
        `${describeKubeletConfig(owner)} sets its own frequency, ${ownFrequency(owner)}, but a later config wins on the nodes.`,
    ),
  ];
  return messages.map((message) => verdict('OwnFrequency', message));
}

function judgeCustomPool(
  { pool, winner }: Workers['customPools'][number],
  workers: Workers,
  profile: Profile,
  frequency: string,
): Verdict | undefined {
  const [name, found] = [nameOf(pool), workers.onNodes.get(nameOf(pool))];
  if (found instanceof PoolwardenError) return verdictOf(found);
  if (!found)
    return verdict('NodesNotChecked', `What pool ${name} runs is unknown, as its rendered config was not found.`);
  const other = [...found.running, ...(found.target ? [found.target] : [])].findLast(
    (each) => !isSameFrequency(each.frequency, frequency),
  );
  if (!other) return undefined;
  if (found.target && other !== found.target) return poolRolling(profile, pool, whyNotAtRest(pool) ?? 'is updating');

  const problem = `Pool ${name} has ${other.frequency} and not ${frequency}.`;
  if (workers.affected.some((each) => each.pool === pool) && !other.dropIn) {
    return verdict('CustomPoolMissesProfile', `${problem} It inherits kubelet.conf from worker.`);
  }
  // The later of two KubeletConfigs replaces the whole file, so a second one would wipe the first one's tuning.
  const existing = other.dropIn ? `the drop-in ${other.dropIn}` : winner && whereToEdit(winner);
  const cure = existing
    ? `set nodeStatusUpdateFrequency in ${existing}. Do not add another KubeletConfig, which would replace all of the pool's kubelet settings`
    : 'give it a KubeletConfig with that nodeStatusUpdateFrequency';
  return verdict(
    'CustomPoolMissesProfile',
    `${problem} OpenShift gives no profile to a custom pool. If the pool needs it, ${cure}.`,
  );
}
