import { DEADLINE_MS, MINUTE_MS } from '../../clock.ts';
import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { ifKnown, Unknown } from '../../errors.ts';
import { soaksLeft, withCanaryFirst } from '../../gates/canary/gate.ts';
import type { Decision } from '../../gates/decision.ts';
import { decide } from '../../gates/decision.ts';
import type { Facts } from '../../gates/facts.ts';
import { gateRemarks, unenforced, unstampedNodes, withOpeningAhead, withOpenings } from '../../gates/remarks.ts';
import type { Calendar } from '../../gates/window/calendar.ts';
import { openingsAfter } from '../../gates/window/calendar.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { changesOf } from '../../rollouts/changes/changes.ts';
import { costOf } from '../../rollouts/forecast.ts';
import type { Health } from '../../rollouts/health.ts';
import { releasesOf } from '../../rollouts/health.ts';
import { usualPace } from '../../rollouts/history/query.ts';
import { atOnce, batchesOf } from '../../rollouts/node-order.ts';
import { hasNoConfig } from '../../rollouts/node-state.ts';
import { pausedBy } from '../../rollouts/obstacles/find.ts';
import { asWarning, isBlocker, type Remark } from '../../rollouts/remark.ts';
import { quotedWithPullError } from '../../rollouts/stalls/recognise.ts';
import { readGuardOf } from '../read-guard.ts';
import { factsOfHealth, obstaclesOf, readHealth } from '../read-health.ts';
import { readUnrendered } from '../read-rollout.ts';
import { readNodesElsewhere } from '../stray-nodes.ts';
import type { OutlookOptions } from './outlook.ts';
import { awaitsRender, gateFieldsOf, type Outlook, type State, unknownCost } from './outlook.ts';
import { isCoveredByCure, readCureDetails } from './read-cures.ts';
import { readBudgetsInTheWay, readOperatorNode } from './read-pods.ts';
import { readSources } from './read-sources.ts';
import { readUpgrade, rolloutRemarks } from './remarks.ts';

export async function readOutlook(reader: Reader, pool: Pool, options: OutlookOptions): Promise<Outlook> {
  const { context } = options;
  // This comes first because it lists the metadata of all MachineConfigs. Later reads of one of them use that list.
  const unrendered = await readUnrendered(reader, pool);
  const health = await readHealth(reader, pool, { forOrder: true });
  const { rollout, behind, gapInNodes } = health;
  const change = ifKnown(rollout)?.change;
  const mayDrain = behind.length > 0 && change?.forecast.drain !== false;
  const [sources, budgets, operator, hasGuard, upgrade, elsewhere] = await Promise.all([
    change && readSources(reader, health),
    mayDrain ? readBudgetsInTheWay(reader, behind) : [],
    readOperatorNode(reader, pool, behind.length),
    readGuardOf(reader, pool),
    readUpgrade(reader, health),
    readNodesElsewhere(reader, health),
  ]);

  const now = reader.now();
  const facts = factsOfHealth(health, hasGuard);
  const present = decide(facts, now);
  // The gates are shown as of the time that was asked for. What stalls the pool, and what the guard knows, is of now.
  const shown = options.at ? decide(facts, options.at) : present;
  const found = obstaclesOf(health, present, now, quotedWithPullError);
  const detailed = await Promise.all(found.blockers.map((blocker) => readCureDetails(reader, health, blocker)));
  const all = [
    ...detailed.map((blocker) => (mayStillPass(blocker, now) ? asWarning(blocker) : blocker)),
    ...unenforced(present, now),
    ...gateRemarks(shown),
    ...unstampedNodes(present, health.unstamped),
    ...budgets.filter((budget) => !detailed.some((blocker) => isCoveredByCure(budget, blocker))),
    ...rolloutRemarks(health, unrendered, shown),
    ...found.warnings,
    ...upgrade,
    ...elsewhere,
    ...operator.remarks,
  ];
  const blockers = all.filter(isBlocker);
  const remarks = [...blockers, ...all.filter((each) => !isBlocker(each))];

  const isMoreComing = awaitsRender({ remarks });
  const state = blockers.length > 0 ? 'stalled' : stateOf(health, isMoreComing);
  const nodes = countNodes(health, facts);
  const batches = gapInNodes ? [] : withCanaryFirst(batchesOf(health, operator.last), shown.turn);
  const willEnd = nodes.left > 0 && batches.flat().length === nodes.left && blockers.length === 0;
  const mayHaveCost = health.isChangePending || isMoreComing || state === 'unknown' || isForecastIncomplete(health);
  const duration = willEnd ? await readDuration(shown, batches.length, options) : NO_DURATION;
  return {
    ...{ name: nameOf(pool), context, paused: pool.spec.paused, state, nodes, batches },
    ...{ underWay: health.underWay, savedAt: health.savedAt },
    pausedBy: pausedBy(pool),
    ...duration,
    release: releasesOf(health),
    forecast:
      change?.forecast ??
      (mayHaveCost ? unknownCost(pool.status.configuration.name, pool.spec.configuration.name) : null),
    changes: change && sources ? changesOf(change.pending, change, sources) : [],
    ...gateFieldsOf(shown),
    remarks: withOpenings(remarks, shown, duration.windowsNeeded).map((each) => withOpeningAhead(each, shown)),
  };
}

