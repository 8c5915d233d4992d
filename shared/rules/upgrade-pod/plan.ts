import { NUDGED_AT } from '../../annotations.ts';
import { mergePatch, remove } from '../../cluster/planned-writes.ts';
import { annotationChange, type Charge, noWrites, type Plan, type Step, withWrites } from '../../engine/plan.ts';
import { commonVerdict, lookAgainIn } from '../../engine/verdict.ts';
import { mcoAnnotation, NODE_POOL_LABEL, type Node, Nodes, type Pod, Pods } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { listed, quoted, shellWord } from '../../text.ts';
import { MANAGED_LABEL, type Snapshot } from './observe.ts';
import { waitForDone, waitForPod } from './stalls.ts';
import { verdict, words } from './verdicts.ts';

/** The least time between two attempts. Without it, a node that rejects every pod would cause a tight loop. */
const SPACING_MS = 30_000;
const MAX_LABEL_VALUE = 63;

export function plan({ node, upgrade }: Snapshot, now: Date): Plan {
  const pool = node.metadata.labels[NODE_POOL_LABEL];
  if (!pool) return noWrites(commonVerdict('NotApplicable', `Node ${nameOf(node)} is not in a HyperShift NodePool.`));
  if (upgrade?.namespaceActive === false) {
    return noWrites(commonVerdict('NotApplicable', words.noNamespace(pool)));
  }
  const degraded = (upgrade?.poolNodes ?? [node]).filter((peer) => mcoAnnotation(peer, 'state') === 'Degraded');
  if (degraded.length > 0) {
    const causes = degraded.map((peer) => `${nameOf(peer)} (${quoted(mcoAnnotation(peer, 'reason'), 200)})`);
    return noWrites(verdict('PoolDegraded', words.poolDegraded(pool, listed(causes, 3))));
  }
  if (!upgrade)
    return noWrites(waitForDone(node) ?? verdict('NotUpgrading', `Node ${nameOf(node)} is not being upgraded.`));

  const nudgeWaitMs = remainingSpacingMs(node.metadata.annotations[NUDGED_AT], now);
  if (upgrade.pod) return planForPod(node, upgrade.pod, nudgeWaitMs === 0, now);
  if (nudgeWaitMs === 0) return withWrites(nudge(node, now));
  const waiting = verdict('NudgedRecently', words.nudgedRecently(nameOf(node)));
  return noWrites(lookAgainIn(nudgeWaitMs, waiting));
}

function planForPod(node: Node, pod: Pod, mayNudge: boolean, now: Date): Plan {
  const { metadata, status } = pod;
  const name = `${metadata.namespace}/${metadata.name}`;
  if (!isUpgradePod(pod, nameOf(node))) {
    return noWrites(verdict('ForeignPod', words.foreignPod(name)));
  }
  const stalled = waitForPod(pod);
  if (stalled) return noWrites(stalled);
  if (status.phase !== 'Failed' && status.phase !== 'Succeeded') {
    return noWrites(verdict('PodAlive', `The upgrade pod ${name} is ${status.phase || 'Pending'}.`));
  }
  const deletionWaitMs = remainingSpacingMs(status.startTime || metadata.creationTimestamp, now);
  if (deletionWaitMs > 0) {
    const waiting = verdict('PodTooYoung', words.podTooYoung(name));
    return noWrites(lookAgainIn(deletionWaitMs, waiting));
  }
  const deletion: Step = {
    write: remove(Pods, pod),
    why: verdict('PodDead', words.podDead(evidenceOf(pod), name)),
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
    why: verdict('PodMissing', words.podMissing(nameOf(node))),
    changes: [annotationChange(node, NUDGED_AT, time)],
    charge: recoveryCharge(node, true),
  };
}

function recoveryCharge(node: Node, followUp: boolean): Charge {
  const target = mcoAnnotation(node, 'desiredConfig');
  return {
    wanted: target,
    followUp,
    whenSpent: commonVerdict(
      'BudgetSpent',
      words.budgetSpent(nameOf(node), quoted(target, 100), shellWord(nameOf(node))),
    ),
  };
}
