import { NUDGED_AT } from '../../annotations.ts';
import { mergePatch, remove } from '../../cluster/planned-writes.ts';
import { annotationChange, noWrites, type Plan, type Step, withWrites } from '../../engine/plan.ts';
import { commonVerdict, lookAgainIn } from '../../engine/verdict.ts';
import type { Charge } from '../../ledger/budget.ts';
import { mcoAnnotation, NODE_POOL_LABEL, type Node, Nodes, type Pod, Pods } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { clip, listed, shellWord } from '../../text.ts';
import { MANAGED_LABEL, type Snapshot } from './observe.ts';
import { verdict } from './reasons.ts';
import { waitForDone, waitForPod } from './stalls.ts';

/** Without it, a node that rejects every pod would drive a tight loop. */
const SPACING_MS = 30_000;
const MAX_LABEL_VALUE = 63;

export function plan({ node, upgrade }: Snapshot, now: Date): Plan {
  const pool = node.metadata.labels[NODE_POOL_LABEL];
  if (!pool) return noWrites(commonVerdict('NotApplicable', 'The node belongs to no HyperShift NodePool.'));
  if (upgrade?.namespaceActive === false) {
    return noWrites(
      commonVerdict('NotApplicable', `The upgrade namespace of NodePool ${pool} is absent or terminating.`),
    );
  }
  const degraded = (upgrade?.poolNodes ?? [node]).filter((peer) => mcoAnnotation(peer, 'state') === 'Degraded');
  if (degraded.length > 0) {
    const causes = degraded.map(
      (peer) => `${nameOf(peer)} (${clip(mcoAnnotation(peer, 'reason'), 200) || 'no reason'})`,
    );
    const cure = 'HyperShift starts no upgrade pod until that is repaired, so the pods and their logs are left alone.';
    return noWrites(verdict('PoolDegraded', `NodePool ${pool} has a Degraded node: ${listed(causes, 3)}. ${cure}`));
  }
  if (!upgrade) return noWrites(waitForDone(node) ?? verdict('NotUpgrading', 'The node is not being upgraded.'));

  const nudgeWaitMs = remainingSpacingMs(node.metadata.annotations[NUDGED_AT], now);
  if (upgrade.pod) return planForPod(node, upgrade.pod, nudgeWaitMs === 0, now);
  if (nudgeWaitMs === 0) return withWrites(nudge(node, now));
  const waiting = verdict('NudgedRecently', 'The node was nudged under 30 s ago. HyperShift should now start its pod.');
  return noWrites(lookAgainIn(nudgeWaitMs, waiting));
}

function planForPod(node: Node, pod: Pod, mayNudge: boolean, now: Date): Plan {
  const { metadata, status } = pod;
  const name = `${metadata.namespace}/${metadata.name}`;
  if (!isUpgradePod(pod, nameOf(node))) {
    return noWrites(
      verdict('ForeignPod', `Pod ${name} lacks the marks of HyperShift's upgrade pod, and is left alone.`),
    );
  }
  const stalled = waitForPod(pod);
  if (stalled) return noWrites(stalled);
  if (status.phase !== 'Failed' && status.phase !== 'Succeeded') {
    return noWrites(verdict('PodAlive', `Pod ${name} is ${status.phase || 'Pending'}.`));
  }
  const deletionWaitMs = remainingSpacingMs(status.startTime || metadata.creationTimestamp, now);
  if (deletionWaitMs > 0) {
    const waiting = verdict(
      'PodTooYoung',
      `Pod ${name} ended within 30 s of its start. It is deleted once they are over.`,
    );
    return noWrites(lookAgainIn(deletionWaitMs, waiting));
  }
  const deletion: Step = {
    write: remove(Pods, pod),
    why: verdict(
      'PodDead',
      `The upgrade pod is dead (${evidenceOf(pod)}). Deleting ${name} lets HyperShift replace it.`,
    ),
    changes: [],
    charge: recovery(node, false),
  };
  return mayNudge ? withWrites(deletion, nudge(node, now)) : withWrites(deletion);
}

/** Standalone OpenShift's DaemonSet pods share the prefix, so every mark is required. */
function isUpgradePod({ metadata, spec }: Pod, nodeName: string): boolean {
  // A name too long for a label cannot be in a selector.
  const placedOn = nodeName.length > MAX_LABEL_VALUE ? spec.nodeName : spec.nodeSelector['kubernetes.io/hostname'];
  return metadata.labels[MANAGED_LABEL] === 'true' && metadata.ownerReferences.length === 0 && placedOn === nodeName;
}

/** A time far in the future is a wrong clock or a hand edit, and must not hold us off for ever. */
function remainingSpacingMs(time: string | undefined, now: Date): number {
  const ageMs = now.getTime() - Date.parse(time ?? '');
  return Math.abs(ageMs) < SPACING_MS ? SPACING_MS - ageMs : 0;
}

/** The pod is gone afterwards, so the Event has to keep this. Each part is clipped, so that all of them fit. */
function evidenceOf({ status }: Pod): string {
  const [container] = status.containerStatuses;
  const ended = container?.state.terminated ?? container?.lastState.terminated;
  return [
    `phase ${status.phase}`,
    status.reason && `reason ${clip(status.reason, 60)}`,
    status.message && `message "${clip(status.message.trim(), 250)}"`,
    ended && `exit code ${ended.exitCode ?? 'unknown'}${ended.reason && ` ${clip(ended.reason, 40)}`}`,
    ended?.message && `termination message "${ends(ended.message.trim())}"`,
  ]
    .filter(Boolean)
    .join(', ');
}

// The termination message is often the log's tail, whose last lines say most.
function ends(message: string): string {
  return message.length <= 400 ? message : `${clip(message, 150)} ${message.slice(-250)}`;
}

function nudge(node: Node, now: Date): Step {
  const time = now.toISOString();
  return {
    write: mergePatch(Nodes, node, { metadata: { annotations: { [NUDGED_AT]: time } } }),
    why: verdict('PodMissing', 'The node is mid-upgrade without a pod: a nudge wakes HyperShift to start one.'),
    changes: [annotationChange(node, NUDGED_AT, time)],
    charge: recovery(node, true),
  };
}

function recovery(node: Node, followUp: boolean): Charge {
  const target = mcoAnnotation(node, 'desiredConfig');
  const problem = `Five recoveries within an hour have not brought the node to config ${target}.`;
  const cure = `Its Events say why the pods died; if none came, check that the NodePool is upgrading. Then: poolwarden retry mcd-pod ${shellWord(nameOf(node))} --force`;
  return { wanted: target, followUp, whenSpent: commonVerdict('BudgetSpent', `${problem} ${cure}`) };
}
