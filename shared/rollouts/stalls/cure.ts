import { MCO, MCO_NAMESPACE } from '../../openshift/core.ts';
import { shellWord } from '../../text.ts';
import { READ_CONTROLLER_LOG } from '../caveats.ts';
import type { KubeletLoss } from './lost-kubelet.ts';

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
  /** A ready node that runs `currentConfig` and has not started an update. Empty if there is none. */
  nodeAtRest: string;
  /** The pool's MachineOSConfig. Empty if the pool is not layered. */
  osConfig: string;
  /** The layered images of the node. Each is empty if there is none. */
  currentImage: string;
  desiredImage: string;
  /** Whether the pool has a finished image that is not the one that the node was sent to. */
  hasNewerImage: boolean;
  isDegraded: boolean;
  /** Set if the config that the node was sent to has no kubelet. */
  kubeletLoss: KubeletLoss | undefined;
}

/** Marks a step that follows from the operator's source code, but that no document states. */
export function suggest(step: string): string {
  return `Suggestion: ${step}`;
}

export function onNode({ node }: Pick<Patient, 'node'>, command: string): string {
  return `oc debug ${shellWord(`node/${node}`)} -- chroot /host ${command}`;
}

export function daemonLog({ node }: Pick<Patient, 'node'>): string {
  const onThatNode = `--field-selector ${shellWord(`spec.nodeName=${node}`)}`;
  const pod = `$(oc get pod -n ${MCO_NAMESPACE} -l k8s-app=machine-config-daemon ${onThatNode} -o name)`;
  return `oc logs -n ${MCO_NAMESPACE} ${pod} -c machine-config-daemon`;
}

export const FIND_POD_IN_LOG = `Find the pod that cannot be evicted in the controller's log: ${READ_CONTROLLER_LOG}`;

export const WAIT = 'Wait. The node tries again about once a minute. If it recovers, you are done.';

/** A failed update can leave its own files behind, which the node then reports as drift. */
export function forceAfterDrift(patient: Patient, what: string): string[] {
  const { currentConfig, desiredConfig } = patient;
  const check =
    `A failed update may itself have written the ${what}. If MachineConfig ${desiredConfig} is faulty, correct its ` +
    `source and send the node to the pool's new target before you force anything: ${sendToTarget(patient)}`;
  return [
    ...(currentConfig === desiredConfig ? [] : [suggest(check)]),
    force(patient, `If you cannot restore the ${what}`),
  ];
}

export function force(patient: Patient, when: string): string {
  return (
    `${when}, force the update. The node then rewrites every file, drains and reboots. ` +
    'It probably ignores a pause and maxUnavailable, so force only one node at a time: ' +
    onNode(patient, 'touch /run/machine-config-daemon-force')
  );
}

export function uncordonIfDone({ node }: Patient): string {
  return `If the node is Done but stays cordoned, uncordon it: oc adm uncordon ${shellWord(node)}`;
}

function showTarget({ pool }: Patient): string {
  return `oc get machineconfigpool ${shellWord(pool)} -o jsonpath='{.spec.configuration.name}'`;
}

/** `desiredImage` overrides the image of the config, so both annotations change in one write. */
function send({ node, desiredImage }: Patient, config: string, image: string): string {
  const removal = desiredImage ? ` ${MCO}/desiredImage-` : '';
  const ofImage = image ? ` ${MCO}/desiredImage=${image}` : removal;
  return `oc annotate node ${shellWord(node)} --overwrite ${MCO}/desiredConfig=${config}${ofImage}`;
}

export function sendToTarget(patient: Patient): string {
  const { osConfig } = patient;
  // v1alpha1 spells the field with a small s.
  const fields = '{.status.currentImagePullSpec}{.status.currentImagePullspec}';
  const image = osConfig && `$(oc get machineosconfig ${shellWord(osConfig)} -o jsonpath='${fields}')`;
  return send(patient, `$(${showTarget(patient)})`, image);
}

/** A pool never gives a cordoned node a new target, so correcting the MachineConfig is not enough. */
export function backOut(
  patient: Patient,
  firstStep = 'Correct or delete the MachineConfig that made the change.',
): string[] {
  const target = patient.osConfig ? "the pool's target and its image" : 'that target';
  return [
    firstStep,
    ...(patient.osConfig ? awaitImage(patient) : [`Wait until the pool has a new target: ${showTarget(patient)}`]),
    `Send the node to ${target}, because the pool does not do so for a cordoned node: ${sendToTarget(patient)}`,
    uncordonIfDone(patient),
  ];
}

function awaitImage(patient: Patient): string[] {
  const { osConfig, currentConfig, currentImage, isDegraded } = patient;
  const sendBack = send(patient, shellWord(currentConfig), currentImage && shellWord(currentImage));
  const unblock =
    'The operator starts no build while a node is Degraded. If none starts, pause the pool with `poolwarden stop` ' +
    `until the build has ended, and send the node back to what it runs: ${sendBack}`;
  return [
    ...(isDegraded ? [suggest(unblock)] : []),
    `Wait until the build for the corrected change has succeeded, and MachineOSConfig ${osConfig} names its image: oc get machineosbuilds`,
  ];
}
