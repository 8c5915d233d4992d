import { type Verdict, verdictOf } from '../../engine/verdict.ts';
import { holdsProfile, operandConfig, type Profile } from '../../openshift/latency.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { parseDocuments } from '../../yaml.ts';
import type { ControlPlanePart, Workers } from './observe.ts';
import { poolRolling, whyNotAtRest, whyNotOnWorkers } from './on-workers.ts';
import { verdict } from './reasons.ts';
import { unsettled, upgradeUnderWay, waitForControlPlane } from './waits.ts';

/** What is still awaited before this profile has truly rolled out. Conditions alone still speak of the previous one. */
export function awaitedFor(workers: Workers, profile: Profile, frequency: string): Verdict | undefined {
  const earlier =
    workers.kubeletConfigs.map(unsettled).find(Boolean) ??
    upgradeUnderWay(
      workers,
      workers.configs99.map(({ config }) => config),
    ) ??
    workers.controlPlane.map((part) => waitForOperand(part, profile)).find(Boolean);
  if (earlier) return earlier;
  const [onWorkers, state] = [whyNotOnWorkers(workers, profile, frequency), whyNotAtRest(workers.pool)];
  // A step needs proof, so what would only be reported at the end of the way is a wait here.
  if (onWorkers?.outcome === 'unchanged')
    return poolRolling(profile, workers.pool, state ?? 'runs no rendered config that exists');
  return onWorkers ?? (state ? poolRolling(profile, workers.pool, state) : undefined);
}

function waitForOperand(part: ControlPlanePart, profile: Profile): Verdict | undefined {
  const { operand, operator, gap, revisions } = part;
  if (gap) return verdictOf(gap);
  if (!operator) return undefined;
  const message = (state: string): string =>
    `Waiting for ${profile.name} to reach the control plane: ${operand.kind.kind} ${state}.`;
  const rolling = (state: string): Verdict => verdict('ControlPlaneRolling', message(state));

  const { conditions, nodeStatuses, latestAvailableRevision } = operator.status;
  // It is degraded for a while whenever a control-plane node reboots, so this wait has no deadline.
  const degraded = conditions.find(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  if (degraded) return rolling(`is degraded (${degraded.type})`);
  if (!holdsProfile(operand, operator.spec.observedConfig, profile))
    return waitForControlPlane(message('has not taken its values'), part);
  if (nodeStatuses.some((node) => node.currentRevision !== latestAvailableRevision))
    return rolling(`is rolling out revision ${latestAvailableRevision}`);

  const isIncomplete = conditions.some(
    ({ type, status }) => type === 'WorkerLatencyProfileComplete' && status !== 'True',
  );
  if (isIncomplete || isTrue(conditions, 'WorkerLatencyProfileProgressing')) return rolling('is still progressing');
  // Just after the values are taken, no new revision exists yet and every test above passes.
  const old = revisions.find((revision) => {
    const [config] = parseDocuments(revision.data['config.yaml'] ?? '', `ConfigMap ${nameOf(revision)}`);
    return !holdsProfile(operand, operandConfig.safeParse(config).data ?? {}, profile);
  });
  return old && waitForControlPlane(message(`still runs ${nameOf(old)}, which has other values`), part);
}
