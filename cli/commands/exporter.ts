import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { Gauge, Registry } from 'prom-client';
import { functions } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { messageOf } from '../../shared/errors.ts';
import { type App, answerProbes, listen } from '../../shared/http/server.ts';
import { needsAttention } from '../../shared/ledger/findings.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import type { ErrorReason } from '../../shared/reasons.ts';
import { HOST, OWN_NAMESPACE, PORT } from '../../shared/settings.ts';
import { readInstallation } from '../../shared/status/installation.ts';
import {
  type GateReading,
  gateReadingOf,
  type PendingCost,
  pendingCost,
  type WindowReading,
  windowReadingOf,
} from '../../shared/status/pools.ts';
import type { Readiness } from '../../shared/status/readiness.ts';
import { type Status, statusOf } from '../../shared/status/status.ts';
import { clip, printable } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';

/**
 * Reads the cluster at a fixed interval, until SIGTERM or SIGINT. A scrape gets the result of the last reading, and
 * causes no request to the API server.
 */
export async function exporter(options: CommonOptions & { interval: number }): Promise<void> {
  const api = connect(options);
  const namespace = settings.get(OWN_NAMESPACE);
  const address = { host: settings.get(HOST), port: settings.get(PORT) };
  const stopping = new AbortController();
  // As PID 1, Node has no default handler for these.
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stopping.abort());

  let reading: Reading = { pools: [] };
  let page = '';
  async function refresh(): Promise<void> {
    const before = reading;
    reading = await readAgain(api, namespace, before);
    page = await metricsOf(reading).metrics();
    if (reading.failure === before.failure) return;
    console.log(
      printable(reading.failure ? `Cannot read the cluster. ${reading.failure}` : 'The cluster can be read again.'),
    );
  }

  const app: App = new Hono();
  app.get('/metrics', (c) => c.body(page, 200, { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE }));
  answerProbes(app);
  app.notFound((c) =>
    c.json({ reason: 'NoRoute' satisfies ErrorReason, message: 'The routes are GET /metrics and GET /health/*.' }, 404),
  );

  await refresh();
  const server = await listen(app, address);
  console.log(`Serving /metrics on port ${server.port}, from namespace ${namespace}.`);
  while (await sleep(options.interval * 1000, true, { signal: stopping.signal }).catch(() => false)) await refresh();
  await server.drain();
}

export interface Reading {
  /** When the cluster was last read completely. `status` and `pools` are from that reading. */
  succeededAt?: Date;
  status?: Status;
  pools: { name: string; cost: PendingCost; gates?: GateReading; window?: WindowReading }[];
  /** Why the latest reading was not complete. */
  failure?: string;
  /** The newest status that could be worked out, while the readings are incomplete. */
  partial?: Status;
}

/** Never throws: what cannot be read is kept from the reading before, and `failure` says why. */
export async function readAgain(api: Api, namespace: string, before: Reading): Promise<Reading> {
  let { partial } = before;
  try {
    const installation = await readInstallation(api, namespace);
    const now = api.now();
    const status = statusOf(functions, installation, now);
    partial = status;
    if (installation.gaps.length > 0) return { ...before, partial, failure: installation.gaps.join(' ') };
    const pools = await new LiveReader(api).list(Pools);
    return {
      status,
      pools: pools.map((pool) => ({
        name: nameOf(pool),
        cost: pendingCost(pool, status),
        gates: gateReadingOf(pool, pools, status, now),
        window: windowReadingOf(pool, status, now),
      })),
      succeededAt: now,
    };
  } catch (error) {
    return { ...before, partial, failure: messageOf(error) };
  }
}

const MAX_LABEL_BYTES = 512;

/** Public: metrics and labels may be added, never changed or removed. Each name begins with `poolwarden_`. */
export const METRICS = {
  exporter_read_success:
    '1 if the last reading of the cluster was complete. While it is 0, only the series that show a problem are served.',
  exporter_last_success_timestamp_seconds: 'When the cluster was last read completely, or 0 if it never was.',
  healthy: '1 if `poolwarden status` would exit 0.',
  unknowns: 'How many things `poolwarden status` names as unknown.',
  functions_deployed: 'How many functions are deployed.',
  finding_since_timestamp_seconds:
    'When a finding began. A finding is what a rule last reported about one object, which the label `key` names.',
  function_info:
    "Always 1. The labels give the version on the function's Service, and the version that made its last sweep.",
  function_ready:
    "1 if Knative reports that the function's current spec is Ready, and no start of a pod is outstanding.",
  function_pod_wait_seconds: 'For how long the function has wanted a pod and had none.',
  function_unwatched_kinds: 'How many kinds should wake the function, but are watched by none of its event sources.',
  function_last_sweep_timestamp_seconds:
    'When a function with a timer last made a sweep, which is its timed check of every object.',
  function_overdue: '1 if the function has missed three sweeps (timed checks).',
  function_sweep_failed: "1 if the function's last sweep (timed check) could not list the objects of a rule.",
  source_ready: "1 if Knative reports that the event source's current spec is Ready.",
  rule_swept: '1 if a function with a timer runs this deployed rule.',
  pool_pending_cost: "Always 1. The label `cost` says what the pool's pending change costs its nodes.",
  pool_held:
    "Always 1. The label `gate` names what keeps a pending change from the pool's nodes, or that it is stopped.",
  pool_canary_stage: "Always 1. The label `stage` says how far the canary of the pool's pending change is.",
  pool_reboots_due_timestamp_seconds:
    "When the window opens in which the pool's nodes are due to drain or reboot. The label `nodes` says how many wait.",
  pool_stopped_since_timestamp_seconds:
    'Since when the pool has been stopped, or 0 if that is unknown. The label `stopped_by` is `poolwarden` or `person`.',
  pool_window_open: "1 if the pool's maintenance window is open.",
  pool_window_next_opening_timestamp_seconds: "When the pool's closed window next opens.",
  pool_window_waiting_since_timestamp_seconds: 'Since when the pool has had a change that depends on its window.',
  pool_window_held: "1 if Poolwarden's own pause, or its admission policy, holds a pool that has a window.",
};

