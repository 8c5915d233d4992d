import * as z from 'zod';
import { namespaceSetting } from '../settings.ts';
import { type Kind, listOf, metadata, nameOf, section, text } from './meta.ts';
import type { Pool } from './pools.ts';
import { labelSelector, matches } from './selectors.ts';

export const NUMA_NAMESPACE = namespaceSetting('NUMA_NAMESPACE', 'openshift-numaresources');

/** The operator ignores a NUMAResourcesOperator with any other name. */
export const NUMA_RESOURCE_NAME = 'numaresourcesoperator';
/** A pool's topology exporter DaemonSet and its ConfigMap both have this name, followed by the pool's name. */
export const EXPORTER_PREFIX = `${NUMA_RESOURCE_NAME}-`;
export const PAUSED_CONDITION = 'MachineConfigPoolPaused';
/** Release 0.1 added that condition with this reason, and clusters may still hold it. */
export const OUR_PAUSED_REASON = 'ReportedByPoolwarden';

// Lists in the status are written back whole, so their items keep unknown fields and gain none.
const maybe = z.string().nullish();
const groupConfig = z.looseObject({
  podsFingerprinting: maybe,
  infoRefreshMode: maybe,
  infoRefreshPeriod: maybe,
  infoRefreshPause: maybe,
  tolerations: z.array(z.record(z.string(), z.unknown())).nullish(),
});
export type GroupConfig = z.output<typeof groupConfig>;

const condition = z.looseObject({
  type: z.string(),
  status: z.string(),
  reason: maybe,
  message: maybe,
  observedGeneration: z.number().nullish(),
  lastTransitionTime: maybe,
});
export type NumaCondition = z.output<typeof condition>;

const nodeGroup = z.object({
  poolName: text,
  machineConfigPoolSelector: labelSelector.nullish(),
  config: groupConfig.nullish(),
});
export type NodeGroup = z.output<typeof nodeGroup>;

const numaOperator = z.object({
  metadata,
  spec: section({ nodeGroups: listOf(nodeGroup), podExcludes: listOf(z.object({ namespace: text, name: text })) }),
  status: section({
    conditions: listOf(condition),
    daemonsets: listOf(z.looseObject({ name: maybe })),
    relatedObjects: listOf(z.looseObject({ resource: maybe, name: maybe })),
    machineconfigpools: listOf(z.looseObject({ name: z.string(), config: groupConfig.nullish() })),
    nodeGroups: listOf(z.looseObject({ selector: maybe, config: groupConfig.nullish() })),
  }),
});
export type NumaOperator = z.output<typeof numaOperator>;

export const NumaOperators: Kind<NumaOperator> = {
  apiVersion: 'nodetopology.openshift.io/v1',
  kind: 'NUMAResourcesOperator',
  plural: 'numaresourcesoperators',
  schema: numaOperator,
  checksVersionFirst: true,
};

/** A `poolName` need not name a MachineConfigPool: HyperShift has none. */
export function poolsOfGroup({ poolName, machineConfigPoolSelector }: NodeGroup, pools: Pool[]): string[] {
  if (poolName) return [poolName];
  return pools.filter((pool) => matches(machineConfigPoolSelector, pool.metadata.labels)).map(nameOf);
}

/** Each pool's group, in the order of the spec. */
export function groupsByPool({ spec }: NumaOperator, pools: Pool[]): Map<string, NodeGroup> {
  const groups = new Map<string, NodeGroup>();
  for (const group of spec.nodeGroups) {
    for (const name of poolsOfGroup(group, pools)) if (!groups.has(name)) groups.set(name, group);
  }
  return groups;
}

export function conditionOf({ status }: NumaOperator, type: string): NumaCondition | undefined {
  return status.conditions.find((entry) => entry.type === type);
}

export function isOurs(entry: NumaCondition): boolean {
  return entry.type === PAUSED_CONDITION && entry.reason === OUR_PAUSED_REASON;
}

/** The pool or DaemonSet that the operator says it is waiting for. */
export function progressingOn(operator: NumaOperator): string | undefined {
  const progressing = conditionOf(operator, 'Progressing');
  return progressing?.status === 'True' ? /^(\S+) is updating/.exec(progressing.message ?? '')?.[1] : undefined;
}

/**
 * Works out the operator's release from the fields in its status, which does not name it. Undefined if they do not
 * tell.
 */
export function operatorReleaseOf(operator: NumaOperator): 'to 4.15' | 'to 4.17' | 'from 4.18' | undefined {
  const { status } = operator;
  const progressing = conditionOf(operator, 'Progressing');
  const paused = conditionOf(operator, PAUSED_CONDITION);
  if (
    status.nodeGroups.length > 0 ||
    (paused && !isOurs(paused)) ||
    progressing?.reason === 'MachineConfigPoolIsUpdating'
  ) {
    return 'from 4.18';
  }
  const configs = status.machineconfigpools.flatMap(({ config }) => (config ? [config] : []));
  if (configs.length > 0 && !configs.some((config) => config.infoRefreshPause)) return 'to 4.15';

  // Later releases fill in `nodeGroups` only once every DaemonSet is ready, so until then its absence proves nothing.
  const isAvailable = conditionOf(operator, 'Available')?.status === 'True';
  const waitsForPool = progressingOn(operator)?.includes('/') === false;
  // Old releases give Progressing no message. Their DaemonSets are then those of an earlier, complete pass.
  const wasAvailable = progressing?.status === 'True' && !progressing.message && status.daemonsets.length > 0;
  const hasPools = status.machineconfigpools.length + status.daemonsets.length > 0;
  return (isAvailable && hasPools) || wasAvailable || waitsForPool ? 'to 4.17' : undefined;
}

/** The pool that a topology exporter's DaemonSet or ConfigMap is named after. Undefined for any other name. */
export function poolOfExporter({ name }: { name?: string | null }): string | undefined {
  return name?.startsWith(EXPORTER_PREFIX) ? name.slice(EXPORTER_PREFIX.length) : undefined;
}
