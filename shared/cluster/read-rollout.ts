import { HOLD } from '../annotations.ts';
import { distinct } from '../data.ts';
import { orUnknown, PoolwardenError } from '../errors.ts';
import { CLUSTER, mcoAnnotation, type Node } from '../openshift/core.ts';
import { type DisruptionPolicies, MachineConfigurations, policiesOf } from '../openshift/disruption.ts';
import { OsBuilds, OsConfigs, osConfigFor } from '../openshift/layering.ts';
import { type MachineConfig, MachineConfigs } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import { isBeingTakenBack, type Pool } from '../openshift/pools.ts';
import { forecastOf } from '../rollouts/forecast.ts';
import { imageState } from '../rollouts/image.ts';
import { isBehind, type Route, stopOnTheWay } from '../rollouts/pending.ts';
import type { Rollout } from '../rollouts/rollout.ts';
import type { Reader } from './reader.ts';

/** Reads what a pool's nodes run and what they are to run, and forecasts the difference. */
export function readRollout(reader: Reader, pool: Pool): Promise<Rollout> {
  return reader.shareWork(pool, 'rollout', () => readAndForecast(reader, pool));
}

async function readAndForecast(reader: Reader, pool: Pool): Promise<Rollout> {
  const { status } = pool;
  const fromName = status.configuration.name;
  const toName = pool.spec.configuration.name;
  // A cluster without layering leaves no trace of the kind in a dump, so only signs of it make the files incomplete.
  const osConfigs = await orUnknown(() => reader.list(OsConfigs));
  const isLayeringUnknown = osConfigs instanceof PoolwardenError;
  const osConfig = isLayeringUnknown ? undefined : osConfigFor(nameOf(pool), osConfigs);
  const image = osConfig && imageState(osConfig, await reader.list(OsBuilds), toName);
  const awaitsImage = toName !== '' && !!image?.waitingFor && (image.isBeingBuilt || !!image.build);

  const { nodes: all, gap: gapInNodes } = await (awaitsImage ? reader.nodesOf(pool) : reader.nodesUnlessUpdated(pool));
  // A node that has only just joined names no config yet.
  const nodes = all.filter((node) => mcoAnnotation(node, 'currentConfig'));
  if (isLayeringUnknown && (await showsLayering(reader, pool, nodes))) throw osConfigs;

  // The pool's status names the config that the nodes run. It does not name their image, and it does not show a node that
  // is on its way to a third config.
  const isStatusEnough =
    !image &&
    !isBeingTakenBack(pool) &&
    (fromName === toName || status.unavailableMachineCount + status.degradedMachineCount === 0);
  const gap = gapInNodes ?? (nodes.length === 0 && !isStatusEnough ? reader.gapWithoutNodes(pool) : undefined);
  if (gap && image && nodes.length === 0) throw gap;
  const behind = nodes.filter((node) => toName !== '' && (awaitsImage || isBehind(node, toName, image)));
  const areSomeUnseen = nodes.length < status.machineCount || nodes.length === 0;
  const isStatusBehind = areSomeUnseen && fromName !== '' && toName !== '' && (fromName !== toName || awaitsImage);
  if (behind.length === 0 && !isStatusBehind && !awaitsImage) return { pool, image, gap };

  const ways = behind.map((node) => ({
    node,
    start: mcoAnnotation(node, 'currentConfig'),
    stop: stopOnTheWay(node, toName),
  }));
  const baseName = fromName || (ways.map(({ start }) => start).sort()[0] ?? toName);
  const names = distinct([toName, baseName, ...ways.flatMap(({ start, stop }) => [start, stop])]).filter(Boolean);
  const [policies, ...found] = await Promise.all([
    readPolicies(reader),
    ...names.map((name) => reader.getReferenced(MachineConfigs, name)),
  ]);
  const configs = new Map(found.flatMap((config) => (config ? [[nameOf(config), config]] : [])));
  const from = configs.get(baseName);
  const to = configs.get(toName);
  if (!from || !to || configs.size < names.length)
    return { pool, image, missingConfig: names.find((name) => !configs.has(name)) };

  const routes = routesOf(ways, configs);
  const byStatus = awaitsImage ? status.machineCount : status.machineCount - status.updatedMachineCount;
  const pending = {
    from,
    to,
    routes: routes.length === 0 || (gapInNodes && isStatusBehind) ? [...routes, { start: from, nodes: [] }] : routes,
    nodes,
    nodesLeft: gapInNodes || behind.length === 0 ? Math.max(behind.length, byStatus) : behind.length,
    policies,
    gap,
    mayBeLayered: isLayeringUnknown && nodes.length === 0 && status.machineCount > 0,
  };
  return { pool, image, change: { pending, ...forecastOf(pending, image) } };
}

/** The node disruption policies. Undefined if the cluster has none or the files lack them; a file's cost is then unknown. */
export async function readPolicies(reader: Reader): Promise<DisruptionPolicies | undefined> {
  try {
    return policiesOf(await reader.get(MachineConfigurations, CLUSTER));
  } catch (error) {
    if (error instanceof PoolwardenError && error.reason === 'NotCollected') return undefined;
    throw error;
  }
}

async function showsLayering(reader: Reader, pool: Pool, nodes: Node[]): Promise<boolean> {
  const hasBuilds = (await reader.tracesInFiles(OsBuilds)).length > 0;
  return hasBuilds || HOLD in pool.metadata.annotations || nodes.some((node) => mcoAnnotation(node, 'currentImage'));
}

/** Nodes that go the same way share one route, so each pair of configs is compared once. */
function routesOf(ways: { node: Node; start: string; stop: string }[], configs: Map<string, MachineConfig>): Route[] {
  const routes = new Map<string, Route>();
  for (const way of ways) {
    const id = `${way.start} ${way.stop}`;
    const start = configs.get(way.start);
    if (start && !routes.has(id)) routes.set(id, { start, stop: configs.get(way.stop), nodes: [] });
    routes.get(id)?.nodes.push(way.node);
  }
  return [...routes].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, route]) => route);
}
