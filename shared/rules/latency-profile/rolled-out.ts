import { commonVerdictOf, type Verdict } from '../../engine/verdict.ts';
import { holdsProfile, operandConfig, type Profile } from '../../openshift/latency.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { parseDocuments } from '../../yaml.ts';
import type { ControlPlanePart, Workers } from './observe.ts';
import { poolRolling, whyNotAtRest, whyNotOnWorkers } from './on-workers.ts';
import { verdict } from './reasons.ts';
import { upgradeUnderWay, waitForControlPlane, whyNotProcessed } from './waits.ts';

/**
 * What must still happen before this profile has rolled out, or undefined if nothing must. The operators' conditions
 * are not enough to tell, because just after a change they still describe the previous profile.
 */
export function awaitedFor(workers: Workers, profile: Profile, frequency: string): Verdict | undefined {
  const earlier =
    workers.kubeletConfigs.map(whyNotProcessed).find(Boolean) ??
    upgradeUnderWay(
      workers,
      workers.configs99.map(({ config }) => config),
    ) ??
    workers.controlPlane.map((part) => waitForOperand(part, profile)).find(Boolean);
  if (earlier) return earlier;
  const onWorkers = whyNotOnWorkers(workers, profile, frequency);
  const state = whyNotAtRest(workers.pool);
  // The next step needs proof that the workers run this profile. So an unknown state, which is otherwise only reported,
  // is a reason to wait here.
  if (onWorkers?.outcome === 'unchanged')
    return poolRolling(profile, workers.pool, state ?? 'runs a rendered MachineConfig that Poolwarden did not find');
  return onWorkers ?? (state ? poolRolling(profile, workers.pool, state) : undefined);
}

function waitForOperand(part: ControlPlanePart, profile: Profile): Verdict | undefined {
  const { operand, operator, gap, revisions } = part;
  if (gap) return commonVerdictOf(gap);
  if (!operator) return undefined;
  const message = (state: string): string =>
    `The profile ${profile.name} has not finished rolling out to the control plane. The ${operand.kind.kind} named cluster ${state}.`;
  const about = (state: string): string =>
    `Waiting for ${profile.name} to reach the control plane: ${operand.kind.kind} ${state}.`;
  const rolling = (state: string): Verdict => verdict('ControlPlaneRolling', message(state));

  const { conditions, nodeStatuses, latestAvailableRevision } = operator.status;
  // The operator is degraded for a while whenever a control-plane node reboots, so this wait has no deadline.
  const degraded = conditions.find(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  if (degraded) return rolling(`is degraded (${degraded.type})`);
  if (!holdsProfile(operand, operator.spec.observedConfig, profile))
    return waitForControlPlane(
      { about: about('has not taken its values'), message: message('does not have the values of the profile yet') },
      part,
    );
  if (nodeStatuses.some((node) => node.currentRevision !== latestAvailableRevision))
    return rolling(`is rolling out revision ${latestAvailableRevision}`);

  const isIncomplete = conditions.some(
    ({ type, status }) => type === 'WorkerLatencyProfileComplete' && status !== 'True',
  );
  if (isIncomplete || isTrue(conditions, 'WorkerLatencyProfileProgressing')) return rolling('is still progressing');
  // Just after the operator takes the new values, it has made no new revision yet, and every check above passes. So the
  // revisions in use are checked too.
  const old = revisions.find((revision) => {
    const [config] = parseDocuments(revision.data['config.yaml'] ?? '', `ConfigMap ${nameOf(revision)}`);
    return !holdsProfile(operand, operandConfig.safeParse(config).data ?? {}, profile);
  });
  return (
    old &&
    waitForControlPlane(
      {
        about: about(`still runs ${nameOf(old)}, which has other values`),
        message: message(`still runs the revision in ConfigMap ${nameOf(old)}, which has other values`),
      },
      part,
    )
  );
}
