import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE_MS } from '../../shared/clock.ts';
import { messageOf, PoolwardenError } from '../../shared/errors.ts';
import { RolloutProgress } from '../../shared/pools/outlook/judge.ts';
import type { Outlook } from '../../shared/pools/outlook/outlook.ts';
import type { ErrorReason } from '../../shared/reasons.ts';
import { isBlocker } from '../../shared/rollouts/remark.ts';
import { joinSentences } from '../../shared/text.ts';
import { warn } from '../output/terminal.ts';
import { poolsJson } from './json.ts';
import type { Look, PoolsReport } from './looks.ts';
import { costCell, describePhase } from './words.ts';

const LEAST_PAUSE_MS = 2000;
/** Reading a large cluster is expensive, so the pause is this many times as long as the last reading took. */
const PAUSE_PER_LOOK = 4;

/** Shows each new report until no pool is under way, or one has stalled. It returns the last. */
export async function watch(
  look: Look,
  show: (report: PoolsReport) => void,
  pause: (ms: number) => Promise<unknown> = sleep,
): Promise<PoolsReport> {
  const progress = new RolloutProgress();
  const patience = new Patience();
  let shown: string | undefined;
  for (;;) {
    const startedAt = performance.now();
    const report = await look().catch((error: unknown) => {
      const isFirst = !patience.isInUse;
      const minutes =
        shown && error instanceof PoolwardenError && patience.bear([error.reason], startedAt, LEAST_PAUSE_MS);
      if (!minutes) throw error;
      if (isFirst) warn(`${messageOf(error)} Poolwarden will keep trying for up to ${minutes} minutes.`);
    });
    if (!report) {
      await pause(LEAST_PAUSE_MS);
      continue;
    }
    const tookMs = performance.now() - startedAt;
    const pauseMs = Math.max(LEAST_PAUSE_MS, report.errors.length === 0 ? tookMs * PAUSE_PER_LOOK : 0);
    const isDoubtful = progress.doubts(
      report.pools,
      report.errors.map(({ context }) => context),
    );
    const reasons = report.errors.filter(({ context }) => progress.follows(context)).map(({ reason }) => reason);
    const mayPass = !!patience.bear(isDoubtful ? [...reasons, 'Forbidden'] : reasons, startedAt, pauseMs);

    if (!(isDoubtful && mayPass)) {
      const json = JSON.stringify(poolsJson(report));
      if (json !== shown) show(report);
      shown = json;
      const state = progress.after(report.pools, tookMs + pauseMs, mayPass);
      if (state === 'stalled' || (state === 'at rest' && !mayPass)) return report;
    }
    await pause(pauseMs);
  }
}

/**
 * How many minutes an error gets to pass. The API server of a single node is away while that node reboots. When it has
 * just started, it answers 401, 403 or 404 until it has loaded its roles and CRDs.
 */
const MINUTES: Partial<Record<ErrorReason, number>> = {
  ApiUnreachable: 30,
  ApiError: 30,
  Unauthorized: 2,
  Forbidden: 2,
  NoSuchPool: 2,
};

/** Counts how long the readings of a watch have been failing. */
class Patience {
  /** By limit, so that a refusal after a long outage still gets its own time. */
  private readonly spentMs = new Map<number, number>();

  get isInUse(): boolean {
    return this.spentMs.size > 0;
  }

  /** Counts one reading and the pause after it. Returns the limit in minutes while its errors may still pass, else 0. */
  bear(reasons: ErrorReason[], startedAt: number, pauseMs: number): number {
    const limit = Math.max(0, ...reasons.map((reason) => MINUTES[reason] ?? 0));
    const spent = this.spentMs.get(limit) ?? 0;
    if (limit === 0) this.spentMs.clear();
    else this.spentMs.set(limit, spent + performance.now() - startedAt + pauseMs);
    return spent < limit * MINUTE_MS ? limit : 0;
  }
}

/** What is different in the later of two reports, as one line for each change. */
export function changesBetween(before: PoolsReport, after: PoolsReport, namesContexts: boolean): string[] {
  const titleOf = ({ context, name }: Outlook): string => (namesContexts ? `${context}/${name}` : name);
  const earlier = new Map(before.pools.map((pool) => [titleOf(pool), pool]));
  const isRead = ({ context }: Outlook): boolean => !after.errors.some((error) => error.context === context);
  const gone = before.pools.filter(
    (pool) => isRead(pool) && !after.pools.some((each) => titleOf(each) === titleOf(pool)),
  );
  const newErrors = after.errors.filter(
    ({ context, reason }) => !before.errors.some((each) => each.context === context && each.reason === reason),
  );
  return [
    ...newErrors.map(({ context, message }) => `${context}: ${message}`),
    ...gone.map((pool) => `${titleOf(pool)}: the pool no longer exists`),
    ...after.pools.flatMap((pool) =>
      changesOfPool(earlier.get(titleOf(pool)), pool).map((line) => `${titleOf(pool)}: ${line}`),
    ),
  ];
}

function changesOfPool(before: Outlook | undefined, after: Outlook): string[] {
  const known = new Set(before && stateLines(before).map(({ id }) => id));
  const hasProgress = !!before && after.nodes.total - after.nodes.left > before.nodes.total - before.nodes.left;
  const ended = (before?.underWay ?? []).filter(({ name }) => !after.underWay.some((node) => node.name === name));
  const cleared = (before?.remarks ?? []).filter(
    (remark) =>
      isBlocker(remark) && !after.remarks.some(({ reason, name }) => reason === remark.reason && name === remark.name),
  );
  return [
    ...ended.map(({ name }) => `${name} ${hasProgress ? 'finished' : 'is no longer updating'}`),
    ...(before?.window?.open && after.window?.open === false ? [describeClosing(after)] : []),
    ...cleared.map(({ brief, reason }) => `no longer blocked: ${brief ?? reason}`),
    ...stateLines(after)
      .filter(({ id }) => !known.has(id))
      .map(({ line }) => line),
  ];
}

function describeClosing({ remarks }: Outlook): string {
  return joinSentences('the window has closed.', remarks.find(({ reason }) => reason === 'AwaitingWindow')?.message);
}

/** A line is printed when its `id` is new. So the passing of time alone prints nothing. */
function stateLines({
  state,
  paused,
  nodes: { total, left },
  forecast,
  underWay,
  remarks,
}: Outlook): { id: string; line: string }[] {
  const lines = [
    ...(forecast ? [`the target is ${forecast.to}, and the cost is ${costCell(forecast)}`] : []),
    ...remarks.flatMap(({ severity, brief, message }) =>
      severity === 'note' ? [] : `${severity === 'blocker' ? 'blocked' : 'warning'}: ${brief ?? message}`,
    ),
    `${state}${paused && state !== 'paused' ? ' and paused' : ''}, ${total - left} of ${total} nodes done`,
  ];
  return [
    ...underWay.map((node) => ({ id: describePhase({ ...node, since: null }), line: describePhase(node) })),
    ...lines.map((line) => ({ id: line, line })),
  ];
}
