import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import * as z from 'zod';
import { HOLD } from '../../shared/annotations.ts';
import { type Api, pathOf } from '../../shared/cluster/api.ts';
import { apiWriter } from '../../shared/cluster/api-writer.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { PartlyReadable } from '../../shared/cluster/object-source.ts';
import { mergePatch } from '../../shared/cluster/planned-writes.ts';
import { Reader } from '../../shared/cluster/reader.ts';
import { distinct } from '../../shared/data.ts';
import { recordEvent } from '../../shared/engine/announcer.ts';
import { logOnFailure } from '../../shared/engine/runtime.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import {
  type Decision,
  decide,
  type GateSummary,
  gateSummaryOf,
  type PoolPatch,
  patchOf,
  staysPaused,
  wasArmed,
} from '../../shared/gates/decision.ts';
import { markerOfStop } from '../../shared/gates/stop.ts';
import { hasWindow } from '../../shared/gates/window/settings.ts';
import { decodeHistory, HISTORIES, recordName } from '../../shared/ledger/records.ts';
import type { Node } from '../../shared/openshift/core.ts';
import {
  FIELD_MANAGER,
  isObjectName,
  type KubeObject,
  nameOf,
  onlyMetadataOf,
  parseObject,
  withAnnotations,
} from '../../shared/openshift/meta.ts';
import { type Pool, Pools } from '../../shared/openshift/pools.ts';
import { readSources } from '../../shared/pools/outlook/read-sources.ts';
import { readGuardOf } from '../../shared/pools/read-guard.ts';
import { factsOfHealth, obstaclesOf, readHealth } from '../../shared/pools/read-health.ts';
import { noPoolIn, noSuchPool } from '../../shared/pools/read-pools.ts';
import { type Change, changesOf } from '../../shared/rollouts/changes/changes.ts';
import type { Forecast } from '../../shared/rollouts/forecast.ts';
import { describeAct } from '../../shared/rollouts/history/acts.ts';
import { type Act, NO_HISTORY } from '../../shared/rollouts/history/format.ts';
import { withAct } from '../../shared/rollouts/history/record.ts';
import type { Remark } from '../../shared/rollouts/remark.ts';
import { clip, joinSentences, printable, quoted } from '../../shared/text.ts';
import { historyStore } from '../history/store.ts';
import { terminalLog } from '../output/terminal.ts';

// What `stop`, `resume` and `window` share. They write with the caller's own rights, so they need no function and no ledger.

const POOLS_AT_ONCE = 16;
const MAX_TRIES = 6;

export interface Failure {
  pool: string;
  reason: string;
  message: string;
}

/** Does the work for each pool. One that fails does not keep the others from being done. */
export async function forEachPool<T>(
  names: string[],
  work: (name: string) => Promise<T>,
): Promise<{ done: T[]; failures: Failure[] }> {
  const results = await pLimit(POOLS_AT_ONCE).map(distinct(names), async (pool) => {
    try {
      return { done: await work(pool) };
    } catch (error) {
      if (!(error instanceof PoolwardenError)) throw error;
      return { failure: { pool, reason: error.reason, message: error.message } };
    }
  });
  return { done: results.flatMap(({ done }) => done ?? []), failures: results.flatMap(({ failure }) => failure ?? []) };
}

/** The pools that were named, or with `all` every pool that `isMeant`. */
export async function choosePools(
  api: Api,
  names: string[],
  all: boolean | undefined,
  isMeant: (pool: KubeObject) => boolean = () => true,
): Promise<string[]> {
  if (names.length > 0 === !!all)
    throw new PoolwardenError('BadUsage', 'Name at least one pool, or give --all, but not both.');
  if (!all) return names;
  const objects = new LiveReader(api);
  const pools = await objects.list(onlyMetadataOf(Pools));
  if (pools.length === 0) throw noPoolIn(objects);
  return pools.filter(isMeant).map(nameOf);
}

export function readerFor(api: Api, listsWhole = false): Reader {
  return new Reader(new PartlyReadable(new LiveReader(api)), { isCommand: true, listsWhole });
}

export async function findPool(reader: Reader, name: string): Promise<Pool> {
  const pool = isObjectName(name) ? await reader.get(Pools, name) : undefined;
  if (pool) return pool;
  throw noSuchPool(name, await reader.list(Pools));
}

/** A person's own word needs no precondition. */
export async function patchPool(api: Api, name: string, body: PoolPatch, manager = FIELD_MANAGER): Promise<Pool> {
  const path = `${pathOf(Pools, undefined, name)}?fieldManager=${manager}`;
  return parseObject(Pools, await api.call('PATCH', path, { body, contentType: 'application/merge-patch+json' }));
}

/** Pauses a pool for its stop. A pause that is already there keeps its owner, as the patch does not change it. */
export function pauseOfStop(pool: KubeObject & { spec: { paused: boolean } }): PoolPatch {
  const annotations = pool.spec.paused ? undefined : { [HOLD]: JSON.stringify(markerOfStop(pool)) };
  return { metadata: { annotations: { ...annotations } }, spec: { paused: true } };
}

