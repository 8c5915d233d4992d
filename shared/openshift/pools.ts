import * as z from 'zod';
import { quoted } from '../text.ts';
import { MCO, type Node } from './core.ts';
import {
  conditions,
  count,
  flag,
  isTrue,
  type Kind,
  type KubeObject,
  listOf,
  metadataWithManagers,
  nameOf,
  section,
  text,
} from './meta.ts';
import { labelSelector, mcoMatches } from './selectors.ts';
import { PASSING_LEFT_OUT } from './snapshot.ts';

const configuration = section({ name: text, source: listOf(z.object({ name: text })) });

const pool = z.object({
  metadata: metadataWithManagers,
  spec: section({
    paused: flag,
    maxUnavailable: z.union([z.number(), z.string()]).nullish().catch(undefined),
    configuration,
    nodeSelector: labelSelector.nullish(),
    machineConfigSelector: labelSelector.nullish(),
    osImageStream: z.object({ name: text }).nullish(),
  }),
  status: section({
    observedGeneration: count,
    configuration,
    machineCount: count,
    updatedMachineCount: count,
    readyMachineCount: count,
    unavailableMachineCount: count,
    degradedMachineCount: count,
    conditions,
    osImageStream: z.object({ name: text }).nullish(),
  }),
});
export type Pool = z.output<typeof pool> & KubeObject;

export const Pools: Kind<Pool> = {
  apiVersion: `${MCO}/v1`,
  kind: 'MachineConfigPool',
  plural: 'machineconfigpools',
  schema: pool,
};

/** The label by which pools usually select their MachineConfigs. */
export const ROLE = `${MCO}/role`;
export const CONTROL_PLANE = ['master', 'arbiter'];
export const REQUIRED_FOR_UPGRADE = `operator.${MCO}/required-for-upgrade`;

export function isControlPlane(pool: KubeObject): boolean {
  return CONTROL_PLANE.includes(nameOf(pool)) || REQUIRED_FOR_UPGRADE in pool.metadata.labels;
}

/** Such as `rhel-10`. A custom pool without a stream of its own follows pool worker. Empty if nothing names one. */
export function osStreamOf(pool: Pool, worker: Pool | undefined): string {
  const inherited = isCustom(pool) ? worker?.spec.osImageStream : undefined;
  return (pool.spec.osImageStream ?? inherited ?? pool.status.osImageStream)?.name ?? '';
}

export function isCustom(pool: Pool): boolean {
  return nameOf(pool) !== 'worker' && !CONTROL_PLANE.includes(nameOf(pool));
}

export function inheritsFromWorker(pool: Pool): boolean {
  return isCustom(pool) && mcoMatches(pool.spec.machineConfigSelector, { [ROLE]: 'worker' });
}

/**
 * A node that matches several pools belongs to `master` first, then to its one custom pool, then to `worker`. A Windows
 * node belongs to none, and neither does one that two custom pools select.
 */
export function nodesOf<T extends Node>(pool: Pool, pools: Pool[], nodes: T[]): T[] {
  const rank = (other: Pool): number => (isCustom(other) ? 1 : nameOf(other) === 'worker' ? 2 : 0);
  const rivals = pools.filter((other) => nameOf(other) !== nameOf(pool) && rank(other) <= rank(pool));
  const own = nodes.filter(
    ({ metadata: { labels } }) =>
      mcoMatches(pool.spec.nodeSelector, labels) &&
      labels['kubernetes.io/os'] !== 'windows' &&
      !rivals.some((other) => mcoMatches(other.spec.nodeSelector, labels)),
  );
  return rank(pool) === 0 ? own.filter((node) => customPoolsOf(node, pools).length < 2) : own;
}

/** The custom pools that select a node. With more than one, the Machine Config Operator leaves the node alone. */
export function customPoolsOf(node: Node, pools: Pool[]): Pool[] {
  return pools.filter((pool) => isCustom(pool) && mcoMatches(pool.spec.nodeSelector, node.metadata.labels));
}

/** Whether the pool's own status says that every node has its target config. */
export function isUpdated({ spec, status }: Pool): boolean {
  const countsAgree = status.conditions.length === 0 && status.updatedMachineCount >= status.machineCount;
  const { name } = status.configuration;
  return name !== '' && name === spec.configuration.name && (isTrue(status.conditions, 'Updated') || countsAgree);
}

/** Tools such as `kubectl neat` take the status out. In a cluster, only a pool that was made just now has none. */
export function isStatusStripped({ status, mayBeStripped }: Pool): boolean {
  const isEmpty =
    !status.configuration.name && status.machineCount + status.observedGeneration + status.conditions.length === 0;
  return isEmpty && !!mayBeStripped;
}

/**
 * Whether a live pool has no `managedFields`. The API server then records no manager for later writes either. In files
 * their absence means nothing, because `oc` leaves them out.
 */
export function lacksManagers({ metadata, mayBeStripped }: Pool): boolean {
  return metadata.managedFields.length === 0 && !mayBeStripped;
}

/**
 * Whether a change was withdrawn during its rollout. The status then names the target config, but the operator says
 * that some node does not have it.
 */
export function isBeingTakenBack({ spec, status }: Pool): boolean {
  const isNotUpdated = status.conditions.some(
    (condition) => condition.type === 'Updated' && condition.status === 'False',
  );
  return status.configuration.name === spec.configuration.name && isNotUpdated;
}

// In a healthy upgrade the Machine Config Operator reports faults of its own, which end within seconds. Only its words
// tell them from a user's mistake. Words that are not known count as a mistake, so they are reported at once.

/** The new controller renders before its inputs have its version. */
const VERSION_MISMATCH = /\bIgnoring .*\(my version: /;
const FAILED_WRITE = /could not (Create\/Update|add finalizers?|add annotation|update the status)/i;
const SERVER_TROUBLE = /the object has been modified|etcdserver: |connection refused|context deadline exceeded/i;
/** The API server refused the write for what was in it, so no retry will help. */
const REFUSED_WRITE = /is invalid|too large|too long|denied (the )?request|forbidden/i;

export function isPassingFault(message: string): boolean {
  const said = quoted(message, 1000);
  const hasFailed = FAILED_WRITE.test(said) || SERVER_TROUBLE.test(said);
  return said === PASSING_LEFT_OUT || VERSION_MISMATCH.test(said) || (hasFailed && !REFUSED_WRITE.test(said));
}
