import * as z from 'zod';
import { LATENCY_STEP } from '../../annotations.ts';
import { mergePatch } from '../../cluster/planned-writes.ts';
import { parseJson } from '../../data.ts';
import { annotationChange, noWrites, type Plan, withWrites } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { describeKubeletConfig } from '../../openshift/kubelet-configs.ts';
import { intervalOf, type NodeConfig, NodeConfigs, PROFILES, type Profile } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { listed } from '../../text.ts';
import type { Workers } from './observe.ts';
import { awaitedFor, overrideOnWorkers, whyNotOnWorkers } from './rolled-out.ts';
import { verdict, words } from './verdicts.ts';

/** The value of the annotation `latency-step`. It is stored in clusters, so its shape must not change. */
const stepRecord = z.object({ target: z.string(), step: z.string() });

function recordOf({ metadata }: NodeConfig): z.output<typeof stepRecord> | undefined {
  return stepRecord.safeParse(parseJson(metadata.annotations[LATENCY_STEP])).data;
}

/**
 * Blocks if a person or Argo CD has changed the profile since Poolwarden's last step. If Poolwarden took the step
 * again, the two would keep undoing each other's change, and each round would reboot the workers.
 */
export function stepUndone(nodeConfig: NodeConfig, profile: Profile, target: Profile): Verdict | undefined {
  if (!(LATENCY_STEP in nodeConfig.metadata.annotations)) return undefined;
  const record = recordOf(nodeConfig);
  if (record && (record.target !== target.name || record.step === profile.name)) return undefined;
  const problem = record ? words.stepUndone(record.step, target.name, profile.name) : words.unreadableRecord;
  return verdict('StepUndone', words.howToContinue(problem));
}

/**
 * The next step towards the target, once no MachineConfig needs a repair. Undefined if nothing is left to do or await.
 */
export function stepTowards(
  nodeConfig: NodeConfig,
  workers: Workers,
  profile: Profile,
  frequency: string,
  target: Profile | undefined,
): Plan | undefined {
  const position = PROFILES.indexOf(profile);
  const next = target && PROFILES[position + Math.sign(PROFILES.indexOf(target) - position)];
  if (!target || !next || next === profile) {
    if (!(LATENCY_STEP in nodeConfig.metadata.annotations)) return undefined;
    if (!target || recordOf(nodeConfig)?.target !== target.name) return renewRecord(nodeConfig, target);
    const awaited = whyNotOnWorkers(workers, profile, frequency) && awaitedFor(workers, profile, frequency);
    return awaited ? noWrites(awaited) : undefined;
  }
  const obstacle = whyStepIsUnsafe(workers, next) ?? awaitedFor(workers, profile, frequency);
  if (obstacle) return noWrites(obstacle);

  const record = JSON.stringify({ target: target.name, step: next.name });
  const patch = { metadata: { annotations: { [LATENCY_STEP]: record } }, spec: { workerLatencyProfile: next.name } };
  return withWrites({
    write: mergePatch(NodeConfigs, nodeConfig, patch),
    why: verdict(
      'ProfileStepped',
      words.profileStepped(
        profile.name,
        next.name,
        next === target ? 'the target' : `the next step towards ${target.name}`,
      ),
    ),
    changes: [
      { label: 'spec.workerLatencyProfile', before: nodeConfig.spec.workerLatencyProfile, after: next.name },
      annotationChange(nodeConfig, LATENCY_STEP, record),
    ],
    charge: { wanted: record },
  });
}

function whyStepIsUnsafe(workers: Workers, next: Profile): Verdict | undefined {
  const inheriting = workers.affected.map(({ pool }) => nameOf(pool)).filter((name) => name !== 'worker');
  if (inheriting.length > 0) {
    const winner = workers.configs99.at(-1)?.owner;
    const lost = winner ? `the settings of ${describeKubeletConfig(winner)}` : "the workers' profile";
    const problem = words.inheritingPool(listed(inheriting), lost);
    const hasProfile = winner?.metadata.ownerReferences.some(({ kind }) => kind === 'PerformanceProfile');
    const cure = hasProfile
      ? words.givePerformanceProfile
      : 'Give the pool one KubeletConfig of its own, with every setting that it should keep.';
    return verdict('InheritingPool', `${problem} ${cure}`);
  }
  const own = overrideOnWorkers(workers);
  if (!own || intervalOf(own.frequency) < intervalOf(next.gracePeriod)) return undefined;
  return verdict('OwnFrequencyTooSlow', words.tooSlow(own.frequency, next.name, next.gracePeriod, own.place));
}

/**
 * Removes or replaces the step record after the target was removed or changed. An old record would make a later request
 * for the old target end in `StepUndone`. If the new target is the present profile, the record says that it has been
 * reached. A later manual edit of the profile then does not count as a step that the target allows.
 */
function renewRecord(nodeConfig: NodeConfig, target: Profile | undefined): Plan {
  const record = target ? JSON.stringify({ target: target.name, step: target.name }) : null;
  return withWrites({
    write: mergePatch(NodeConfigs, nodeConfig, { metadata: { annotations: { [LATENCY_STEP]: record } } }),
    why: verdict(
      'StepRecordObsolete',
      words.recordObsolete(target ? 'changed' : 'removed', target ? 'updates' : 'removes'),
    ),
    changes: [annotationChange(nodeConfig, LATENCY_STEP, record)],
    charge: { wanted: ['obsolete', nodeConfig.metadata.annotations[LATENCY_STEP]] },
  });
}
