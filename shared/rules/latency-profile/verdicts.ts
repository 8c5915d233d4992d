import { LATENCY_STEP, TARGET_PROFILE } from '../../annotations.ts';
import { type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { CLUSTER } from '../../openshift/core.ts';
import { PROFILES } from '../../openshift/latency.ts';

export const reasons = {
  FrequencyStale: 'changed',
  ProfileStepped: 'changed',
  StepRecordObsolete: 'changed',
  NeedsConsent: 'blocked',
  ActionProhibited: 'blocked',
  UnknownProfile: 'blocked',
  GeneratedConfigOverdue: 'blocked',
  KubeletConfigOverdue: 'blocked',
  ControlPlaneOverdue: 'blocked',
  ProfileMasked: 'blocked',
  KubeletConfigFailed: 'blocked',
  UnknownEncoding: 'blocked',
  StepUndone: 'blocked',
  InheritingPool: 'blocked',
  OwnFrequencyTooSlow: 'blocked',
  GeneratedConfigPending: 'waiting',
  KubeletConfigPending: 'waiting',
  RenderPending: 'waiting',
  UpgradeUnderWay: 'waiting',
  ControlPlaneRolling: 'waiting',
  PoolRolling: 'waiting',
  OwnFrequency: 'reported',
  RenderingStopped: 'reported',
  CustomPoolMissesProfile: 'reported',
  NodesNotChecked: 'reported',
  ProfileApplied: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);

const THROUGH_MEDIUM =
  `Set spec.workerLatencyProfile to ${PROFILES[1].name}, or back to its earlier value, and wait until that has ` +
  'rolled out.';

/** The longer messages of this rule. */
export const words = {
  wrongName: (name: string): string =>
    `OpenShift reads the latency profile only from nodes.config/${CLUSTER}. ` +
    `Delete nodes.config/${name}, and set the profile in nodes.config/${CLUSTER}.`,
  notGenerated: (config: string, kubeletConfig: string): string =>
    `MachineConfig ${config} (perhaps with a number at the end), which KubeletConfig ${kubeletConfig} should ` +
    'produce, does not exist yet',
  unknownProfile: (where: string, name: string, known: string): string =>
    `${where} of nodes.config/${CLUSTER} is "${name}", which is not a latency profile. Use one of these: ${known}.`,
  changedDirectly: (from: string, to: string): string =>
    `The worker latency profile was changed from ${from} directly to ${to}. ` +
    `OpenShift does not allow that change in one step. ${THROUGH_MEDIUM}`,
  refusedByManager: (profile: string): string =>
    `The KubeControllerManager named cluster refuses the profile ${profile}, because it cannot change to that ` +
    `profile in one step from the one that it runs. ${THROUGH_MEDIUM}`,
  unknownEncoding: (config: string, profile: string): string =>
    `MachineConfig ${config} does not have the nodeStatusUpdateFrequency of the profile ${profile}. Poolwarden ` +
    'cannot edit it safely, because its kubelet.conf is not in a form that the Machine Config Operator generates. ' +
    'Make any change to the spec of the KubeletConfig that owns it, so that the operator generates the ' +
    'MachineConfig again.',
  frequencyStale: (config: string, from: string, to: string, profile: string): string =>
    `Poolwarden changes nodeStatusUpdateFrequency in MachineConfig ${config} from ${from} to ${to}, the value of ` +
    `the profile ${profile}.`,
  frequencyDiffers: (profile: string, frequency: string, configs: string): string =>
    `The profile ${profile} sets nodeStatusUpdateFrequency to ${frequency}, but the value is different in ` +
    `MachineConfig ${configs}.`,
  repairReboots: (nodes: string): string => `Poolwarden can correct this, but the repair drains and reboots ${nodes}.`,
  repairRebootsNone: (nodes: string): string =>
    'Poolwarden can correct this. ' +
    'The nodes get their kubelet.conf from a later MachineConfig, so the repair should reboot no node. ' +
    `If that changes, the repair reboots ${nodes}.`,
  /** Never shown. The ledger stores it as the name of a wait, so it must stay the same across releases. */
  gracePeriodWaitName: (profile: string, gracePeriod: string): string =>
    `Waiting for the KubeControllerManager to take the grace period of ${profile} (${gracePeriod}) before the ` +
    'kubelets slow down.',
  gracePeriodPending: (profile: string, gracePeriod: string): string =>
    `The KubeControllerManager named cluster does not yet have the node grace period of the profile ${profile} ` +
    `(${gracePeriod}). Poolwarden waits for that before it makes the kubelets report less often, because the nodes ` +
    'could otherwise become NotReady.',
  controlPlaneRolling: (profile: string, kind: string, state: string): string =>
    `The profile ${profile} has not finished rolling out to the control plane. The ${kind} named cluster ${state}.`,
  workersNotChecked: (profile: string, frequency: string): string =>
    `The generated kubelet MachineConfigs of pool worker are correct for the profile ${profile} ` +
    `(nodeStatusUpdateFrequency ${frequency}). Poolwarden cannot tell whether the workers run that profile, ` +
    'because it did not find their rendered MachineConfig.',
  wrongTarget: (config: string, found: string, expected: string): string =>
    `In MachineConfig ${config}, the rendered config of pool worker, nodeStatusUpdateFrequency is ${found} and not ` +
    `${expected}.`,
  maybeOnPurpose: (problem: string): string =>
    `${problem} No latency profile is set, so the value may come from one of your own MachineConfigs. ` +
    'If you set it on purpose, there is nothing to do.',
  profileMasked: (problem: string, suspects: string): string =>
    `${problem} This has lasted for more than 15 minutes. ` +
    `Look for a MachineConfig of your own that replaces kubelet.conf${suspects}. ` +
    'If there is none, look for an error that stops the pool from rendering.',
  overridden: (frequency: string, place: string): string =>
    `The workers do not follow the profile, because nodeStatusUpdateFrequency ${frequency} is set in ${place}. ` +
    'Remove that setting if you did not intend this.',
  noEffect: (kubeletConfig: string, frequency: string | undefined): string =>
    `${kubeletConfig} sets nodeStatusUpdateFrequency to ${frequency}. ` +
    'This has no effect, because the nodes get their kubelet.conf from a later MachineConfig.',
  poolNotChecked: (pool: string): string =>
    `Poolwarden cannot tell how often the nodes of pool ${pool} report their status, because it did not find their ` +
    'rendered MachineConfig.',
  poolDiffers: (pool: string, found: string, expected: string, profile: string): string =>
    `Pool ${pool} has nodeStatusUpdateFrequency ${found}, and not the ${expected} of the profile ${profile}.`,
  editExisting: (place: string): string =>
    `set nodeStatusUpdateFrequency in ${place}. ` +
    "Do not add another KubeletConfig, which would replace all of the pool's kubelet settings",
  customPool: (problem: string, cure: string): string =>
    `${problem} OpenShift does not apply the profile to a custom pool. If the pool needs the profile, ${cure}.`,
  stepUndone: (step: string, target: string, profile: string): string =>
    `Poolwarden set the latency profile to ${step}, as a step towards ${target}. ` +
    `Something else has since changed it to ${profile}, so Poolwarden takes no more steps.`,
  unreadableRecord:
    `Poolwarden cannot read the annotation ${LATENCY_STEP}, in which it records its last change of the latency ` +
    'profile. So it takes no more steps.',
  howToContinue: (problem: string): string =>
    `${problem} If Argo CD manages spec.workerLatencyProfile, tell Argo CD to ignore that field. Then either ` +
    `change the annotation ${TARGET_PROFILE}, or continue towards the same target with: oc annotate ` +
    `nodes.config/cluster ${LATENCY_STEP}-`,
  profileStepped: (profile: string, next: string, role: string): string =>
    `The profile ${profile} has rolled out. Poolwarden now sets the profile to ${next}, which is ${role}.`,
  inheritingPool: (pools: string, lost: string): string =>
    `Pool ${pools} inherits its kubelet.conf from pool worker. On any change of the profile, OpenShift generates a ` +
    `separate kubelet MachineConfig for that pool, and the pool then loses ${lost}. ` +
    'So Poolwarden does not change the profile.',
  givePerformanceProfile:
    "Give the pool a PerformanceProfile of its own, and put any other kubelet settings in that profile's " +
    'annotation kubeletconfig.experimental. ' +
    'Do not use a KubeletConfig alone, because it would replace the whole kubelet.conf and so remove the tuning.',
  tooSlow: (frequency: string, profile: string, gracePeriod: string, place: string): string =>
    `The workers are set to report their status every ${frequency}. ` +
    `With the profile ${profile}, a node becomes NotReady after ${gracePeriod} without a report. ` +
    `So Poolwarden does not change the profile. Remove nodeStatusUpdateFrequency from ${place}.`,
  recordObsolete: (happened: string, action: string): string =>
    `The annotation ${TARGET_PROFILE} was ${happened}. ` +
    `Poolwarden ${action} the annotation ${LATENCY_STEP}, in which it records its last change of the profile.`,
  upgradeUnderWay:
    'The kubelet MachineConfigs of pool worker were generated by different versions of the Machine Config ' +
    'Operator, so an upgrade seems to be in progress. Poolwarden waits, because the upgrade generates them again.',
  controlPlaneOverdue: (problem: string, resource: string): string =>
    `${problem} This has lasted for more than 15 minutes, and no new revision is rolling out. ` +
    `To find the cause, read the operator's conditions: oc describe ${resource} cluster`,
};