/** What a person's change of a pool's annotations leads to. */
export interface Amendment {
  /** The pool as it was. */
  before: Pool;
  decision: Decision;
  /** What the pending change is, and what stalls it. */
  changes: Change[];
  blockers: Remark[];
  nodes: Node[];
  now: Date;
}

interface Edit {
  /** Gives the annotations to set, or with null to remove. It may refuse, by throwing. */
  annotations(pool: Pool, now: Date): Record<string, string | null>;
  isResumed?: boolean;
  dryRun?: boolean;
}

/**
 * Changes a person's annotations, and writes what the gates then decide in the same patch. So it is this command that
 * lets the nodes go, and not a function that happens to be quicker.
 */
export async function amend(api: Api, name: string, edit: Edit): Promise<Amendment> {
  for (let tries = 1; ; tries++) {
    const reader = readerFor(api);
    const before = await findPool(reader, name);
    const own = edit.annotations(before, reader.now());
    const amendment = await foresee(reader, before, own, edit.isResumed);
    const { facts } = amendment.decision;
    // Where nothing shows that Poolwarden is installed, a pause for a window would have nobody to end it.
    const isInDoubt = hasWindow(facts.pool) && facts.hasGuard === undefined && !wasArmed(before) && !edit.isResumed;
    const { metadata, spec } = patchOf(isInDoubt ? { facts, annotations: {} } : amendment.decision);
    const patch = { metadata: { annotations: { ...metadata.annotations, ...own } }, spec };
    try {
      if (!edit.dryRun) await apiWriter(api).send(mergePatch(Pools, before, patch));
      return amendment;
    } catch (error) {
      if (!hasStatus(error, 409) || tries === MAX_TRIES) throw error;
    }
  }
}

async function foresee(
  reader: Reader,
  before: Pool,
  own: Record<string, string | null>,
  isResumed: boolean | undefined,
): Promise<Amendment> {
  const pool = withAnnotations(before, own);
  const [health, hasGuard] = await Promise.all([
    readHealth(reader, pool, { forOrder: true }),
    readGuardOf(reader, pool),
  ]);
  const now = reader.now();
  const decision = decide({ ...factsOfHealth(health, hasGuard), isResumed }, now);
  const { change } = decision.facts;
  const changes = change ? changesOf(change.pending, change, await readSources(reader, health)) : [];
  // A lack of room is no stall while the pool is paused, so the pool is judged as the patch leaves it.
  const patched = { ...pool, spec: { ...pool.spec, paused: staysPaused(decision) } };
  const { blockers } = obstaclesOf({ ...health, pool: patched }, decision, now);
  return { before, decision, changes, blockers, nodes: health.nodes, now };
}

const review = z.object({ status: z.object({ userInfo: z.object({ username: z.string() }) }) });

/** Null if the API server does not say, as before OpenShift 4.15. */
export async function whoAmI(api: Api): Promise<string | null> {
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const answer = await api
    .call('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', { body })
    .catch(() => null);
  const name = review.safeParse(answer).data?.status.userInfo.username;
  return name ? quoted(name, 200) : null;
}

const EVENT_REASONS = { stopped: 'PoolStopped', resumed: 'PoolResumed', opened: 'WindowOpened' };

/** Keeps who did it and why, in an Event and in the pool's history. The deed is done, so a failure is only a warning. */
export async function recordAct(api: Api, pool: Pool, act: Act, consequence = ''): Promise<void> {
  const name = nameOf(pool);
  const event = {
    type: act.action === 'stopped' ? ('Warning' as const) : ('Normal' as const),
    reason: EVENT_REASONS[act.action],
    message: clip(printable(joinSentences(describeAct(name, act), consequence)), 1024),
    identity: randomUUID(),
    at: act.at,
  };
  await Promise.all([
    logOnFailure(
      terminalLog,
      {},
      recordEvent(apiWriter(api), { resource: Pools, object: pool }, event),
      `Poolwarden could not record an Event for pool ${name}`,
    ),
    logOnFailure(
      terminalLog,
      {},
      addToHistory(api, pool, act),
      `Poolwarden could not add this to the history of pool ${name}`,
    ),
  ]);
}

/** Where Poolwarden is not installed there is no history, and nothing is stored. */
async function addToHistory(api: Api, { metadata: { name, uid } }: Pool, act: Act): Promise<void> {
  const store = historyStore(api);
  const entry = recordName(HISTORIES, name);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const stored = await store.get(entry);
    const history = withAct(decodeHistory(stored) ?? { ...NO_HISTORY, pool: name, uid }, act);
    if ((await store.swap(entry, stored, JSON.stringify(history))).state !== 'conflict') return;
  }
  throw new PoolwardenError('KeepsChanging', `something else changed ConfigMap ${entry} during every try.`);
}

/** Public, in the `-o json` of the commands that let nodes go. */
export function consequencesOf({ decision }: Amendment): {
  gate: GateSummary;
  waiting: string[];
  forecast: Forecast | null;
} {
  const { waiting, change } = decision.facts;
  return { gate: gateSummaryOf(decision), waiting: waiting.nodes.map(nameOf), forecast: change?.forecast ?? null };
}
