import { MINUTE_MS } from '../../clock.ts';
import { distinct } from '../../data.ts';
import type { WatchedPod } from '../../openshift/health.ts';
import { quoted } from '../../text.ts';

/** What is wrong with one workload's pod. */
export interface PodFault {
  kind: 'loop' | 'cannot-start' | 'unready';
  workload: string;
  /** When the pod shows that it began. NaN if it does not. */
  since: number;
  /** The latest time at which it is known to have been wrong. */
  seenAt: number;
}

/** How often a pod's containers had restarted: when it was first seen, and at the last rise, with the time of that. */
export interface Restarts {
  first: number;
  count: number;
  at: number;
}

/** The kubelet forgets a container's crashes after this long without one. */
const QUIET_MS = 10 * MINUTE_MS;
/** Every new pod is being created for a moment. */
const CREATION_MS = 2 * MINUTE_MS;
const CANNOT_START = new Set([
  ...['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull', 'ImageInspectError'],
  ...['RegistryUnavailable', 'SignatureValidationFailed', 'CreateContainerConfigError', 'CreateContainerError'],
  ...['RunContainerError', 'PreCreateHookError', 'PreStartHookError', 'PostStartHookError'],
]);

export function isOfDaemonSet({ metadata }: WatchedPod): boolean {
  return metadata.ownerReferences.some(({ kind }) => kind === 'DaemonSet');
}

/** False for a pod that has ended or is going away, and for the one-off pods of the control plane's operators. */
export function isRunning({ metadata, status }: WatchedPod): boolean {
  const isOneOff = ['installer', 'pruner'].includes(metadata.labels.app ?? '');
  return !isOneOff && !metadata.deletionTimestamp && status.phase !== 'Succeeded' && status.phase !== 'Failed';
}

/** Such as "Deployment shop/cart". It is the same for a pod's replacement, and for its siblings on other nodes. */
export function workloadOf({ metadata, spec }: WatchedPod): string {
  const { name, namespace, labels, ownerReferences } = metadata;
  const [owner] = ownerReferences;
  const named = (kind: string, own: string): string => quoted(`${kind} ${namespace}/${own}`, 200);
  if (!owner) return named('Pod', name);
  if (owner.kind === 'Node') return named('static pod', name.replace(`-${spec.nodeName}`, ''));
  const hash = labels['pod-template-hash'];
  if (owner.kind === 'ReplicaSet' && hash) return named('Deployment', owner.name.replace(`-${hash}`, ''));
  const [, cronJob] = (owner.kind === 'Job' && /^(.*)-\d{8,}$/.exec(owner.name)) || [];
  return cronJob ? named('CronJob', cronJob) : named(owner.kind, owner.name);
}

function containersOf({ status }: WatchedPod): WatchedPod['status']['containerStatuses'] {
  return [...status.initContainerStatuses, ...status.containerStatuses];
}

/** Each reboot adds a restart, so the count is compared only with one that was taken after the boot. */
export function restartsOf(pod: WatchedPod, before: Restarts | undefined, now: number): Restarts {
  const count = restartCountOf(pod);
  if (!before) return { first: count, count, at: 0 };
  if (count <= before.count) return before;
  return { first: before.first, count, at: lastEndOf(pod) || now };
}

function restartCountOf(pod: WatchedPod): number {
  return Math.max(0, ...containersOf(pod).map(({ restartCount }) => restartCount));
}

/** When a container of the pod last ended and was restarted. It is 0 if none shows that. */
function lastEndOf(pod: WatchedPod): number {
  const ends = containersOf(pod).map(({ lastState }) => Date.parse(lastState.terminated?.finishedAt ?? '') || 0);
  return Math.max(0, ...ends);
}

/** This tells a crash from the restart that an earlier reboot added, which ends a container that had run for long. */
function endedSoonAfterStart(pod: WatchedPod): boolean {
  const ends = containersOf(pod).flatMap(({ lastState }) => lastState.terminated ?? []);
  return ends.some(({ startedAt, finishedAt }) => Date.parse(finishedAt) - Date.parse(startedAt) < QUIET_MS);
}

/** The faults of one node's pods. `restarts` is by the pod's UID. */
export function faultsOfPods(pods: WatchedPod[], restarts: Record<string, Restarts>, now: number): PodFault[] {
  // A DaemonSet replaces a pod that has failed, so such a pod counts only until its replacement is there.
  const running = new Set(pods.filter(isRunning).map(workloadOf));
  const isAwaitingReplacement = (pod: WatchedPod): boolean =>
    isOfDaemonSet(pod) && pod.status.phase === 'Failed' && !running.has(workloadOf(pod));
  return pods
    .filter((pod) => isRunning(pod) || isAwaitingReplacement(pod))
    .flatMap((pod) => faultOf(pod, restarts[pod.metadata.uid], now) ?? []);
}

/**
 * The workloads that fail on a node that lacks the change. A pod whose latest of several restarts was a crash just now
 * keeps crashing, even if it runs at this moment.
 */
export function failingWithoutChange(pods: WatchedPod[], now: number): string[] {
  const restarts = pods
    .filter(endedSoonAfterStart)
    .map((pod) => [pod.metadata.uid, { first: 0, count: restartCountOf(pod), at: lastEndOf(pod) }]);
  const faults = faultsOfPods(pods, Object.fromEntries(restarts), now).filter((fault) => isSettled(fault, now));
  return distinct(faults.map(({ workload }) => workload));
}

function faultOf(pod: WatchedPod, restarts: Restarts | undefined, now: number): PodFault | undefined {
  const { conditions, startTime } = pod.status;
  const ready = conditions.find(({ type }) => type === 'Ready');
  const since = ready?.status === 'True' ? Number.NaN : Date.parse(ready?.lastTransitionTime || startTime);
  const fault = (kind: PodFault['kind'], seenAt = now): PodFault => ({
    kind,
    workload: workloadOf(pod),
    since,
    seenAt,
  });
  const reasons = containersOf(pod).flatMap(({ state }) => state.waiting?.reason ?? []);

  if (reasons.includes('CrashLoopBackOff')) return fault('loop');
  if (reasons.some((reason) => CANNOT_START.has(reason))) return fault('cannot-start');
  // A sandbox that cannot be made, or a volume that cannot be mounted, has no reason of its own.
  const isBeingCreated = reasons.includes('ContainerCreating') || reasons.includes('PodInitializing');
  const sandbox = conditions.find(({ type }) => type === 'PodReadyToStartContainers');
  const lacksSandbox = sandbox ? sandbox.status === 'False' : reasons.includes('ContainerCreating');
  if (isBeingCreated && lacksSandbox && now - since >= CREATION_MS) return fault('cannot-start');
  if (isOfDaemonSet(pod) && ready?.status !== 'True') return fault('unready');
  // Between two delays, a looping container runs. One restart is no loop.
  const keepsRestarting = restarts && restarts.count - restarts.first >= 2 && now - restarts.at < QUIET_MS;
  return keepsRestarting ? fault('loop', restarts.at) : undefined;
}

/** Whether a fault on a node without the change shows that the workload fails anyway. A passing one does not. */
function isSettled({ kind, since }: PodFault, now: number): boolean {
  return kind !== 'unready' || !(now - since < CREATION_MS);
}
