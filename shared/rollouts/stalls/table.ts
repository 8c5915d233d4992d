import { shellWord } from '../../text.ts';
import { READ_CONTROLLER_LOG } from '../caveats.ts';
import {
  backOut,
  type Cure,
  daemonLog,
  FIND_POD_IN_LOG,
  force,
  forceAfterDrift,
  onNode,
  type Patient,
  sendToTarget,
  suggest,
  uncordonIfDone,
  WAIT,
} from './cure.ts';

interface Stall extends Omit<Cure, 'stall' | 'steps'> {
  /** Matches the `reason` of a Degraded node. A stall without it is recognised from the node's state. */
  words?: RegExp;
  steps(patient: Patient): string[];
}

const RESTORING = 'Restoring probably does not reboot the node, but a pending update then goes on. Forcing reboots it.';
const AS_CORRECTED =
  'The node reboots if the corrected change needs a reboot. ' +
  'It does not if the new target is what the node already runs, and the failure left its disk unchanged.';

function showEntry({ checkedConfig, path }: Patient, list: string, key: string): string {
  const only = key && /^[\w./@+-]+$/.test(path) ? `[?(@.${key}=="${path}")]` : '';
  return `oc get machineconfig ${shellWord(checkedConfig)} -o ${shellWord(`jsonpath={.spec.config.${list}${only}}`)}`;
}

function copyCurrentConfig({ nodeAtRest, node, currentConfig }: Patient): string[] {
  const read = onNode({ node: nodeAtRest || node }, 'cat /etc/machine-config-daemon/currentconfig');
  const withoutRest =
    'Poolwarden found no ready node that runs this config and has not started an update. ' +
    `Without a backup, look whether any node still has the old copy, starting with this one: ${read}`;
  return [
    `Take MachineConfig ${currentConfig} from a backup, if you have one.`,
    nodeAtRest
      ? `Otherwise take the copy on node ${nodeAtRest}, which has not started an update: ${read}`
      : withoutRest,
    `Use the copy only if its metadata.name is ${currentConfig}. An update overwrites the copy with the new config before the reboot.`,
    'Create the MachineConfig again from the backup or the copy, under the same name.',
  ];
}

function correctImage({ osConfig, desiredImage }: Patient): string {
  if (osConfig)
    return (
      `Correct MachineOSConfig ${osConfig}, or the input that its image is built from. ` +
      'The node takes its image from the annotation desiredImage, whatever its config says.'
    );
  return desiredImage
    ? "The node's annotation desiredImage names it, but the pool no longer has a MachineOSConfig. " +
        "Check that the pool's own image is the right one."
    : 'Correct or delete the MachineConfig that names it.';
}

/** The steps for a node that is down. `repair` is what must happen on its console. */
function reviveNode(patient: Patient, repair: string, correction?: string): string[] {
  return [
    `Pause the pool with a stop, so that no other node gets the change: poolwarden stop ${shellWord(patient.pool)}`,
    `Use the node's console or SSH to ${repair}. If you cannot, replace the node.`,
    ...backOut(patient, correction).toSpliced(-1, 0, suggest(force(patient, 'Because the repair now counts as drift'))),
    `Resume the pool only if you stopped it for this repair: poolwarden resume ${shellWord(patient.pool)}`,
  ];
}

/**
 * The ways in which a node sticks, read from the source and the documents of the Machine Config Operator. One error
 * often wraps another, so the first row whose words match counts.
 */
