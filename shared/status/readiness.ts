import { DEADLINE_MS } from '../clock.ts';
import type { KnativeRevision, KnativeService, KnativeSource } from '../openshift/knative.ts';
import { type Resource, resourceName } from '../openshift/meta.ts';
import { quoted, shellWord } from '../text.ts';

export interface Readiness {
  /** Null while it is unknown. It becomes false if Knative has not reported readiness for 15 minutes. */
  ready: boolean | null;
  /** Set unless it is ready, or the object could not be read. */
  whyNotReady: string | null;
}

const FIRST_REVISION_FAILED =
  'Its first revision has failed, usually because the image cannot be pulled or the pod cannot be scheduled. ' +
  'Knative does not try it again, even after another apply. Remove the cause, and run `poolwarden install` again. ' +
  "Or delete the Service, and then apply Poolwarden's manifests again. To delete the Service:";

/** Reads the condition `Ready`, which stays true while a Service is scaled to zero. */
export function readinessOf(resource: Resource, object: KnativeService | KnativeSource, now: Date): Readiness {
  const { metadata, status } = object;
  // A condition about an earlier spec says nothing of this one.
  const isCurrent = status.observedGeneration === metadata.generation;
  const condition = isCurrent ? status.conditions.find(({ type }) => type === 'Ready') : undefined;
  if (condition?.status === 'True' && !olderRevision(object)) return { ready: true, whyNotReady: null };

  const subject = `${resource.kind} ${metadata.namespace}/${metadata.name}`;
  const said = [condition?.reason, condition?.message].filter(Boolean).join(': ');
  const failedConfiguration =
    isCurrent && status.conditions.find(({ type, status }) => type === 'ConfigurationsReady' && status === 'False');
  const cause =
    failedConfiguration && failedConfiguration.message !== condition?.message && failedConfiguration.message;
  const details = [
    said && `Knative says "${quoted(said).replace(/\.$/, '')}".`,
    cause && `The cause is "${quoted(cause).replace(/\.$/, '')}".`,
    !isCurrent && status.observedGeneration > 0 && 'Knative has not looked at its latest change.',
    status.observedGeneration === 0 && 'Knative has not reported on it.',
    olderRevision(object) && `The older revision ${olderRevision(object)} is the last that became ready.`,
  ].filter(Boolean);
  const target = `${resourceName(resource)} ${shellWord(metadata.name)} -n ${shellWord(metadata.namespace)}`;
  const notReady = (problem: string, next = `To see more: oc describe ${target}`): Readiness => ({
    ready: false,
    whyNotReady: [problem, ...details, next].join(' '),
  });
  if (condition?.status === 'False') {
    const cure = isGivenUp(object) ? `${FIRST_REVISION_FAILED} oc delete ${target}` : undefined;
    return notReady(`${subject} is not ready.`, cure);
  }
  const since = condition?.status === 'Unknown' && Date.parse(condition.lastTransitionTime);
  if (now.getTime() - (since || lastChangeOfSpec(object)) >= DEADLINE_MS) {
    return notReady(`${subject} has not become ready in 15 minutes.`);
  }
  return { ready: null, whyNotReady: [`It is not known yet whether ${subject} is ready.`, ...details].join(' ') };
}

/** The name of the last revision that became ready, unless that is the newest. */
export function olderRevision({ status }: KnativeService | KnativeSource): string | undefined {
  if (!('latestReadyRevisionName' in status)) return undefined;
  return status.latestReadyRevisionName === status.latestCreatedRevisionName
    ? undefined
    : status.latestReadyRevisionName;
}

/** Whether a Service's first revision has failed. Knative never tries that one again. */
export function isGivenUp({ metadata, status }: KnativeService | KnativeSource): boolean {
  if (status.observedGeneration !== metadata.generation) return false;
  const hasFailed = status.conditions.some(({ type, status }) => type === 'ConfigurationsReady' && status === 'False');
  return hasFailed && 'latestReadyRevisionName' in status && status.latestReadyRevisionName === '';
}

function lastChangeOfSpec({ metadata }: KnativeService | KnativeSource): number {
  const changes = metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1['f:spec']).map(({ time }) => time);
  return Math.max(...[metadata.creationTimestamp, ...changes].map((time) => Date.parse(time) || 0));
}

/** A pod normally starts within seconds. This leaves time to pull the image. */
const LONGEST_START_S = 120;

/**
 * For how many seconds a Revision has wanted a pod and had none. Knative keeps such a Revision and its Service `Ready`,
 * although every event times out. That happens when the image is gone.
 */
export function podWaitSecondsOf({ metadata, status }: KnativeRevision, now: Date): number {
  if (status.desiredReplicas === 0 || status.actualReplicas > 0) return 0;
  const activating = status.conditions.find(({ type, status }) => type === 'Active' && status === 'Unknown');
  // Without that condition, the wait is at least as old as the last write to the Revision.
  const writes = [metadata.creationTimestamp, ...metadata.managedFields.map(({ time }) => time)];
  const since = activating?.lastTransitionTime || writes.sort().at(-1);
  return Math.max(Math.floor((now.getTime() - Date.parse(since ?? '')) / 1000) || 0, 1);
}

/** The readiness of a function whose Service is `Ready`, and whose Revision has waited this long for a pod. */
export function readinessAfterPodWait({ metadata: { name, namespace } }: KnativeRevision, seconds: number): Readiness {
  if (seconds === 0) return { ready: true, whyNotReady: null };
  const subject = `Revision ${namespace}/${name}`;
  if (seconds < LONGEST_START_S)
    return { ready: null, whyNotReady: `${subject} is starting a pod. It is not known yet whether the pod can start.` };
  const problem = describeLongWait(subject, seconds);
  const command = `oc describe pod -n ${shellWord(namespace)} -l ${shellWord(`serving.knative.dev/revision=${name}`)}`;
  return {
    ready: false,
    whyNotReady: `${problem} Check that its image can still be pulled. To see the cause: ${command}`,
  };
}

function describeLongWait(subject: string, seconds: number): string {
  return (
    `${subject} has wanted a pod for ${Math.floor(seconds / 60)} minutes and has none, ` +
    'so the function answers no event. Knative still calls it Ready.'
  );
}
