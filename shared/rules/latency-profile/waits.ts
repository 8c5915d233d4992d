import { distinct } from '../../data.ts';
import { type Awaiting, lookAgainIn, type Verdict, withDeadline } from '../../engine/verdict.ts';
import { CLUSTER, MCO_NAMESPACE } from '../../openshift/core.ts';
import {
  acceptanceOf,
  describeKubeletConfig,
  type KubeletConfig,
  rejectionOf,
} from '../../openshift/kubelet-configs.ts';
import { generatorOf, type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { quoted } from '../../text.ts';
import type { Workers } from './observe.ts';
import { verdict, words } from './verdicts.ts';

/**
 * A pool renders five seconds after a change, and a repair that misses that render reboots the nodes a second time.
 * So these waits poll. No event source watches MachineConfigs, because its account could read every secret in them.
 */
const LOOK_EVERY_MS = 500;
const RESTART = `oc delete pod -n ${MCO_NAMESPACE} -l k8s-app=machine-config-controller`;

export function describeFailure(config: KubeletConfig): string {
  return (
    `${describeKubeletConfig(config)} has failed (${quoted(rejectionOf(config))}). ` +
    'This stops the Machine Config Operator from rendering any change for its pools. ' +
    'Correct or delete the KubeletConfig.'
  );
}

export function upgradeUnderWay({ template, config97 }: Workers, configs99: MachineConfig[]): Verdict | undefined {
  const versions = [template, config97, ...configs99].flatMap((config) => (config ? [generatorOf(config)] : []));
  if (distinct(versions).length <= 1) return undefined;
  return verdict('UpgradeUnderWay', words.upgradeUnderWay);
}

/** For a MachineConfig that the operator has yet to write. Without `since`, the wait began when it was first seen. */
export function waitForGeneratedConfig(
  problem: string,
  workers: Workers,
  about: string,
  { since, awaiting }: { since?: string; awaiting?: Awaiting } = {},
): Verdict {
  const failed = workers.kubeletConfigs.find((config) => acceptanceOf(config) === 'rejected');
  const cure =
    `${failed ? `${describeFailure(failed)} ` : ''}To make the Machine Config Operator generate the ` +
    `MachineConfig, restart its controller: ${RESTART}`;
  const overdue = verdict('GeneratedConfigOverdue', `${problem}. This has lasted for more than 15 minutes. ${cure}`);
  const waiting = verdict(
    'GeneratedConfigPending',
    `${problem}. Poolwarden is waiting for the Machine Config Operator to generate that MachineConfig.`,
  );
  return (
    upgradeUnderWay(workers, []) ??
    lookAgainIn(LOOK_EVERY_MS, withDeadline(waiting, { about, since, overdue }), awaiting)
  );
}

export function awaitingConfig(name: string, seen: MachineConfig | undefined): Awaiting {
  return { kind: MachineConfigs, name, seen };
}

/** `step` completes "Poolwarden is waiting for the Machine Config Operator to ...". */
export function waitForKubeletController(step: string, about: string): Verdict {
  const overdue = verdict(
    'KubeletConfigOverdue',
    `The Machine Config Operator has had more than 15 minutes to ${step}, and has not done so. ` +
      `Restart its controller: ${RESTART}`,
  );
  const waiting = verdict('KubeletConfigPending', `Poolwarden is waiting for the Machine Config Operator to ${step}.`);
  return lookAgainIn(LOOK_EVERY_MS, withDeadline(waiting, { about, overdue }));
}

/** Why the operator may still change or remove this KubeletConfig's MachineConfig. Undefined if it has finished. */
export function whyNotProcessed(config: KubeletConfig): Verdict | undefined {
  const { name, generation, deletionTimestamp } = config.metadata;
  const acceptance = acceptanceOf(config);
  if (acceptance === 'rejected') return verdict('KubeletConfigFailed', describeFailure(config));
  if (acceptance === 'accepted' && !deletionTimestamp) return undefined;
  return waitForKubeletController(
    `process the latest change to KubeletConfig ${name}`,
    `KubeletConfig ${name} ${generation}`,
  );
}

/**
 * For a step that a control-plane operator should take at once. The wait has no deadline while that operator is busy.
 * `about` is never shown. The ledger stores it as the name of the wait, so its words must stay the same across
 * releases.
 */
export function waitForControlPlane(
  { about, message }: { about: string; message: string },
  { operand, operator }: Workers['controlPlane'][number],
): Verdict {
  const waiting = lookAgainIn(LOOK_EVERY_MS, verdict('ControlPlaneRolling', message), {
    kind: operand.kind,
    name: CLUSTER,
    seen: operator,
  });
  // The operator takes no new profile until every node runs its latest revision.
  const isRolling = operator?.status.nodeStatuses.some(
    (node) => node.currentRevision !== operator.status.latestAvailableRevision,
  );
  if (isRolling) return waiting;
  return withDeadline(waiting, {
    about,
    overdue: verdict('ControlPlaneOverdue', words.controlPlaneOverdue(message, operand.kind.plural)),
  });
}
