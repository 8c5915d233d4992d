import { type Verdict, withDeadline } from '../../engine/verdict.ts';
import { mcoAnnotation, type Node, type Pod } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { quoted, shellWord } from '../../text.ts';
import { verdict, words } from './verdicts.ts';

// The ways in which an upgrade can stall that Poolwarden cannot repair. They are only reported.

/** A reboot restarts the container once or twice. The kubelet's back-off needs five minutes to reach this many. */
const RESTARTS_OF_A_CRASH_LOOP = 5;

/** Undefined for a pod that runs, or that has ended. */
export function waitForPod(pod: Pod): Verdict | undefined {
  const trouble = troubleOf(pod);
  if (!trouble) return undefined;
  const { name, namespace, uid, deletionTimestamp } = pod.metadata;
  const problem = `The upgrade pod ${namespace}/${name} ${trouble.problem}.`;
  return withDeadline(verdict(deletionTimestamp ? 'PodTerminating' : 'PodNotRunning', problem), {
    about: `pod ${uid}`,
    since: trouble.since,
    overdue: verdict('PodStuck', words.podStuck(problem, shellWord(namespace), shellWord(name))),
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
  // A crashing container is ready for a moment after each restart. That resets the time of the pod's Ready condition,
  // so the restart count is needed to see how long the trouble has lasted.
  const keepsCrashing = container.restartCount >= RESTARTS_OF_A_CRASH_LOOP;
  const stopped = waiting ?? (keepsCrashing && terminated?.reason === 'Error' ? terminated : undefined);
  if (!stopped) return undefined;
  const problem = `is not running (${describe(stopped)})`;
  // A container that is still being created has no timestamp. The pod's timestamps would count the node's reboot too,
  // however long that took. So this wait is timed from when Poolwarden first saw it.
  if (!/Err|BackOff|Invalid/.test(stopped.reason)) return { problem };
  return { problem, since: keepsCrashing ? started : falseCondition('Ready')?.lastTransitionTime || started };
}

function describe({ reason, message }: { reason: string; message: string }): string {
  return quoted([reason, message].filter(Boolean).join(': '));
}

/** For a node that has its desired config. HyperShift counts it as upgraded only once its state is `Done`. */
export function waitForDone(node: Node): Verdict | undefined {
  const state = mcoAnnotation(node, 'state');
  if (state === '' || state === 'Done') return undefined;
  const problem = words.nodeNotDone(nameOf(node), quoted(state, 60), quoted(mcoAnnotation(node, 'reason')));
  return withDeadline(verdict('NodeNotDone', problem), {
    about: `state of ${mcoAnnotation(node, 'desiredConfig')}`,
    overdue: verdict('NodeStuck', words.nodeStuck(problem, shellWord(nameOf(node)))),
  });
}
