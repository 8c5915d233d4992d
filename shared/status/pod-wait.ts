import type { KnativeRevision } from '../openshift/knative.ts';
import { shellWord } from '../text.ts';
import type { Readiness } from './readiness.ts';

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
  const problem = `${subject} has wanted a pod for ${Math.floor(seconds / 60)} minutes and has none, so the function answers no event. Knative still calls it Ready.`;
  const command = `oc describe pod -n ${shellWord(namespace)} -l ${shellWord(`serving.knative.dev/revision=${name}`)}`;
  return {
    ready: false,
    whyNotReady: `${problem} Check that its image can still be pulled. To see the cause: ${command}`,
  };
}
