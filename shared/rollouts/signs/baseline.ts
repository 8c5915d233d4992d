import * as z from 'zod';
import { digest, distinct } from '../../data.ts';
import type { Node } from '../../openshift/core.ts';
import { type Alert, devicesOf, type WatchedNode, type WatchedPod } from '../../openshift/health.ts';
import { nameOf } from '../../openshift/meta.ts';
import { whyNotReady } from '../node-state.ts';
import { failingWithoutChange } from './pods.ts';

// What a pool's nodes were like before a rollout reached them. Clusters store this format, as a part of the record of
// the rule `canary`. Nodes, workloads and alerts are known by short hashes, so that it fits a ConfigMap for any pool.

const hashes = z.array(z.string());

const ofNode = z.object({
  /** The index in `devices` of all that the node had during this rollout, and of what it lacked when last seen waiting. */
  had: z.number().optional(),
  lacked: z.number().optional(),
  /** The workloads that failed there when it was last seen waiting. Absent if its pods were never read. */
  failing: hashes.optional(),
  /** Set once it has been sent to this target, or to an earlier one that was never proven. The rest then stays as it is. */
  hasStarted: z.boolean().optional(),
  /** When it was first seen to have finished, and its boot then. */
  finishedAt: z.number().optional(),
  boot: z.string().optional(),
});
export type NodeBaseline = z.output<typeof ofNode>;

export const baseline = z.object({
  target: z.string(),
  takenAt: z.iso.datetime(),
  /** Set if some nodes had finished by then, so that they have no earlier self to be compared with. */
  isLate: z.boolean(),
  /** Each distinct set of devices. */
  devices: z.array(z.array(z.string())),
  nodes: z.record(z.string(), ofNode),
  /** The workloads that failed on nodes which have since started. */
  failed: hashes,
  /** The critical alerts that fired before the first node started. Absent until alerts have been read. */
  alerts: hashes.optional(),
  restarts: z.record(z.string(), z.object({ first: z.number(), count: z.number(), at: z.number() })),
  /** When each sign that shows began, by its node and its id. */
  signs: z.record(z.string(), z.number()),
});
export type Baseline = z.output<typeof baseline>;

const MOST_FAILING_ON_A_NODE = 50;
const MOST_HASHES = 2000;
export const MOST_BYTES_OF_DEVICES = 200_000;

export function hashOf(text: string): string {
  return digest(text).slice(0, 10);
}

/** A machine that is replaced under its name is another node. */
export function keyOfNode({ metadata: { name, uid } }: Node): string {
  return hashOf(`${name} ${uid}`);
}

/** What one run has read. */
export interface Reading {
  nodes: { node: WatchedNode; progress: 'waiting' | 'updating' | 'finished' }[];
  /** By the node's name, for the nodes whose pods were read. */
  pods: Map<string, WatchedPod[]>;
  /** Undefined unless Poolwarden is installed with alerts. */
  alerts?: Alert[];
}

/**
 * A baseline that knows no node's state yet. With `includesFinished`, the nodes that already have the target are judged
 * too, although nothing is known of their earlier selves.
 */
export function newBaseline(target: string, nodes: Reading['nodes'], includesFinished: boolean, now: Date): Baseline {
  const finished = includesFinished ? nodes.filter(({ progress }) => progress === 'finished') : [];
  return {
    ...{ target, takenAt: now.toISOString(), isLate: finished.length > 0 },
    nodes: Object.fromEntries(finished.map(({ node }) => [keyOfNode(node), {}])),
    ...{ devices: [], failed: [], restarts: {}, signs: {} },
  };
}

/**
 * The baseline for a target that replaces one which was never proven. A fault of that earlier change is probably in the
 * new one too, so the nodes that took it must still be compared with what they were before it.
 */
export function carriedOver(earlier: Baseline, target: string, now: Date): Baseline {
  const nodes = Object.entries(earlier.nodes).map(([key, { finishedAt: _, boot: __, ...rest }]) => [key, rest]);
  return { ...earlier, target, takenAt: now.toISOString(), nodes: Object.fromEntries(nodes), restarts: {}, signs: {} };
}

