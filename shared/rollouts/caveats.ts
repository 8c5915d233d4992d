import { MCO_NAMESPACE, type Node } from '../openshift/core.ts';
import { type KubeObject, nameOf } from '../openshift/meta.ts';
import { openShiftReleaseOf } from '../openshift/release-table.ts';
import { named, quoted } from '../text.ts';

// Sentences that go with a forecast. The rule `rollout` and the commands `pools` and `what-if` share them.

export const PRESUMED_NOT_LAYERED =
  'Poolwarden assumes that the pool does not use a layered image, because the files contain no node that would show one.';

export const CANNOT_LIST_MACHINE_CONFIGS =
  'You do not have permission to list MachineConfigs, so Poolwarden did not check whether the pool has rendered all of them.';

export const POLICIES_UNKNOWN =
  "The cost of the change depends on the cluster's node disruption policies, which are missing, out of date or not readable.";

export const UNDO_UNRECONCILABLE = 'Remove that change from the MachineConfig that makes it.';

export const READ_CONTROLLER_LOG = `oc logs -n ${MCO_NAMESPACE} deploy/machine-config-controller -c machine-config-controller`;

export const NORMALLY_PASSES =
  'The Machine Config Operator normally recovers from this by itself within seconds, for example during an upgrade. ' +
  `If it does not, read its log: ${READ_CONTROLLER_LOG}`;

export function describeTwoReboots(nodes: Node[]): string {
  return (
    `${named('Node', nodes.map(nameOf), 3)} will reboot twice, ` +
    'because a node finishes the update that it has already begun before it starts the next one.'
  );
}

export function describeNotYetRendered(machineConfigs: string[]): string {
  return (
    `The pool selects ${named('MachineConfig', machineConfigs, 5)}, ` +
    'which the Machine Config Operator has not rendered yet. The cost of that change is unknown.'
  );
}

export function describeMissingConfig(renderedConfig: string): string {
  return `MachineConfig ${renderedConfig} does not exist, so Poolwarden cannot work out what the pending change will cost.`;
}

export function describeImageWait(waitingFor: string): string {
  return `The pool is waiting for ${waitingFor}.`;
}

export function describeNewerRelease(target: KubeObject): string {
  return (
    'Poolwarden knows how OpenShift behaves up to 4.23 and 5.0. ' +
    `Release ${quoted(openShiftReleaseOf(target), 40)} is newer, and may behave otherwise.`
  );
}
