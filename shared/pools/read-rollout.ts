import { AFTER } from '../annotations.ts';
import type { Reader } from '../cluster/reader.ts';
import { distinct } from '../data.ts';
import { hasReason, hasStatus, orUnknown, type PoolwardenError, Unknown } from '../errors.ts';
import { markerOf } from '../gates/ownership.ts';
import { isGuarded } from '../gates/window/settings.ts';
import { CLUSTER, mcoAnnotation, type Node } from '../openshift/core.ts';
import { type DisruptionPolicies, MachineConfigurations, policiesOf } from '../openshift/disruption.ts';
import { OsBuilds, OsConfigs, osConfigFor } from '../openshift/layering.ts';
import { type MachineConfig, MachineConfigNames, MachineConfigs } from '../openshift/machine-configs.ts';
import type { Kind, KubeObject } from '../openshift/meta.ts';
import { nameOf } from '../openshift/meta.ts';
import { isBeingTakenBack, type Pool, Pools } from '../openshift/pools.ts';
import { mcoMatches } from '../openshift/selectors.ts';
import { forecastOf } from '../rollouts/forecast.ts';
import type { Rollout } from '../rollouts/health.ts';
import {
  type ImageState,
  imageState,
  isBehind,
  type Journey,
  type Pending,
  stopOnTheWay,
} from '../rollouts/pending.ts';
import { configReportedMissing } from '../rollouts/stalls/recognise.ts';

/** Reads what a pool's nodes run and what they are to run, and forecasts the difference. */
export function readRollout(reader: Reader, pool: Pool): Promise<Rollout> {
  return reader.shareWork(pool, 'rollout', async () => {
    const rollout = await readAndForecast(reader, pool);
    return AFTER in pool.metadata.annotations ? { ...rollout, pools: await reader.list(Pools) } : rollout;
  });
}

async function readAndForecast(reader: Reader, pool: Pool): Promise<Rollout> {
  const { status } = pool;
  const toName = pool.spec.configuration.name;
  const { image, gapInLayering } = await readImage(reader, pool);
  const awaitsImage = toName !== '' && !!image?.waitingFor && (image.isBeingBuilt || !!image.build);

  const { nodes: all, gap: gapInNodes } = await reader.nodesOf(pool);
  // A node that has only just joined names no config yet.
  const nodes = all.filter((node) => mcoAnnotation(node, 'currentConfig'));
  // A cluster without layering leaves no trace of the kind in a dump, so only signs of it make the files incomplete.
  if (gapInLayering && (await showsLayering(reader, pool, nodes))) throw gapInLayering;

  const gap =
    gapInNodes ?? (nodes.length === 0 && !isStatusEnough(pool, image) ? reader.gapWithoutNodes(pool) : undefined);
  if (gap && image && nodes.length === 0) throw gap;
  const behind = nodes.filter((node) => toName !== '' && (awaitsImage || isBehind(node, toName, image)));
  const isStatusBehind = areUnseenNodesBehind(pool, nodes, awaitsImage);
  if (behind.length === 0 && !isStatusBehind && !awaitsImage) return { pool, image, gap };

  const configs = await readConfigsOnTheWay(reader, pool, behind);
  if ('missingConfig' in configs) return { pool, image, ...configs };

  const { from, to, journeys, policies } = configs;
  const byStatus = awaitsImage ? status.machineCount : status.machineCount - status.updatedMachineCount;
  const pending = {
    from,
    to,
    journeys:
      journeys.length === 0 || (gapInNodes && isStatusBehind) ? [...journeys, { start: from, nodes: [] }] : journeys,
    nodes,
    nodesLeft: gapInNodes || behind.length === 0 ? Math.max(behind.length, byStatus) : behind.length,
    policies,
    gap,
    mayBeLayered: !!gapInLayering && nodes.length === 0 && status.machineCount > 0,
  };
  return { pool, image, change: { pending, ...forecastOf(pending, image) } };
}

async function readImage(reader: Reader, pool: Pool): Promise<{ image?: ImageState; gapInLayering?: PoolwardenError }> {
  const osConfigs = await orUnknown(() => reader.list(OsConfigs));
  if (osConfigs instanceof Unknown) return { gapInLayering: osConfigs.gap };
  const osConfig = osConfigFor(nameOf(pool), osConfigs);
  return { image: osConfig && imageState(osConfig, await reader.list(OsBuilds), pool.spec.configuration.name) };
}

/** Only the pool's status can tell about the nodes that were not seen. */
function areUnseenNodesBehind({ spec, status }: Pool, seen: Node[], awaitsImage: boolean): boolean {
  const from = status.configuration.name;
  const to = spec.configuration.name;
  const areSomeUnseen = seen.length < status.machineCount || seen.length === 0;
  return areSomeUnseen && from !== '' && to !== '' && (from !== to || awaitsImage);
}

/**
 * The pool's status names the config that the nodes run. It does not name their image, and it does not show a node that
 * is on its way to a third config.
 */
function isStatusEnough(pool: Pool, image: ImageState | undefined): boolean {
  const { configuration, unavailableMachineCount, degradedMachineCount } = pool.status;
  const isAtRest =
    configuration.name === pool.spec.configuration.name || unavailableMachineCount + degradedMachineCount === 0;
  return !image && !isBeingTakenBack(pool) && isAtRest;
}

