import { MCO, MCO_NAMESPACE } from '../../openshift/core.ts';
import { shellWord } from '../../text.ts';
import { READ_CONTROLLER_LOG } from '../caveats.ts';

/** How to end a stall. Public, as `cure` of a blocker in `-o json`. Poolwarden never takes these steps itself. */
export interface Cure {
  /** The name of the stall, such as `FileDrift`. */
  stall: string;
  cause: string;
  /** In order. Each ends with its command, if it has one. */
  steps: string[];
  /** Whether the steps reboot the node, as a sentence. */
  reboots: string;
  /** What would make it worse, as a sentence. */
  doNot: string;
}

/** The stuck node and its pool. */
export interface Patient {
  pool: string;
  node: string;
  currentConfig: string;
  desiredConfig: string;
  /** The config against which the node checked its disk. */
  checkedConfig: string;
  /** The file or unit that the node's reason names. Empty if it names none. */
  path: string;
}

/** Marks a step that follows from the operator's source code, but that no document states. */
export function suggest(step: string): string {
  return `Suggestion: ${step}`;
}

export function onNode({ node }: Patient, command: string): string {
  return `oc debug ${shellWord(`node/${node}`)} -- chroot /host ${command}`;
}

export function daemonLog({ node }: Pick<Patient, 'node'>): string {
  const pod = `$(oc get pod -n ${MCO_NAMESPACE} -l k8s-app=machine-config-daemon --field-selector ${shellWord(`spec.nodeName=${node}`)} -o name)`;
  return `oc logs -n ${MCO_NAMESPACE} ${pod} -c machine-config-daemon`;
}

export const FIND_POD_IN_LOG = `Find the pod that cannot be evicted in the controller's log: ${READ_CONTROLLER_LOG}`;

export const WAIT = 'Wait. The node tries again about once a minute. If it recovers, you are done.';

/** A failed update can leave its own files behind, which the node then reports as drift. */
export function forceAfterDrift(patient: Patient, what: string): string[] {
  const { currentConfig, desiredConfig } = patient;
  const check = `A failed update may itself have written the ${what}. If MachineConfig ${desiredConfig} is faulty, correct its source and send the node to the pool's new target before you force anything: ${sendToTarget(patient)}`;
  return [
    ...(currentConfig === desiredConfig ? [] : [suggest(check)]),
    force(patient, `If you cannot restore the ${what}`),
  ];
}

export function force(patient: Patient, when: string): string {
  return `${when}, force the update. The node then rewrites every file, drains and reboots. It probably ignores a pause and maxUnavailable, so force only one node at a time: ${onNode(patient, 'touch /run/machine-config-daemon-force')}`;
}

export function sendToTarget({ pool, node }: Patient): string {
  const target = `$(oc get machineconfigpool ${shellWord(pool)} -o jsonpath='{.spec.configuration.name}')`;
  return `oc annotate node ${shellWord(node)} --overwrite ${MCO}/desiredConfig=${target}`;
}

/** A pool never gives a cordoned node a new target, so correcting the MachineConfig is not enough. */
export function backOut(
  patient: Patient,
  firstStep = 'Correct or delete the MachineConfig that made the change.',
): string[] {
  return [
    firstStep,
    `Wait until the pool has a new target: oc get machineconfigpool ${shellWord(patient.pool)} -o jsonpath='{.spec.configuration.name}'`,
    `Send the node to that target, because the pool does not do so for a cordoned node: ${sendToTarget(patient)}`,
    `If the node is Done but stays cordoned, uncordon it: oc adm uncordon ${shellWord(patient.node)}`,
  ];
}
