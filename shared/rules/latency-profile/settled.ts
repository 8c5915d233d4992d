import { commonVerdictOf, type Verdict, withNote } from '../../engine/verdict.ts';
import { Unknown } from '../../errors.ts';
import { acceptanceOf, describeKubeletConfig, whereToEdit } from '../../openshift/kubelet-configs.ts';
import type { Profile } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isSameFrequency, ownFrequency } from './frequency.ts';
import type { Workers } from './observe.ts';
import { overrideOnWorkers, poolRolling, whyNotAtRest, whyNotOnWorkers } from './rolled-out.ts';
import { verdict, words } from './verdicts.ts';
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
  const applied = `The workers run the profile ${profile.name}, and report their status every ${frequency}.`;
  if (!first) return verdict('ProfileApplied', applied);

  const others = all.filter((finding) => finding !== first).map(({ message }) => message);
  const more = others.length > MOST_SHOWN ? [`There are ${others.length - MOST_SHOWN} more findings like these.`] : [];
  const goodNews = onWorkers || overrideOnWorkers(workers) ? [] : [applied];
  return withNote(first, [...others.slice(0, MOST_SHOWN), ...more, ...goodNews].join(' '));
}

function ownFrequencies(workers: Workers): Verdict[] {
  const override = overrideOnWorkers(workers);
  const overridden = workers.configs99
    .slice(0, -1)
    .flatMap(({ owner }) => (owner && ownFrequency(owner) ? [owner] : []));
  const messages = [
    ...(override ? [words.overridden(override.frequency, override.place)] : []),
    ...overridden.map((owner) => words.noEffect(describeKubeletConfig(owner), ownFrequency(owner))),
  ];
  return messages.map((message) => verdict('OwnFrequency', message));
}

function judgeCustomPool(
  { pool, winner }: Workers['customPools'][number],
  workers: Workers,
  profile: Profile,
  frequency: string,
): Verdict | undefined {
  const name = nameOf(pool);
  const found = workers.onNodes.get(nameOf(pool));
  if (found instanceof Unknown) return commonVerdictOf(found.gap);
  if (!found) return verdict('NodesNotChecked', words.poolNotChecked(name));
  const other = [...found.running, ...(found.target ? [found.target] : [])].findLast(
    (each) => !isSameFrequency(each.frequency, frequency),
  );
  if (!other) return undefined;
  if (found.target && other !== found.target) return poolRolling(profile, pool, whyNotAtRest(pool) ?? 'is updating');

  const problem = words.poolDiffers(name, other.frequency, frequency, profile.name);
  if (workers.affected.some((each) => each.pool === pool) && !other.dropIn) {
    return verdict('CustomPoolMissesProfile', `${problem} The pool inherits its kubelet.conf from pool worker.`);
  }
  // The later of two KubeletConfigs replaces the whole file, so a second one would wipe the first one's tuning.
  const existing = other.dropIn ? `the kubelet drop-in file ${other.dropIn}` : winner && whereToEdit(winner);
  const cure = existing ? words.editExisting(existing) : 'give it a KubeletConfig with that nodeStatusUpdateFrequency';
  return verdict('CustomPoolMissesProfile', words.customPool(problem, cure));
}
