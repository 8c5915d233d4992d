import { MINUTE_MS } from '../../clock.ts';
import { distinct } from '../../data.ts';
import type { Node } from '../../openshift/core.ts';
import { devicesOf, type WatchedNode, type WatchedPod } from '../../openshift/health.ts';
import { nameOf } from '../../openshift/meta.ts';
import { quoted } from '../../text.ts';
import { inOperatorOrder } from '../node-order.ts';
import { readyChangedAt, whyNotReady } from '../node-state.ts';
import { LONGEST_BOOT_MS } from '../obstacles/nodes.ts';
import {
  type Baseline,
  hashOf,
  isCritical,
  keyOfNode,
  type NodeBaseline,
  type Reading,
  untouchedNodes,
  withReading,
} from './baseline.ts';
import { failingWithoutChange, faultsOfPods, type PodFault, restartsOf } from './pods.ts';
import { idOfSign, type Sign } from './sign.ts';

/** Each group of nodes whose pods are read has at most this many: the newest, those with a sign, and a sample of the rest. */
const GROUP = 15;
/** The pods of at least this many nodes without the change are read, and of at most five times as many. */
const COMPARED = 10;
/** The sample moves on with each sweep. */
const SAMPLE_LASTS_MS = 10 * MINUTE_MS;
const MOST_SIGNS = 2000;
const MOST_RESTARTS = 2000;

/** The nodes whose pods a run must read. `batch` is how many nodes can start at once. */
export function nodesToRead(baseline: Baseline, nodes: Reading['nodes'], batch: number, now: Date): string[] {
  const finishedAt = (node: Node): number => baseline.nodes[keyOfNode(node)]?.finishedAt ?? now.getTime();
  const withSigns = new Set(Object.keys(baseline.signs).map((key) => key.split(' ')[0]));
  const judged = judgedNodes(baseline, nodes)
    .map((node) => ({ name: nameOf(node), at: finishedAt(node), hasSign: withSigns.has(keyOfNode(node)) }))
    .sort((a, b) => b.at - a.at);
  const older = judged.slice(GROUP);
  const start = (Math.floor(now.getTime() / SAMPLE_LASTS_MS) * GROUP) % Math.max(older.length, 1);
  const sample = [...older.slice(start), ...older.slice(0, start)].slice(0, GROUP);
  const chosen = [...judged.slice(0, GROUP), ...older.filter(({ hasSign }) => hasSign).slice(0, GROUP), ...sample];
  // The pods of the next nodes are the ones that a drain will move to the updated nodes.
  const waiting = untouchedNodes(baseline, nodes).filter((node) => !whyNotReady(node));
  const next = inOperatorOrder(waiting).slice(0, Math.min(COMPARED + batch, 5 * COMPARED));
  return distinct([...chosen.map(({ name }) => name), ...next]);
}

/** A machine that booted with the change has no earlier self, and is not judged. */
function judgedNodes({ nodes: known }: Baseline, nodes: Reading['nodes']): WatchedNode[] {
  return nodes.flatMap(({ node, progress }) => (progress === 'finished' && known[keyOfNode(node)] ? node : []));
}

/** A sign as one look shows it. `since` is NaN if no object has the time. */
interface Finding extends Omit<Sign, 'lastedMs'> {
  on: WatchedNode | undefined;
  since: number;
  seenAt?: number;
  /** For a sign that is on no node: the earliest time from which it counts. */
  notBefore?: number;
}

/**
 * Compares each updated node with its earlier self, and with the nodes that lack the change. It returns the signs with
 * the oldest first, and the baseline to store for the next look.
 */
export function judgeHealth(stored: Baseline, reading: Reading, at: Date): { baseline: Baseline; signs: Sign[] } {
  const now = at.getTime();
  const known = withReading(stored, reading, now);
  const judged = judgedNodes(known, reading.nodes);
  const baseline = { ...known, restarts: countRestarts(known, judged, reading, now) };
  const anyway = whatFailsAnyway(baseline, reading, now);
  const findings = [
    ...judged.flatMap((node) => {
      const look = { node, before: baseline.nodes[keyOfNode(node)] ?? {}, baseline, anyway, now };
      return [...ofNode(look), ...ofPods(look, reading.pods.get(nameOf(node)) ?? [])];
    }),
    ...ofNodesThatStayDown(reading, now),
    ...(judged.length > 0 ? ofAlerts(baseline, reading, judged) : []),
  ];

  const timed = findings.slice(0, MOST_SIGNS).map(({ on, since: own, seenAt = now, notBefore = 0, ...sign }) => {
    const key = `${on ? keyOfNode(on) : ''} ${hashOf(idOfSign(sign))}`;
    const began = Math.min(stored.signs[key] ?? now, own || now);
    // A node that keeps booting must not keep starting its own count again.
    const readySince = on && !whyNotReady(on) && sign.kind !== 'rebooted' ? Date.parse(readyChangedAt(on)) || 0 : 0;
    return { key, began, sign: { ...sign, lastedMs: seenAt - Math.max(began, readySince, notBefore) } };
  });
  return {
    baseline: { ...baseline, signs: Object.fromEntries(timed.map(({ key, began }) => [key, began])) },
    signs: timed.map(({ sign }) => sign).sort((a, b) => b.lastedMs - a.lastedMs),
  };
}

