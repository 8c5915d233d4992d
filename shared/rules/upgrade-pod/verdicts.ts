import { NUDGED_AT } from '../../annotations.ts';
import { type Reasons, verdictsFor } from '../../engine/verdict.ts';
import { NAMESPACE_SUFFIX } from './observe.ts';

export const reasons = {
  PodDead: 'changed',
  PodMissing: 'changed',
  PoolDegraded: 'blocked',
  PodStuck: 'blocked',
  NodeStuck: 'blocked',
  PodNotRunning: 'transient',
  NodeNotDone: 'transient',
  PodTerminating: 'transient',
  PodTooYoung: 'transient',
  NudgedRecently: 'transient',
  ForeignPod: 'reported',
  PodAlive: 'unchanged',
  NotUpgrading: 'unchanged',
} as const satisfies Reasons;

export const verdict = verdictsFor(reasons);

/** The longer messages of this rule. */
export const words = {
  noNamespace: (pool: string): string =>
    `Namespace ${pool}${NAMESPACE_SUFFIX}, where HyperShift runs the upgrade pods of NodePool ${pool}, does not ` +
    'exist or is being deleted.',
  poolDegraded: (pool: string, nodes: string): string =>
    `NodePool ${pool} has a Degraded node: ${nodes}. ` +
    'HyperShift starts no upgrade pod while a node of the NodePool is Degraded. Repair each Degraded node. ' +
    'Until then, Poolwarden deletes no upgrade pod, so that you can read its log.',
  nudgedRecently: (node: string): string =>
    `Node ${node} has no upgrade pod yet. Poolwarden annotated the node less than 30 seconds ago to wake ` +
    'HyperShift, and now waits for HyperShift to start the pod.',
  foreignPod: (pod: string): string =>
    `Pod ${pod} has the name of an upgrade pod, but its label, its owner or its node differs from what HyperShift ` +
    'sets. Poolwarden leaves the pod alone. Find out who created it.',
  podTooYoung: (pod: string): string =>
    `The upgrade pod ${pod} has ended, less than 30 seconds after it started. ` +
    'Poolwarden waits until the pod is 30 seconds old, and then deletes it.',
  podDead: (evidence: string, pod: string): string =>
    `The upgrade pod is dead (${evidence}). Poolwarden deletes Pod ${pod}, so that HyperShift can start a new one.`,
  podMissing: (node: string): string =>
    `Node ${node} is being upgraded, but has no upgrade pod. Poolwarden sets the annotation ${NUDGED_AT} on the ` +
    'node, because a change to a node makes HyperShift start the missing pod.',
  budgetSpent: (node: string, config: string, nodeArgument: string): string =>
    `Poolwarden has tried five times within an hour to get a new upgrade pod for node ${node}, but the node still ` +
    `has not finished its upgrade to config ${config}. Poolwarden has stopped trying for now. ` +
    'Read the Events of the node to see why the pods died. ' +
    'If no pod was started, check that the NodePool is upgrading. ' +
    `When you have removed the cause, run: poolwarden retry mcd-pod ${nodeArgument} --force`,
  podStuck: (problem: string, namespace: string, pod: string): string =>
    `${problem} This has lasted for more than 15 minutes, and the upgrade of the NodePool cannot continue. ` +
    'A new pod would not help, so Poolwarden does not replace this one. ' +
    `To find the cause, run: oc describe pod -n ${namespace} ${pod}`,
  nodeStuck: (problem: string, node: string): string =>
    `${problem} This has lasted for more than 15 minutes, and the upgrade of the NodePool cannot finish. ` +
    'Only the upgrade pod sets the state to Done. ' +
    'Poolwarden cannot bring that pod back, because HyperShift keeps no pod on a node that has its desired config. ' +
    `To find the cause, run: oc describe node ${node}`,
  nodeNotDone: (node: string, state: string, reason: string): string =>
    `Node ${node} has its desired config, but its state is ${state} and not Done (${reason}).`,
};