export const STALLS = {
  Unreconcilable: {
    words: /can't reconcile config/i,
    cause: 'The change touches something that cannot change on an installed node, such as disks, links, users or FIPS.',
    steps: () => [
      'Revert the MachineConfig that made the change. The pool then gives the node the new target by itself.',
      'If you need the change, make it on new nodes.',
    ],
    reboots: 'The node does not reboot.',
    doNot: 'Do not force the update. Forcing does not skip this check.',
  },
  BootstrapConfigMissing: {
    words: /bootstrap generated MC/i,
    cause: 'The installer and the cluster rendered different configs.',
    steps: (patient) => [
      'Compare the config that the node was installed with to that of the pool. ' +
        'From OpenShift 4.19, the file /etc/machine-config-daemon/bootstrapconfigdiff on the node has the ' +
        `difference: ${onNode(patient, 'cat /etc/mcs-machine-config-content.json')}`,
      'Correct the input of the installer, and install again.',
      suggest('Instead of installing again, create the missing MachineConfig from the file in step 1.'),
    ],
    reboots: 'The node is likely to reboot.',
    doNot: 'Do not force the update. The node probably fails before it looks for the force file.',
  },
  CurrentConfigMissing: {
    cause: 'The rendered config that the node runs was deleted.',
    steps: (patient) => [...copyCurrentConfig(patient), WAIT],
    reboots: 'The node does not reboot, but a pending update then goes on.',
    doNot:
      'Do not rename a copy of another config. Every other node would probably skip that change. ' +
      'Do not point currentConfig at another config, and do not delete a copy on a node. It may be the last.',
  },
  DesiredConfigMissing: {
    cause: 'The rendered config that the node was sent to was deleted, or its name was mistyped.',
    steps: (patient) => [
      suggest(
        `Create MachineConfig ${patient.desiredConfig} again, or send the node to the pool's target: ${sendToTarget(patient)}`,
      ),
    ],
    reboots: 'The node reboots if that update needs a reboot.',
    doNot: 'Do not prune rendered configs during a rollout.',
  },
  UnitDrift: {
    words:
      /(mismatch for|could not stat) file\W{1,5}etc\/systemd\/system\/|invalid unit masked setting|expected enabled=/i,
    cause: 'A systemd unit or drop-in was edited, masked, enabled or disabled on the node.',
    steps: (patient) => [
      'Stop whatever changes the unit.',
      `Restore its text, its mode 0644 and its state, from the config that the node expects: ${showEntry(patient, 'systemd.units', '')}`,
      WAIT,
      ...forceAfterDrift(patient, 'unit'),
    ],
    reboots: RESTORING,
    doNot:
      'Do not assume that the other nodes are healthy. A unit that was disabled by hand may show only at their next boot or update.',
  },
  FileDrift: {
    words: /(content|mode) mismatch for file|could not stat file/i,
    cause: 'A person or an agent changed or removed a managed file on the node.',
    steps: (patient) => [
      'Stop whatever writes the file.',
      `Restore its contents and its mode, from the config that the node expects: ${showEntry(patient, 'storage.files', 'path')}`,
      WAIT,
      ...forceAfterDrift(patient, 'file'),
    ],
    reboots: RESTORING,
    doNot:
      'Do not expect a reboot, or a MachineConfig with the same edit, to help. The node checks its disk against its old config first.',
  },
  KernelArgumentDrift: {
    words: /missing expected kernel arguments/i,
    cause: 'Kernel arguments were removed by hand, or the boot entry that had them was lost.',
    steps: (patient) => [
      `Look for a failed deployment, and fix its cause: ${onNode(patient, 'journalctl -b -1 -u ostree-finalize-staged')}`,
      'Drain the node. This also deletes the data in emptyDir volumes, and pods that have no controller: ' +
        `oc adm drain ${shellWord(patient.node)} --ignore-daemonsets --delete-emptydir-data --force`,
      'Add all the missing arguments and reboot, in one command with an --append for each: ' +
        onNode(patient, 'rpm-ostree kargs --append=ARGUMENT --reboot'),
      uncordonIfDone(patient),
    ],
    reboots: 'The node reboots.',
    doNot:
      'Do not add the arguments first and reboot later. In between, the daemon would probably uncordon the node. ' +
      'Do not count on forcing the update. It probably sets only the arguments in which the two configs differ.',
  },
  UnexpectedOsImage: {
    words: /expected target osImageURL/i,
    cause: 'The new OS image was not finalized at shutdown, or someone rebased the node or rolled it back.',
    steps: (patient) => [
      `Read why the last boot did not finalize the image: ${onNode(patient, 'journalctl -b -1 -u ostree-finalize-staged')}`,
      'Fix that cause, such as a full /boot.',
      force(patient, 'After that'),
    ],
    reboots: 'The node reboots.',
    doNot: "Do not edit the annotation currentConfig. The copy on the node's disk overrides it.",
  },
  DrainTimeout: {
    words: /failed to drain node/i,
    cause: 'A disruption budget, a finalizer, a webhook or a volume keeps a pod on the node.',
    steps: () => [
      FIND_POD_IN_LOG,
      'Add a replica or relax the disruption budget, or repair the webhook or the volume.',
      'Wait. The drain is tried again every 1 to 5 minutes.',
    ],
    reboots: 'The update goes on as planned, with any reboot, as soon as the drain ends.',
    doNot:
      'Do not force-delete a pod that has data, and do not write the annotation lastAppliedDrain. ' +
      'A pause, a revert or an uncordon probably does not cancel the drain.',
  },
  ExtensionOrPackage: {
    words: new RegExp(
      [
        'error running rpm-ostree.*(--install|\\boverride\\b)',
        'failed to run command podman',
        'error pulling extensions image',
        'extension package verification failed',
        'invalid extensions found',
      ].join('|'),
      'i',
    ),
    cause: 'A package conflicts or is absent, the extensions image cannot be pulled, or an extension is unknown.',
    steps: (patient) => [
      'Repair the pull of the image, or remove the packages that were layered by hand. To list them: ' +
        onNode(patient, 'rpm-ostree status'),
      WAIT,
      ...backOut(
        patient,
        'Otherwise take the remaining steps. Correct or delete the MachineConfig that names the extension.',
      ),
    ],
    reboots: 'The node reboots if the update goes on.',
    doNot: 'Do not install the package by hand. Forcing the update probably only repeats the step that fails.',
  },
  ImagePull: {
    words: /failed to update OS/i,
    cause:
      'The node cannot pull or apply the OS image, because of the registry, a mirror, the proxy, the pull secret, ' +
      'disk space or a hung rpm-ostree.',
    steps: (patient) => [
      ...(patient.hasNewerImage
        ? [
            `MachineOSConfig ${patient.osConfig} already has another image than the one that the node was sent to. ` +
              `If that is the corrected image, send the node to it, and go to the last step: ${sendToTarget(patient)}`,
          ]
        : []),
      `Find the image and the error in the daemon's log: ${daemonLog(patient)}`,
      `Try the pull on the node, and repair what fails: ${onNode(patient, 'podman pull --authfile /var/lib/kubelet/config.json IMAGE')}`,
      `Only if the log says "Transaction in progress", restart rpm-ostree: ${onNode(patient, 'systemctl restart rpm-ostreed')}`,
      WAIT,
      ...backOut(patient, `Take the remaining steps only if the image is the wrong one. ${correctImage(patient)}`),
    ],
    reboots: 'The node reboots, as planned.',
    doNot: 'Do not uncordon the node while it tries again. It would probably reboot without another drain.',
  },
  UnwritablePath: {
    // A failure under /etc or /var is a fault of the disk, and moving the file does not cure it.
    words: /(?<!\s\/(etc|var)\/\S+: )read-only file system|failed to create directory(?!\W+(etc|var)\/)/i,
    cause: 'A MachineConfig has a file in a place that the node cannot write.',
    steps: (patient) => [
      ...backOut(patient, 'In the MachineConfig, move the file to /etc, /var, /opt or /usr/local.'),
      suggest('If the node then reports a changed file, restore that file. The failed update had already written it.'),
      suggest(force(patient, 'If you cannot restore it, and the node has been sent to the new target')),
    ],
    reboots: AS_CORRECTED,
    doNot: "Do not remount /usr, and do not force the update while the node's desiredConfig is the faulty one.",
  },
  RebootOrUncordon: {
    words: /reboot command failed|failed to uncordon node/i,
    cause: 'systemd on the node refused the reboot, or the controller could not uncordon the node.',
    steps: (patient) => [
      `If the reboot failed, read the node's journal: ${onNode(patient, 'journalctl -b -p warning')}`,
      `If the uncordon failed, check that the controller runs, and read its log: ${READ_CONTROLLER_LOG}`,
      `Repair what you find. ${WAIT}`,
    ],
    reboots: 'The node reboots if it was the reboot that failed. An uncordon does not reboot it.',
    doNot: "Do not set the node's annotation state to Done by hand.",
  },
  WriteOrReload: {
    words: /failed to retrieve file ownership|error enabling units|could not apply update/i,
    cause: 'The change names an unknown user or group, or a unit that cannot be enabled, reloaded or restarted.',
    steps: (patient) => backOut(patient),
    reboots: AS_CORRECTED,
    doNot: 'Do not uncordon the node first.',
  },
  OldTarget: {
    cause: "The node has failed on its way to a config that is no longer the pool's target, and it keeps trying.",
    steps: (patient) => [
      `Read why it fails: ${daemonLog(patient)}`,
      "If the pool's present target corrects that, send the node there. " +
        `The pool does not do so while it is paused, or for a cordoned node: ${sendToTarget(patient)}`,
      uncordonIfDone(patient),
    ],
    reboots: `${AS_CORRECTED} Until you send it there, a try that succeeds can still reboot it.`,
    doNot: 'Do not uncordon the node first, and do not force the update while its desiredConfig is the old target.',
  },
  KubeletLost: {
    cause: 'The node was sent to a config that does not start the kubelet.',
    steps: (patient) =>
      reviveNode(
        patient,
        `restore the files and units of MachineConfig ${patient.currentConfig}, so that the kubelet starts`,
        patient.kubeletLoss?.correction,
      ),
    reboots: 'The node reboots.',
    doNot: 'Do not raise maxUnavailable, and do not add nodes to the pool. Each would break in the same way.',
  },
  NodeNotBack: {
    cause: 'The boot, the network or the kubelet has probably failed.',
    steps: (patient) => reviveNode(patient, 'repair the file that keeps the kubelet from starting'),
    reboots: 'The node reboots.',
    doNot: 'Do not raise maxUnavailable. The next node would break in the same way.',
  },
  NothingStarts: {
    cause: 'The controller has no room to start another node.',
    steps: () => ['Make the nodes that are named above available. The pool then goes on by itself.'],
    reboots: 'The pending update starts at once, with any reboot.',
    doNot: 'Do not uncordon a node that someone else has cordoned without asking them.',
  },
} satisfies Record<string, Stall>;

export type StallName = keyof typeof STALLS;