/** The nodes that have had no part of the change. */
export function untouchedNodes({ nodes: known }: Baseline, nodes: Reading['nodes']): WatchedNode[] {
  return nodes.flatMap(({ node, progress }) =>
    progress === 'waiting' && !known[keyOfNode(node)]?.hasStarted ? node : [],
  );
}

/** A node's entry follows the node until it starts, so that it is compared with what it was just before its update. */
export function withReading(stored: Baseline, reading: Reading, now: number): Baseline {
  const devices = new DeviceSets(stored.devices);
  const failed = new Set(stored.failed);
  const nodes: Baseline['nodes'] = {};
  for (const { node, progress } of reading.nodes) {
    const key = keyOfNode(node);
    const before = stored.nodes[key];
    if (progress === 'waiting' && !before?.hasStarted) {
      nodes[key] = whileWaiting(node, before, reading.pods.get(nameOf(node)), devices, now);
    } else if (before || progress === 'updating') {
      // A node that has only just started has not rebooted yet, and still shows what it had.
      const earlier = before ?? whileWaiting(node, undefined, undefined, devices, now);
      for (const workload of earlier.failing ?? []) failed.add(workload);
      const { had, lacked, failing, finishedAt = now, boot = hashOf(node.status.nodeInfo.bootID) } = earlier;
      const ofEnd = progress === 'finished' && { finishedAt, boot };
      nodes[key] = { had, lacked, failing: failing && [], hasStarted: true, ...ofEnd };
    }
  }
  const hasBegun = Object.values(nodes).some(({ hasStarted }) => hasStarted);
  const firing = reading.alerts?.filter(isCritical).map(({ fingerprint }) => hashOf(fingerprint));
  const alerts = hasBegun ? (stored.alerts ?? firing) : firing;
  return {
    ...stored,
    nodes,
    devices: devices.all,
    failed: [...failed].slice(-MOST_HASHES),
    alerts: alerts?.slice(0, MOST_HASHES),
  };
}

export function isCritical({ labels }: Alert): boolean {
  return labels.severity === 'critical';
}

function whileWaiting(
  node: WatchedNode,
  before: NodeBaseline | undefined,
  pods: WatchedPod[] | undefined,
  devices: DeviceSets,
  now: number,
): NodeBaseline {
  // A node that is down shows nothing of its devices or its pods.
  if (whyNotReady(node)) return { had: before?.had, lacked: before?.lacked, failing: before?.failing };
  const present = devicesOf(node);
  const had = distinct([...devices.at(before?.had), ...present]).sort();
  const failing = pods && failingWithoutChange(pods, now).map(hashOf);
  return {
    had: devices.indexOf(had),
    lacked: devices.indexOf(had.filter((name) => !present.includes(name))),
    failing: failing?.sort().slice(0, MOST_FAILING_ON_A_NODE) ?? before?.failing,
  };
}

/** Most nodes of a pool have the same devices, so each set is stored once. */
class DeviceSets {
  readonly all: string[][];
  private readonly indexes: Map<string, number>;
  private bytes: number;

  constructor(stored: string[][]) {
    this.all = [...stored];
    this.indexes = new Map(stored.map((names, index) => [names.join(' '), index]));
    this.bytes = JSON.stringify(stored).length;
  }

  at(index: number | undefined): string[] {
    return this.all[index ?? -1] ?? [];
  }

  /** Undefined for the empty set, and for one that no longer fits. */
  indexOf(names: string[]): number | undefined {
    const id = names.join(' ');
    if (id && !this.indexes.has(id) && this.bytes + id.length < MOST_BYTES_OF_DEVICES) {
      this.indexes.set(id, this.all.push(names) - 1);
      this.bytes += JSON.stringify(names).length;
    }
    return this.indexes.get(id);
  }
}
