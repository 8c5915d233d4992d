import { NUDGED_AT } from '../../annotations.ts';
import { mergePatch, remove } from '../../cluster/planned-writes.ts';
import { annotationChange, type Charge, noWrites, type Plan, type Step, withWrites } from '../../engine/plan.ts';
import { commonVerdict, lookAgainIn } from '../../engine/verdict.ts';
import { mcoAnnotation, NODE_POOL_LABEL, type Node, Nodes, type Pod, Pods } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { listed, quoted, shellWord } from '../../text.ts';
import { MANAGED_LABEL, NAMESPACE_SUFFIX, type Snapshot } from './observe.ts';
import { waitForDone, waitForPod } from './stalls.ts';
import { verdict } from './verdicts.ts';

/** The least time between two attempts. Without it, a node that rejects every pod would cause a tight loop. */
const SPACING_MS = 30_000;
const MAX_LABEL_VALUE = 63;

export function plan({ node, upgrade }: Snapshot, now: Date): Plan {
  const pool = node.metadata.labels[NODE_POOL_LABEL];
  if (!pool) return noWrites(commonVerdict('NotApplicable', `Node ${nameOf(node)} is not in a HyperShift NodePool.`));
  if (upgrade?.namespaceActive === false) {
    return noWrites(
      commonVerdict(
        'NotApplicable',
        `Namespace ${pool}${NAMESPACE_SUFFIX}, where HyperShift runs the upgrade pods of NodePool ${pool}, does not exist or is being deleted.`,
      ),
    );
  }
  const degraded = (upgrade?.poolNodes ?? [node]).filter((peer) => mcoAnnotation(peer, 'state') === 'Degraded');
  if (degraded.length > 0) {
    const causes = degraded.map((peer) => `${nameOf(peer)} (${quoted(mcoAnnotation(peer, 'reason'), 200)})`);
    const cure =
      'HyperShift starts no upgrade pod while a node of the NodePool is Degraded. Repair each Degraded node. Until then, Poolwarden deletes no upgrade pod, so that you can read its log.';
    return noWrites(verdict('PoolDegraded', `NodePool ${pool} has a Degraded node: ${listed(causes, 3)}. ${cure}`));
  }
  if (!upgrade)
    return noWrites(waitForDone(node) ?? verdict('NotUpgrading', `Node ${nameOf(node)} is not being upgraded.`));

  const nudgeWaitMs = remainingSpacingMs(node.metadata.annotations[NUDGED_AT], now);
  if (upgrade.pod) return planForPod(node, upgrade.pod, nudgeWaitMs === 0, now);
  if (nudgeWaitMs === 0) return withWrites(nudge(node, now));
  const waiting = verdict(
    'NudgedRecently',
    `Node ${nameOf(node)} has no upgrade pod yet. Poolwarden annotated the node less than 30 seconds ago to wake HyperShift, and now waits for HyperShift to start the pod.`,
  );
  return noWrites(lookAgainIn(nudgeWaitMs, waiting));
}

function planForPod(node: Node, pod: Pod, mayNudge: boolean, now: Date): Plan {
  const { metadata, status } = pod;
  const name = `${metadata.namespace}/${metadata.name}`;
  if (!isUpgradePod(pod, nameOf(node))) {
    return noWrites(
      verdict(
        'ForeignPod',
        `Pod ${name} has the name of an upgrade pod, but its label, its owner or its node differs from what HyperShift sets. Poolwarden leaves the pod alone. Find out who created it.`,
      ),
    );
  }
  const stalled = waitForPod(pod);
  if (stalled) return noWrites(stalled);
  if (status.phase !== 'Failed' && status.phase !== 'Succeeded') {
    return noWrites(verdict('PodAlive', `The upgrade pod ${name} is ${status.phase || 'Pending'}.`));
  }
  const deletionWaitMs = remainingSpacingMs(status.startTime || metadata.creationTimestamp, now);
  if (deletionWaitMs > 0) {
    const waiting = verdict(
      'PodTooYoung',
      `The upgrade pod ${name} has ended, less than 30 seconds after it started. Poolwarden waits until the pod is 30 seconds old, and then deletes it.`,
    );
    return noWrites(lookAgainIn(deletionWaitMs, waiting));
  }
  const deletion: Step = {
    write: remove(Pods, pod),
    why: verdict(
      'PodDead',
      `The upgrade pod is dead (${evidenceOf(pod)}). Poolwarden deletes Pod ${name}, so that HyperShift can start a new one.`,
    ),
    changes: [],
    charge: recoveryCharge(node, false),
  };
  return mayNudge ? withWrites(deletion, nudge(node, now)) : withWrites(deletion);
}

/** On standalone OpenShift, the pods of a DaemonSet have the same name prefix. So the name alone proves nothing. */
function isUpgradePod({ metadata, spec }: Pod, nodeName: string): boolean {
  // A node name that is too long for a label value cannot be in the pod's nodeSelector.
  const placedOn = nodeName.length > MAX_LABEL_VALUE ? spec.nodeName : spec.nodeSelector['kubernetes.io/hostname'];
  return metadata.labels[MANAGED_LABEL] === 'true' && metadata.ownerReferences.length === 0 && placedOn === nodeName;
}

/** A time far in the future comes from a wrong clock or a manual edit. It is ignored, or the wait would never end. */
function remainingSpacingMs(time: string | undefined, now: Date): number {
  const ageMs = now.getTime() - Date.parse(time ?? '');
  return Math.abs(ageMs) < SPACING_MS ? SPACING_MS - ageMs : 0;
}

/** Why the pod ended. After the deletion only the Event has these facts, so each part is clipped to fit in one. */
function evidenceOf({ status }: Pod): string {
  const [container] = status.containerStatuses;
  const ended = container?.state.terminated ?? container?.lastState.terminated;
  return [
    `phase ${status.phase}`,
    status.reason && `reason ${quoted(status.reason, 60)}`,
    status.message && `message "${quoted(status.message, 250)}"`,
    ended && `exit code ${ended.exitCode ?? 'unknown'}${ended.reason && ` ${quoted(ended.reason, 40)}`}`,
    ended?.message && `termination message "${quoted(ended.message, 400)}"`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** HyperShift watches nodes and not pods. A "nudge" changes an annotation of the node, so that HyperShift wakes up. */
function nudge(node: Node, now: Date): Step {
  const time = now.toISOString();
  return {
    write: mergePatch(Nodes, node, { metadata: { annotations: { [NUDGED_AT]: time } } }),
    why: verdict(
      'PodMissing',
      `Node ${nameOf(node)} is being upgraded, but has no upgrade pod. Poolwarden sets the annotation ${NUDGED_AT} on the node, because a change to a node makes HyperShift start the missing pod.`,
    ),
    changes: [annotationChange(node, NUDGED_AT, time)],
    charge: recoveryCharge(node, true),
  };
}

function recoveryCharge(node: Node, followUp: boolean): Charge {
  const target = mcoAnnotation(node, 'desiredConfig');
  const problem = `Poolwarden has tried five times within an hour to get a new upgrade pod for node ${nameOf(node)}, but the node still has not finished its upgrade to config ${quoted(target, 100)}. Poolwarden has stopped trying for now.`;
  const cure = `Read the Events of the node to see why the pods died. If no pod was started, check that the NodePool is upgrading. When you have removed the cause, run: poolwarden retry mcd-pod ${shellWord(nameOf(node))} --force`;
  return { wanted: target, followUp, whenSpent: commonVerdict('BudgetSpent', `${problem} ${cure}`) };
}
