import { distinct } from '../../data.ts';
import { lookAgainIn, type Verdict, withDeadline } from '../../engine/verdict.ts';
import { mcoAnnotation } from '../../openshift/core.ts';
import {
  acceptanceOf,
  describeKubeletConfig,
  type KubeletConfig,
  rejectionOf,
} from '../../openshift/kubelet-configs.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { clip } from '../../text.ts';
import type { Workers } from './observe.ts';
import { verdict } from './reasons.ts';

/**
 * A pool renders five seconds after a change, and a repair that misses that render reboots the nodes a second time.
 * No event tells us when a MachineConfig arrives: an account that may watch them can read every secret in them.
 */
const LOOK_EVERY_MS = 500;
const RESTART = 'oc delete pod -n openshift-machine-config-operator -l k8s-app=machine-config-controller';

export function describeFailure(config: KubeletConfig): string {
  return `${describeKubeletConfig(config)} has failed (${clip(rejectionOf(config), 300)}), which stops all rendering for its pools. Correct or delete it.`;
}

export function upgradeUnderWay({ template, config97 }: Workers, configs99: MachineConfig[]): Verdict | undefined {
  const versions = [template, config97, ...configs99].flatMap((config) =>
    config ? [mcoAnnotation(config, 'generated-by-controller-version')] : [],
  );
  if (distinct(versions).length <= 1) return undefined;
  return verdict(
    'UpgradeUnderWay',
    'The kubelet configs come from different versions of the Machine Config Operator. Waiting for the upgrade, which generates them anew.',
  );
}

/** For a MachineConfig that the operator has yet to write. Without `since`, the wait began when we first saw it. */
export function waitForGeneratedConfig(problem: string, workers: Workers, about: string, since?: string): Verdict {
  const failed = workers.kubeletConfigs.find((config) => acceptanceOf(config) === 'rejected');
  const cure = `${failed ? `${describeFailure(failed)} ` : ''}Restarting the operator's controller makes it generate the config: ${RESTART}`;
  const overdue = verdict('GeneratedConfigOverdue', `${problem}, and this has lasted over 15 minutes. ${cure}`);
  const waiting = verdict(
    'GeneratedConfigPending',
    `${problem}. Waiting for the Machine Config Operator to generate it.`,
  );
  return upgradeUnderWay(workers, []) ?? lookAgainIn(LOOK_EVERY_MS, withDeadline(waiting, { about, since, overdue }));
}

/** `step` completes "Waiting for the Machine Config Operator to ...". */
export function waitForKubeletController(step: string, about: string): Verdict {
  const overdue = verdict(
    'KubeletConfigOverdue',
    `The Machine Config Operator has had over 15 minutes to ${step}. Restart its controller: ${RESTART}`,
  );
  const waiting = verdict('KubeletConfigPending', `Waiting for the Machine Config Operator to ${step}.`);
  return lookAgainIn(LOOK_EVERY_MS, withDeadline(waiting, { about, overdue }));
}

/** Why the operator may not be done with this KubeletConfig's MachineConfig. */
export function unsettled(config: KubeletConfig): Verdict | undefined {
  const { name, generation, deletionTimestamp } = config.metadata;
  const acceptance = acceptanceOf(config);
  if (acceptance === 'rejected') return verdict('KubeletConfigFailed', describeFailure(config));
  if (acceptance === 'accepted' && !deletionTimestamp) return undefined;
  return waitForKubeletController(`act on KubeletConfig ${name}`, `KubeletConfig ${name} ${generation}`);
}

/** For a step that a control-plane operator should take at once. It has no deadline while that operator is busy. */
export function waitForControlPlane(message: string, { operand, operator }: Workers['controlPlane'][number]): Verdict {
  const waiting = lookAgainIn(LOOK_EVERY_MS, verdict('ControlPlaneRolling', message));
  // It takes no new profile until every node runs its latest revision.
  const isRolling = operator?.status.nodeStatuses.some(
    (node) => node.currentRevision !== operator.status.latestAvailableRevision,
  );
  if (isRolling) return waiting;
  const cure = `This has lasted over 15 minutes, and nothing is rolling out. Read its conditions: oc describe ${operand.kind.plural} cluster`;
  return withDeadline(waiting, { about: message, overdue: verdict('ControlPlaneOverdue', `${message} ${cure}`) });
}