type Labels = Record<string, string>;
type Sample = [metric: keyof typeof METRICS, labels: Labels, value: number | boolean, isBadNews: boolean];

/**
 * After a failed reading, the series that show a problem are kept, so that no alert resolves only because the cluster
 * cannot be read. The series that show health are dropped, because they may no longer be true.
 */
export function metricsOf({ status, partial, pools, succeededAt, failure }: Reading): Registry {
  const isFresh = failure === undefined && status !== undefined;
  const samples: Sample[] = [
    ['exporter_read_success', {}, isFresh, true],
    ['exporter_last_success_timestamp_seconds', {}, (succeededAt?.getTime() ?? 0) / 1000, true],
    ...[status, partial].flatMap((seen) => (seen ? samplesOf(seen) : [])),
    ...pools.map(
      ({ name, cost }): Sample => ['pool_pending_cost', { pool: name, cost: isFresh ? cost : 'unknown' }, 1, true],
    ),
    ...pools.flatMap(({ name, gates }) => (gates ? samplesOfGates(name, gates) : [])),
    ...pools.flatMap(({ name, window }) => (window ? samplesOfWindow({ pool: name }, window) : [])),
  ];

  const registry = new Registry();
  const gauges = new Map<string, Gauge>();
  for (const [metric, labels, value, isBadNews] of samples) {
    if (!isFresh && !isBadNews) continue;
    const gauge =
      gauges.get(metric) ??
      new Gauge({
        name: `poolwarden_${metric}`,
        help: METRICS[metric],
        labelNames: Object.keys(labels),
        registers: [registry],
      });
    gauges.set(metric, gauge);
    const shown = Object.entries(labels).map(([name, text]) => [name, clip(printable(text), MAX_LABEL_BYTES)]);
    gauge.set(Object.fromEntries(shown), Number(value));
  }
  return registry;
}

const seconds = (time: string): number => Date.parse(time) / 1000;

function samplesOfGates(pool: string, { heldBy, stage, due, stop }: GateReading): Sample[] {
  const samples = heldBy.map((gate): Sample => ['pool_held', { pool, gate }, 1, true]);
  if (stage) samples.push(['pool_canary_stage', { pool, stage }, 1, false]);
  if (due) samples.push(['pool_reboots_due_timestamp_seconds', { pool, nodes: `${due.nodes}` }, seconds(due.at), true]);
  if (stop) {
    const since = stop.since ? seconds(stop.since) : 0;
    samples.push(['pool_stopped_since_timestamp_seconds', { pool, stopped_by: stop.by }, since, true]);
  }
  return samples;
}

function samplesOfWindow(labels: Labels, { open, opensAt, isHeld, waitingSince }: WindowReading): Sample[] {
  const time = (metric: Sample[0], value: string | null): Sample[] =>
    value ? [[metric, labels, seconds(value), false]] : [];
  return [
    ['pool_window_open', labels, open, false],
    ['pool_window_held', labels, isHeld, false],
    ...time('pool_window_next_opening_timestamp_seconds', opensAt),
    ...time('pool_window_waiting_since_timestamp_seconds', waitingSince),
  ];
}

function samplesOf({ healthy, functions, sources, results, unsweptRules, unknown }: Status): Sample[] {
  const readiness = (metric: Sample[0], labels: Labels, { ready }: Readiness): Sample => [
    metric,
    labels,
    ready === true,
    ready === false,
  ];
  const count = (metric: Sample[0], labels: Labels, value: number | null | undefined): Sample[] =>
    typeof value === 'number' ? [[metric, labels, value, value > 0]] : [];
  return [
    ['healthy', {}, healthy, !healthy],
    ['unknowns', {}, unknown.length, unknown.length > 0],
    ['functions_deployed', {}, functions.length, functions.length === 0 && !healthy],
    ...results.map((finding): Sample => {
      const { rule, key, outcome, reason, since } = finding;
      return [
        'finding_since_timestamp_seconds',
        { rule, key, outcome, reason },
        seconds(since),
        needsAttention(finding),
      ];
    }),
    ...functions.flatMap((fn): Sample[] => {
      const labels = { function: fn.name };
      const versions = { version: fn.version ?? 'unknown', swept_by_version: fn.sweptByVersion ?? 'unknown' };
      const sweeps = fn.hasTimer !== false && fn.lastSweep ? [fn.lastSweep] : [];
      return [
        ['function_info', { ...labels, ...versions }, 1, false],
        readiness('function_ready', labels, fn),
        ...sweeps.map((at): Sample => ['function_last_sweep_timestamp_seconds', labels, seconds(at), fn.overdue]),
        ...count('function_pod_wait_seconds', labels, fn.podWaitSeconds),
        ...count('function_unwatched_kinds', labels, fn.unwatchedKinds?.length),
        ['function_overdue', labels, fn.overdue, fn.overdue],
        ['function_sweep_failed', labels, !!fn.failure, !!fn.failure],
        ...fn.rules.map(
          (rule): Sample => ['rule_swept', { rule }, !unsweptRules.includes(rule), unsweptRules.includes(rule)],
        ),
      ];
    }),
    ...sources.map((source) =>
      readiness('source_ready', { function: source.function, kind: source.kind, source: source.name }, source),
    ),
  ];
}
