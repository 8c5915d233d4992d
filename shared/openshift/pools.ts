import * as z from 'zod';
import { MCO, type Node } from './core.ts';
import {
  conditions,
  count,
  flag,
  isTrue,
  type Kind,
  listOf,
  metadataWithManagers,
  nameOf,
  section,
  text,
} from './meta.ts';
import { labelSelector, mcoMatches } from './selectors.ts';

const configuration = section({ name: text, source: listOf(z.object({ name: text })) });

const pool = z.object({
  metadata: metadataWithManagers,
  spec: section({
    paused: flag,
    configuration,
    nodeSelector: labelSelector.nullish(),
    machineConfigSelector: labelSelector.nullish(),
  }),
  status: section({
    observedGeneration: count,
    configuration,
    machineCount: count,
    updatedMachineCount: count,
    readyMachineCount: count,
    conditions,
  }),
});
export type Pool = z.output<typeof pool>;

export const Pools: Kind<Pool> = {
  apiVersion: `${MCO}/v1`,
  kind: 'MachineConfigPool',
  plural: 'machineconfigpools',
  schema: pool,
};

const CONTROL_PLANE = ['master', 'arbiter'];
export const REQUIRED_FOR_UPGRADE = `operator.${MCO}/required-for-upgrade`;

export function isControlPlane(pool: Pool): boolean {
  return CONTROL_PLANE.includes(nameOf(pool)) || REQUIRED_FOR_UPGRADE in pool.metadata.labels;
}

export function isCustom(pool: Pool): boolean {
  return nameOf(pool) !== 'worker' && !CONTROL_PLANE.includes(nameOf(pool));
}

export function inheritsFromWorker(pool: Pool): boolean {
  return isCustom(pool) && mcoMatches(pool.spec.machineConfigSelector, { [`${MCO}/role`]: 'worker' });
}

/** A node that matches several pools belongs to `master` first, then to its one custom pool, then to `worker`. */
export function nodesOf(pool: Pool, pools: Pool[], nodes: Node[]): Node[] {
  const rank = (other: Pool): number => (isCustom(other) ? 1 : nameOf(other) === 'worker' ? 2 : 0);
  const rivals = pools.filter((other) => nameOf(other) !== nameOf(pool) && rank(other) <= rank(pool));
  return nodes.filter(
    ({ metadata: { labels } }) =>
      mcoMatches(pool.spec.nodeSelector, labels) &&
      !rivals.some((other) => mcoMatches(other.spec.nodeSelector, labels)),
  );
}

/** Whether the pool's own status says that every node has its target config. */
export function isUpdated({ spec, status }: Pool): boolean {
  return status.configuration.name === spec.configuration.name && isTrue(status.conditions, 'Updated');
}
