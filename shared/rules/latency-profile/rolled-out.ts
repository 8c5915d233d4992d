import { notCollected } from '../../cluster/reader.ts';
import type { Verdict } from '../../engine/verdict.ts';
import { holdsProfile, operandConfig, type Profile } from '../../openshift/latency.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { parseDocuments } from '../../yaml.ts';
import { frequencyOf, hasFrequency } from './accepted.ts';
import type { ControlPlanePart, Workers } from './observe.ts';
import { verdict } from './reasons.ts';
import { ownFrequency, unsettled, upgradeUnderWay } from './repair.ts';

/** What is still awaited before this profile has truly rolled out. Conditions alone still speak of the previous one. */
export function awaitedFor(workers: Workers, profile: Profile, frequency: string): Verdict | undefined {
  const general =
    workers.kubeletConfigs.map(unsettled).find(Boolean) ??
    upgradeUnderWay(
      workers,
      workers.configs99.map(({ config }) => config),
    );
  if (general) return general;
  for (const part of workers.controlPlane) {
    const lag = whyOperandIsBehind(part, profile);
    if (lag)
      return verdict(
        'ControlPlaneRolling',
        `Waiting for ${profile.name} to reach the control plane: ${part.operand.kind.kind} ${lag}.`,
      );
  }
  const lag = whyWorkersAreBehind(workers, frequency);
  return lag
    ? verdict('PoolRolling', `Waiting for ${profile.name} to reach the workers: pool worker ${lag}.`)
    : undefined;
}

function whyOperandIsBehind(
  { operand, operator, isCollected, revisions }: ControlPlanePart,
  profile: Profile,
): string | undefined {
  if (!isCollected) notCollected(operand.kind);
  if (!operator) return undefined;
  const { conditions, nodeStatuses, latestAvailableRevision } = operator.status;
  const degraded = conditions.find(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  if (degraded) return `is degraded (${degraded.type})`;
  if (!holdsProfile(operand, operator.spec.observedConfig, profile)) return 'has not taken its values';
  if (nodeStatuses.some((node) => node.currentRevision !== latestAvailableRevision))
    return `is rolling out revision ${latestAvailableRevision}`;

  const isIncomplete = conditions.some(
    ({ type, status }) => type === 'WorkerLatencyProfileComplete' && status !== 'True',
  );
  if (isIncomplete || isTrue(conditions, 'WorkerLatencyProfileProgressing')) return 'is still progressing';
  // Just after the values are taken, no new revision exists yet and every test above passes.
  const old = revisions.find((revision) => {
    const [config] = parseDocuments(revision.data['config.yaml'] ?? '', `ConfigMap ${nameOf(revision)}`);
    return !holdsProfile(operand, operandConfig.safeParse(config).data ?? {}, profile);
  });
  return old && `still runs ${nameOf(old)}, which has other values`;
}

/** The winning KubeletConfig's own frequency, if it has one. */
function expectedOnWorkers({ configs99 }: Workers, frequency: string): string {
  return ownFrequency(configs99.at(-1)?.owner) ?? frequency;
}

export function hasReachedWorkers(workers: Workers, frequency: string): boolean {
  return !!workers.rendered && hasFrequency(workers.rendered, expectedOnWorkers(workers, frequency));
}

function whyWorkersAreBehind(workers: Workers, frequency: string): string | undefined {
  const { pool, rendered } = workers;
  const { metadata, spec, status } = pool;
  if (spec.paused) return 'is paused';
  if (isTrue(status.conditions, 'Degraded')) return 'is degraded';
  const done = Math.min(status.updatedMachineCount, status.readyMachineCount);
  const isUpdated =
    status.observedGeneration === metadata.generation && status.configuration.name === spec.configuration.name;
  if (!isUpdated || !isTrue(status.conditions, 'Updated') || done !== status.machineCount) return 'is updating';
  if (!rendered) return 'runs no rendered config that exists';
  if (hasReachedWorkers(workers, frequency)) return undefined;
  return `runs ${nameOf(rendered)}, which has ${frequencyOf(rendered)} and not ${expectedOnWorkers(workers, frequency)} (if this lasts, a MachineConfig of yours may replace kubelet.conf)`;
}