function countRestarts(
  baseline: Baseline,
  judged: WatchedNode[],
  { pods }: Reading,
  now: number,
): Baseline['restarts'] {
  const entries = judged
    .flatMap((node) => pods.get(nameOf(node)) ?? [])
    .map((pod) => [pod.metadata.uid, restartsOf(pod, baseline.restarts[pod.metadata.uid], now)] as const)
    .filter(([, { count }]) => count > 0);
  return Object.fromEntries(entries.slice(0, MOST_RESTARTS));
}

/** What is no fault of the change, because it failed before, or fails as well on nodes without the change. */
interface Anyway {
  workloads: Set<string>;
  devices: Set<string>;
  areNodesDown: boolean;
}

function whatFailsAnyway(baseline: Baseline, { nodes, pods }: Reading, now: number): Anyway {
  const waiting = untouchedNodes(baseline, nodes);
  // The pods of a node that is down are all unready, which shows nothing about their workloads.
  const failing = waiting
    .filter((node) => !whyNotReady(node))
    .flatMap((node) => failingWithoutChange(pods.get(nameOf(node)) ?? [], now).map(hashOf));
  const wentDown = (node: WatchedNode): boolean =>
    Date.parse(whyNotReady(node)?.since ?? '') > Date.parse(baseline.takenAt);
  return {
    workloads: new Set([...baseline.failed, ...failing]),
    devices: new Set(waiting.flatMap((node) => baseline.devices[baseline.nodes[keyOfNode(node)]?.lacked ?? -1] ?? [])),
    areNodesDown: waiting.some(wentDown),
  };
}

interface Look {
  node: WatchedNode;
  before: NodeBaseline;
  baseline: Baseline;
  anyway: Anyway;
  now: number;
}

const NO_TIME = Number.NaN;

function* ofNode({ node, before, baseline, anyway }: Look): Iterable<Finding> {
  const about = { on: node, node: nameOf(node), subject: '' };
  const down = whyNotReady(node);
  if (down) yield { ...about, kind: 'not-ready', since: Date.parse(down.since), isShared: anyway.areNodesDown };
  // The SR-IOV operator may reboot a node once more, to set up its devices.
  const mayBootAgain = SRIOV_NODE_STATE in node.metadata.annotations;
  if (before.boot !== hashOf(node.status.nodeInfo.bootID) && !mayBootAgain)
    yield {
      ...about,
      kind: 'rebooted',
      since: down ? NO_TIME : Math.max(Date.parse(readyChangedAt(node)), before.finishedAt ?? 0),
    };
  if (down) return;
  const excused = [...devicesOf(node), ...(baseline.devices[before.lacked ?? -1] ?? []), ...anyway.devices];
  for (const device of baseline.devices[before.had ?? -1] ?? [])
    if (!excused.includes(device)) yield { ...about, kind: 'device', subject: device, since: NO_TIME };
}

const SRIOV_NODE_STATE = 'sriovnetwork.openshift.io/state';

function ofPods({ node, before, baseline, anyway, now }: Look, pods: WatchedPod[]): Finding[] {
  // The pods of a node that is down are all unready, and their statuses are stale.
  if (whyNotReady(node)) return [];
  // If the node's pods were not read before its update, only its own time can show that a fault is older.
  const isOlder = ({ since }: PodFault): boolean =>
    !before.failing && !baseline.isLate && since < Date.parse(baseline.takenAt);
  return faultsOfPods(pods, baseline.restarts, now)
    .filter((fault) => !anyway.workloads.has(hashOf(fault.workload)) && !isOlder(fault))
    .map(({ workload, ...fault }) => ({ ...fault, on: node, node: nameOf(node), subject: workload }));
}

/** A node is down during its reboot, and some machines take long to boot. */
function ofNodesThatStayDown({ nodes }: Reading, now: number): Finding[] {
  return nodes.flatMap(({ node, progress }): Finding[] => {
    const since = Date.parse(whyNotReady(node)?.since ?? '');
    if (progress !== 'updating' || !(now - since >= LONGEST_BOOT_MS)) return [];
    return [{ kind: 'not-ready', on: node, node: nameOf(node), subject: '', since }];
  });
}

function ofAlerts(baseline: Baseline, { alerts = [], nodes }: Reading, judged: WatchedNode[]): Finding[] {
  // A slow reboot can raise an alert, which then needs its time to end.
  const lastBack = Math.max(...judged.map((node) => (!whyNotReady(node) && Date.parse(readyChangedAt(node))) || 0));
  const before = baseline.alerts ?? [];
  const waiting = new Set(untouchedNodes(baseline, nodes).map(nameOf));
  return alerts
    .filter((each) => isCritical(each) && each.status.state === 'active' && !before.includes(hashOf(each.fingerprint)))
    .filter(({ labels }) => !waiting.has(labels.node ?? ''))
    .map(({ labels, startsAt }) => ({
      kind: 'alert',
      on: undefined,
      node: '',
      subject: quoted(labels.alertname ?? '', 100),
      since: Date.parse(startsAt),
      notBefore: lastBack,
    }));
}