/** Reads every rendered config that the nodes in `behind` pass through, and the policies that decide the cost. */
async function readConfigsOnTheWay(
  reader: Reader,
  { spec, status }: Pool,
  behind: Node[],
): Promise<Pick<Pending, 'from' | 'to' | 'journeys' | 'policies'> | { missingConfig: string | undefined }> {
  const toName = spec.configuration.name;
  const ways = behind.map((node) => ({
    node,
    start: mcoAnnotation(node, 'currentConfig'),
    stop: stopOnTheWay(node, toName),
  }));
  const fromName = status.configuration.name || (ways.map(({ start }) => start).sort()[0] ?? toName);
  const names = distinct([toName, fromName, ...ways.flatMap(({ start, stop }) => [start, stop])]).filter(Boolean);
  const [policies, ...found] = await Promise.all([
    readPolicies(reader),
    ...names.map((name) => readConfigOfNodes(reader, MachineConfigs, name, behind)),
  ]);
  const configs = new Map(found.flatMap((config) => (config ? [[nameOf(config), config]] : [])));
  const from = configs.get(fromName);
  const to = configs.get(toName);
  if (!from || !to || configs.size < names.length) return { missingConfig: names.find((name) => !configs.has(name)) };
  return { from, to, journeys: journeysOf(ways, configs), policies };
}

/** The node disruption policies. Undefined if the cluster has none or the files lack them; a file's cost is then unknown. */
export async function readPolicies(reader: Reader): Promise<DisruptionPolicies | undefined> {
  try {
    return policiesOf(await reader.get(MachineConfigurations, CLUSTER));
  } catch (error) {
    if (hasReason(error, 'NotCollected')) return undefined;
    throw error;
  }
}

async function showsLayering(reader: Reader, pool: Pool, nodes: Node[]): Promise<boolean> {
  const hasBuilds = (await reader.tracesInFiles(OsBuilds)).length > 0;
  return (
    hasBuilds ||
    (!!markerOf(pool)?.target && !isGuarded(pool)) ||
    nodes.some((node) => mcoAnnotation(node, 'currentImage'))
  );
}

/** Nodes that go the same way share one journey, so each pair of configs is compared once. */
function journeysOf(
  ways: { node: Node; start: string; stop: string }[],
  configs: Map<string, MachineConfig>,
): Journey[] {
  const journeys = new Map<string, Journey>();
  for (const way of ways) {
    const id = `${way.start} ${way.stop}`;
    const start = configs.get(way.start);
    if (start && !journeys.has(id)) journeys.set(id, { start, stop: configs.get(way.stop), nodes: [] });
    journeys.get(id)?.nodes.push(way.node);
  }
  return [...journeys].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, journey]) => journey);
}

/** The names of MachineConfigs, or `forbidden` if the person may not list them. */
export type Unrendered = string[] | 'forbidden';

/**
 * The MachineConfigs that a pool selects but does not list among its sources, or that a manifest has changed. Only a
 * command can find them, because no function may list MachineConfigs.
 */
export async function readUnrendered(reader: Reader, { spec }: Pool): Promise<Unrendered> {
  if (!reader.isCommand) return [];
  const sources = new Set(spec.configuration.source.map(({ name }) => name));
  try {
    const configs = await reader.list(MachineConfigNames, { ifUncollected: 'none' });
    return configs
      .filter(({ metadata }) => mcoMatches(spec.machineConfigSelector, metadata.labels))
      .filter((config) => !sources.has(nameOf(config)) || reader.wasEdited(MachineConfigNames, config))
      .map(nameOf);
  } catch (error) {
    if (hasStatus(error, 403)) return 'forbidden';
    throw error;
  }
}

export interface RunningConfig {
  name: string;
  /** How many nodes say that they run it. It is 0 if the name comes from the pool's status. */
  nodeCount: number;
  /** Undefined if no such MachineConfig exists. */
  config: MachineConfig | undefined;
}

/** The rendered configs that a pool's nodes run, by name. If no node names one, the pool's status is believed. */
export async function readRunningConfigs(reader: Reader, pool: Pool): Promise<RunningConfig[]> {
  const { configuration, updatedMachineCount } = pool.status;
  const { nodes, gap } = await reader.nodesOf(pool);
  // Without the nodes, the status is right unless a rollout has begun or is being taken back.
  const isMixed =
    configuration.name === pool.spec.configuration.name ? isBeingTakenBack(pool) : updatedMachineCount > 0;
  const unknown = gap ?? (nodes.length === 0 && isMixed ? reader.gapWithoutNodes(pool) : undefined);
  if (unknown) throw unknown;
  const counts = new Map<string, number>();
  for (const node of nodes) {
    const name = mcoAnnotation(node, 'currentConfig');
    if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  if (counts.size === 0 && configuration.name) counts.set(configuration.name, 0);
  return Promise.all(
    [...counts.keys()].sort().map(async (name) => ({
      name,
      nodeCount: counts.get(name) ?? 0,
      config: await readConfigOfNodes(reader, MachineConfigs, name, nodes),
    })),
  );
}

/** A rendered config that nodes may name. If one of them says that the cluster lacks it, no fuller dump can have it. */
export function readConfigOfNodes<T extends KubeObject>(
  reader: Reader,
  kind: Kind<T>,
  name: string,
  nodes: Node[],
): Promise<T | undefined> {
  const isReportedMissing = nodes.some((node) => configReportedMissing(node) === name);
  return isReportedMissing ? reader.get(kind, name, { ifUncollected: 'none' }) : reader.getReferenced(kind, name);
}
