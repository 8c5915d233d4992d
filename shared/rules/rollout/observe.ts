import { HOLD, ROLLOUT } from '../../annotations.ts';
import { getReferenced, notCollected, type Reader, requireCovered } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { CLUSTER, mcoAnnotation, type Node, Nodes } from '../../openshift/core.ts';
import { type DisruptionPolicies, MachineConfigurations, policiesOf } from '../../openshift/disruption.ts';
import { OsBuilds, OsConfigs } from '../../openshift/layering.ts';
import { type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { isTrue, nameOf } from '../../openshift/meta.ts';
import { type Pool, Pools } from '../../openshift/pools.ts';
import { type ImageState, imageState } from '../../rollouts/image.ts';

export interface Pending {
  /** The config in the pool's status, against which the operator decides on a rebuild. */
  from: MachineConfig;
  to: MachineConfig;
  /** The configs that the nodes still to move are on. */
  baselines: MachineConfig[];
  /** The pool's nodes, and those of them still to move. */
  nodes: Node[];
  behind: Node[];
  policies: DisruptionPolicies | undefined;
  /** In a dump with neither MachineOSConfigs nor nodes. */
  mayBeLayered: boolean;
}

export interface Snapshot {
  subject: Subject;
  pool: Pool;
  /** False for files, in which a pool without `managedFields` may well have them in its cluster. */
  managersAreShown: boolean;
  /** Only a layered pool has one. */
  image: ImageState | undefined;
  /** Read if a change is pending, or the pool has our marker. */
  target: MachineConfig | undefined;
  pending?: Pending;
  /** Set where a change is pending, but a config to compare is not there. */
  missingConfig?: string;
}

export function hasOurAnnotations({ metadata }: Pool): boolean {
  return ROLLOUT in metadata.annotations || HOLD in metadata.annotations;
}

export async function keys({ reader }: Scope): Promise<string[]> {
  const [pools, osConfigs] = await Promise.all([reader.list(Pools), reader.list(OsConfigs)]);
  // Files with a MachineOSConfig show that the rule applies, even without its pool.
  return [...pools.map(nameOf), ...(reader.covers(Pools) ? [] : osConfigs.map(({ pool }) => pool))];
}

/** The pools that a build or a MachineOSConfig can matter to. One that was deleted no longer says which. */
export async function layeredOrAnnotatedPools({ reader }: Scope): Promise<string[]> {
  const [pools, osConfigs] = await Promise.all([reader.list(Pools), reader.list(OsConfigs)]);
  return pools
    .filter((pool) => hasOurAnnotations(pool) || osConfigs.some((config) => config.pool === nameOf(pool)))
    .map(nameOf);
}

export async function observe(name: string, { reader }: Scope): Promise<Snapshot | undefined> {
  requireCovered(reader, Pools);
  const [pool, osConfigs] = await Promise.all([reader.get(Pools, name), reader.list(OsConfigs)]);
  if (!pool) return undefined;
  const [from, to] = [pool.status.configuration.name, pool.spec.configuration.name];
  const osConfig = osConfigs.find((config) => config.pool === name && !config.metadata.deletionTimestamp);
  if (osConfig) for (const kind of [OsBuilds, Nodes]) requireCovered(reader, kind);
  const image = osConfig && imageState(osConfig, await reader.list(OsBuilds), to);
  const snapshot = {
    subject: { resource: Pools, object: pool },
    pool,
    managersAreShown: reader.source === 'cluster',
    image,
    target: undefined,
  };
  // With equal names, nodes may still be rolling back or changing image. A new pool has no name in its status yet.
  const { conditions, machineCount, updatedMachineCount } = pool.status;
  const isUpdated = isTrue(conditions, 'Updated') || updatedMachineCount >= machineCount;
  const mayBePending = to !== '' && (!isUpdated || (from !== '' && from !== to));
  const awaitsImage = to !== '' && !!image?.waitingFor && (image.isBeingBuilt || !!image.build);

  const nodes = mayBePending || awaitsImage ? await reader.nodesOf(pool) : [];
  if (mayBePending && !reader.covers(OsConfigs)) {
    // A cluster without layering leaves no trace of the kind in a dump, so only signs of it make the files incomplete.
    const hasBuilds = (await reader.list(OsBuilds)).length > 0;
    if (hasBuilds || HOLD in pool.metadata.annotations || nodes.some((node) => mcoAnnotation(node, 'currentImage')))
      notCollected(OsConfigs);
  }
  const behind = nodes.filter((node) => awaitsImage || isBehind(node, to, image));
  if ((!from || !to || from === to) && behind.length === 0 && !awaitsImage) {
    return HOLD in pool.metadata.annotations
      ? { ...snapshot, target: await getReferenced(reader, MachineConfigs, to) }
      : snapshot;
  }
  return { ...snapshot, ...(await observePending(reader, pool, nodes, behind)) };
}

function isBehind(node: Node, target: string, image: ImageState | undefined): boolean {
  const config = mcoAnnotation(node, 'currentConfig');
  return (
    config !== '' && (config !== target || mcoAnnotation(node, 'currentImage') !== (image?.osConfig.pullspec ?? ''))
  );
}

async function observePending(
  reader: Reader,
  pool: Pool,
  nodes: Node[],
  behind: Node[],
): Promise<Pick<Snapshot, 'target' | 'pending' | 'missingConfig'>> {
  const onNodes = distinct(behind.map((node) => mcoAnnotation(node, 'currentConfig')).filter(Boolean)).sort();
  const toName = pool.spec.configuration.name;
  const fromName = pool.status.configuration.name || (onNodes[0] ?? toName);
  const names = distinct([toName, fromName, ...onNodes]);
  const [configuration, ...configs] = await Promise.all([
    reader.get(MachineConfigurations, CLUSTER),
    ...names.map((name) => getReferenced(reader, MachineConfigs, name)),
  ]);
  const found = configs.filter((config) => config !== undefined);
  const [to, from] = [toName, fromName].map((name) => found.find((config) => nameOf(config) === name));
  if (!to || !from || found.length < names.length)
    return { target: to, missingConfig: names[configs.indexOf(undefined)] };
  const baselines = onNodes.length > 0 ? found.filter((config) => onNodes.includes(nameOf(config))) : [from];
  const mayBeLayered = reader.source === 'dump' && !reader.covers(OsConfigs) && !reader.covers(Nodes);
  return {
    target: to,
    pending: { mayBeLayered, from, to, baselines, nodes, behind, policies: policiesOf(configuration) },
  };
}
