import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { mcoAnnotation, type Node, type Pod } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { quotedReason, shellWord } from '../../text.ts';
import { verdict } from './reasons.ts';

// The ways in which an upgrade stalls that no write of ours can cure.

/** A reboot restarts the container once or twice. The kubelet's back-off needs five minutes to reach this many. */
const RESTARTS_OF_A_CRASH_LOOP = 5;

/** Undefined for a pod that runs, or that has ended. */
export function waitForPod(pod: Pod): Verdict | undefined {
  const trouble = troubleOf(pod);
  if (!trouble) return undefined;
  const { name, namespace, uid, deletionTimestamp } = pod.metadata;
  const problem = `The upgrade pod ${namespace}/${name} ${trouble.problem}.`;
  const cure = `This has lasted over 15 minutes, and the upgrade of the NodePool cannot go on. Replacing the pod would not help. To see more: oc describe pod -n ${shellWord(namespace)} ${shellWord(name)}`;
  return withDeadline(verdict(deletionTimestamp ? 'PodTerminating' : 'PodNotRunning', problem), {
    about: `pod ${uid}`,
    since: trouble.since,
    overdue: verdict('PodStuck', `${problem} ${cure}`),
  });
}

function troubleOf({ metadata, status }: Pod): { problem: string; since?: string } | undefined {
  if (metadata.deletionTimestamp) {
    const finalizers =
      metadata.finalizers.length > 0 ? `, and waits for the finalizer ${metadata.finalizers.join(', ')}` : '';
    return { problem: `is being deleted${finalizers}`, since: metadata.deletionTimestamp };
  }
  if (status.phase === 'Failed' || status.phase === 'Succeeded') return undefined;

  const falseCondition = (type: string): Pod['status']['conditions'][number] | undefined =>
    status.conditions.find((condition) => condition.type === type && condition.status === 'False');
  const started = status.startTime || metadata.creationTimestamp;
  const unscheduled = falseCondition('PodScheduled');
  if (unscheduled) {
    return {
      problem: `cannot be scheduled (${describe(unscheduled)})`,
      since: unscheduled.lastTransitionTime || started,
    };
  }

  const [container] = status.containerStatuses;
  if (!container) return status.phase === 'Pending' ? { problem: 'has not been started by the kubelet' } : undefined;
  const { waiting, terminated } = container.state;
  // A crashing container is ready for a moment after each restart, so the pod's condition is never old.
  const keepsCrashing = container.restartCount >= RESTARTS_OF_A_CRASH_LOOP;
  const stopped = waiting ?? (keepsCrashing && terminated?.reason === 'Error' ? terminated : undefined);
  if (!stopped) return undefined;
  const problem = `is not running (${describe(stopped)})`;
  // A container that is only being created has no time of its own: the pod's include a reboot of any length.
  if (!/Err|BackOff|Invalid/.test(stopped.reason)) return { problem };
  return { problem, since: keepsCrashing ? started : falseCondition('Ready')?.lastTransitionTime || started };
}

function describe({ reason, message }: { reason: string; message: string }): string {
  return quotedReason([reason, message].filter(Boolean).join(': '));
}

/** For a node that has no work outstanding. HyperShift counts it as upgraded only once its state is `Done`. */
export function waitForDone(node: Node): Verdict | undefined {
  const state = mcoAnnotation(node, 'state');
  if (state === '' || state === 'Done') return undefined;
  const problem = `Node ${nameOf(node)} has its desired config, but its state is ${state} and not Done (${quotedReason(mcoAnnotation(node, 'reason'))}).`;
  const cure = `This has lasted over 15 minutes, and the upgrade of the NodePool cannot end. Only the upgrade pod sets that state, and a nudge would not keep one there. To see more: oc describe node ${shellWord(nameOf(node))}`;
  return withDeadline(verdict('NodeNotDone', problem), {
    about: `state of ${mcoAnnotation(node, 'desiredConfig')}`,
    overdue: verdict('NodeStuck', `${problem} ${cure}`),
  });
}