/** The operator's own faults normally end within seconds, so for 15 minutes they are only warnings. */
function mayStillPass({ reason, wait }: Remark, now: Date): boolean {
  if (!wait || reason === 'NoCapacity' || reason === 'NodeConfigMissing') return false;
  // Without a time, one reading cannot tell that the operator is late.
  return !(now.getTime() - Date.parse(wait.since ?? '') >= DEADLINE_MS);
}

function isForecastIncomplete({ rollout, nodes, gapInNodes }: Health): boolean {
  return rollout instanceof Unknown || !!rollout.gap || !!gapInNodes || nodes.some(hasNoConfig);
}

function stateOf(health: Health, isMoreComing: boolean): State {
  // A node that was not seen may be the one that stalls the pool.
  if (health.gapInNodes) return 'unknown';
  if (health.isChangePending) return health.pool.spec.paused ? 'paused' : 'updating';
  return isMoreComing || isForecastIncomplete(health) ? 'unknown' : 'updated';
}

function countNodes(
  { pool, nodes, behind, isChangePending, gapInNodes }: Health,
  { change, waiting }: Facts,
): Outlook['nodes'] {
  const { machineCount, updatedMachineCount } = pool.status;
  const areAllSeen = nodes.length > 0 && !gapInNodes;
  const total = areAllSeen ? nodes.length : Math.max(nodes.length, machineCount);
  const byStatus = isChangePending || gapInNodes ? Math.max(behind.length, machineCount - updatedMachineCount) : 0;
  const seenLeft = distinct([...behind, ...nodes.filter(hasNoConfig)]).length;
  const left = areAllSeen ? seenLeft : (change?.pending.nodesLeft ?? byStatus);
  return { total, left, waiting: change ? waiting.count : left, atOnce: atOnce(pool, total) };
}

type Duration = Pick<Outlook, 'minutes' | 'pace' | 'windowsNeeded'>;

export const NO_DURATION: Duration = { minutes: null, pace: null, windowsNeeded: null };

/** How long a rollout of so many batches takes. */
export async function readDuration(
  { facts: { pool, change, work }, window, turn, at }: Decision,
  batches: number,
  { minutesPerNode, historyOf }: OutlookOptions,
): Promise<Duration> {
  const forecast = change?.forecast;
  const pace = minutesPerNode
    ? { minutesPerNode, samples: null }
    : forecast && usualPace(await historyOf?.(nameOf(pool)), costOf(forecast));
  if (!pace) return NO_DURATION;
  const needsOpenings = window && !window.awaitsPerson && (work === 'disruptive' || window.holdsAll);
  const batchMs = pace.minutesPerNode * MINUTE_MS;
  const { ofOthersMs, ownMs } = soaksLeft(turn, at);
  const hasSoakAhead = turn?.stage === 'waiting' || turn?.stage === 'updating';
  const start = at.getTime() + ofOthersMs + (hasSoakAhead ? 0 : ownMs);
  const steps = { batches, batchMs, soakMs: hasSoakAhead ? ownMs : undefined };
  const minutes = batches * pace.minutesPerNode + Math.ceil((ofOthersMs + ownMs) / MINUTE_MS);
  return { minutes, pace, windowsNeeded: needsOpenings ? countOpenings(window.calendar, start, steps) : null };
}

/**
 * A batch may start until the last moment of an opening. `soakMs` passes after the first batch, whether the window is
 * open or not. Null if the planned openings are not enough.
 */
function countOpenings(
  calendar: Calendar,
  from: number,
  { batches, batchMs, soakMs = 0 }: { batches: number; batchMs: number; soakMs?: number },
): number | null {
  let next = from;
  let openings = 0;
  let openUntil = 0;
  for (let batch = 0; batch < batches; batch++) {
    if (next >= openUntil) {
      const [opening] = openingsAfter(calendar, next, 1);
      if (!opening) return null;
      [next, openUntil] = [opening.start, opening.end];
      openings++;
    }
    next += batchMs + (batch === 0 ? soakMs : 0);
  }
  return openings;
}
