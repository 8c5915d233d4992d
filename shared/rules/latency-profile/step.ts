import * as z from 'zod';
import { LATENCY_STEP, TARGET_PROFILE } from '../../annotations.ts';
import { mergePatch } from '../../cluster/planned-writes.ts';
import { parseJson } from '../../data.ts';
import { annotationChange, noWrites, type Plan, withWrites } from '../../engine/plan.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { describeKubeletConfig } from '../../openshift/kubelet-configs.ts';
import { intervalOf, type NodeConfig, NodeConfigs, PROFILES, type Profile } from '../../openshift/latency.ts';
import { nameOf } from '../../openshift/meta.ts';
import { listed } from '../../text.ts';
import type { Workers } from './observe.ts';
import { overrideOnWorkers, whyNotOnWorkers } from './on-workers.ts';
import { verdict } from './reasons.ts';
import { awaitedFor } from './rolled-out.ts';

/** The value of `latency-step`. Clusters store it. */
const stepRecord = z.object({ target: z.string(), step: z.string() });

function recordOf({ metadata }: NodeConfig): z.output<typeof stepRecord> | undefined {
  return stepRecord.safeParse(parseJson(metadata.annotations[LATENCY_STEP])).data;
}

/** A person or Argo CD has changed the spec since our step. Stepping again would be a fight that reboots the workers. */
export function stepUndone(nodeConfig: NodeConfig, profile: Profile, target: Profile): Verdict | undefined {
  if (!(LATENCY_STEP in nodeConfig.metadata.annotations)) return undefined;
  const record = recordOf(nodeConfig);
  if (record && (record.target !== target.name || record.step === profile.name)) return undefined;
  const problem = record
    ? `We set the profile to ${record.step} on the way to ${target.name}, and something has since made it ${profile.name}.`
    : `The record of our last step, ${LATENCY_STEP}, cannot be read.`;
  const cure = `If Argo CD manages the field, have it ignore the difference. Then change the target, or go on: oc annotate nodes.config/cluster ${LATENCY_STEP}-`;
  return verdict('StepUndone', `${problem} ${cure}`);
}

/** For a profile whose configs are all right. Undefined once there is nothing more to do or to wait for. */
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
  const obstacle = dangerOf(workers, next) ?? awaitedFor(workers, profile, frequency);
  if (obstacle) return noWrites(obstacle);

  const record = JSON.stringify({ target: target.name, step: next.name });
  const patch = { metadata: { annotations: { [LATENCY_STEP]: record } }, spec: { workerLatencyProfile: next.name } };
  return withWrites({
    write: mergePatch(NodeConfigs, nodeConfig, patch),
    why: verdict(
      'ProfileStepped',
      `${profile.name} has rolled out, so the profile moves to ${next.name}${next === target ? ', the target' : `, on the way to ${target.name}`}.`,
    ),
    changes: [
      { label: 'spec.workerLatencyProfile', before: nodeConfig.spec.workerLatencyProfile, after: next.name },
      annotationChange(nodeConfig, LATENCY_STEP, record),
    ],
    charge: { wanted: record },
  });
}

function dangerOf(workers: Workers, next: Profile): Verdict | undefined {
  const inheriting = workers.affected.map(({ pool }) => nameOf(pool)).filter((name) => name !== 'worker');
  if (inheriting.length > 0) {
    const winner = workers.configs99.at(-1)?.owner;
    const lost = winner ? `the settings of ${describeKubeletConfig(winner)}` : "the workers' profile";
    const problem = `Pool ${listed(inheriting)} inherits kubelet.conf from worker. Any profile change gives it a generated kubelet config of its own, and it then loses ${lost}.`;
    const hasProfile = winner?.metadata.ownerReferences.some(({ kind }) => kind === 'PerformanceProfile');
    const cure = hasProfile
      ? 'Give the pool a PerformanceProfile of its own, with any further kubelet settings in its annotation kubeletconfig.experimental. A KubeletConfig alone would replace the tuning, as the later file wins whole.'
      : 'Give the pool one KubeletConfig of its own, with every setting that it should keep.';
    return verdict('InheritingPool', `${problem} ${cure}`);
  }
  const own = overrideOnWorkers(workers);
  if (!own || intervalOf(own.frequency) < intervalOf(next.gracePeriod)) return undefined;
  const problem = `The workers are set to report every ${own.frequency}, and under ${next.name} they would go NotReady after ${next.gracePeriod}.`;
  return verdict('OwnFrequencyTooSlow', `${problem} Remove nodeStatusUpdateFrequency from ${own.place}.`);
}

/**
 * The record of an abandoned target would call a later journey there undone. If the new target is where we stand, it
 * says so, so that a later edit of the spec does not pass for one that the target consents to.
 */
function renewRecord(nodeConfig: NodeConfig, target: Profile | undefined): Plan {
  const record = target ? JSON.stringify({ target: target.name, step: target.name }) : null;
  return withWrites({
    write: mergePatch(NodeConfigs, nodeConfig, { metadata: { annotations: { [LATENCY_STEP]: record } } }),
    why: verdict(
      'StepRecordObsolete',
      `${TARGET_PROFILE} has changed or gone, and the record of our last step follows it.`,
    ),
    changes: [annotationChange(nodeConfig, LATENCY_STEP, record)],
    charge: { wanted: ['obsolete', nodeConfig.metadata.annotations[LATENCY_STEP]] },
  });
}
