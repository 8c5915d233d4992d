import { readReadiness } from '../../shared/cluster/read-readiness.ts';
import type { Reader } from '../../shared/cluster/reader.ts';
import { MCO, type Node } from '../../shared/openshift/core.ts';
import { openShiftReleaseOf } from '../../shared/openshift/machine-configs.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import type { Forecast } from '../../shared/rollouts/forecast.ts';
import { atOnce, batchesOf } from '../../shared/rollouts/node-order.ts';
import { isUpdating } from '../../shared/rollouts/node-state.ts';
import type { PoolOutcome } from '../../shared/rollouts/proposal/judge-pool.ts';
import type { SparingPolicy } from '../../shared/rollouts/proposal/sparing-policy.ts';
import { awaitsRender, type Outlook } from '../pools/outlook.ts';
import { readBudgetsInTheWay } from '../pools/read-budgets.ts';
import { readOperatorNode } from '../pools/read-operator-node.ts';
import { changesOfProposal } from './changes.ts';

/** One pool under a proposal. Public, as an entry of `pools` in `-o json`: fields may be added, never changed or removed. */
export interface Entry extends Outlook {
  /** The forecast of what was already waiting. */
  pending: Forecast | null;
  /** Whether the proposal lifts the pause that holds `pending`. */
  startsPending: boolean;
  exact: boolean;
  /** Whether a blocker comes from the proposal. The pool may have others already. */
  fails: boolean;
  /** The files and units that have no node disruption policy. Null unless they are the only cause of the reboot. */
  sparingPolicy: SparingPolicy | null;
}

/** `today` is what `poolwarden pools` says of the pool. A new pool has none. */
export async function readEntry(
  reader: Reader,
  outcome: PoolOutcome,
  today: Outlook | undefined,
  context: string | null,
): Promise<Entry> {
  const { pool, change, nodeCount, exact, liftsPause, sparingPolicy, blockers, warnings } = outcome;
  const behind = change?.pending.routes.flatMap(({ nodes }) => nodes) ?? [];
  const left = change?.pending.nodesLeft ?? 0;
  const drains = behind.length > 0 && change?.forecast.drain === true;
  const [{ unavailable }, operator, budgets] = await Promise.all([
    readReadiness(reader, pool, behind),
    readOperatorNode(reader, pool, behind.length),
    drains ? readBudgetsInTheWay(reader, behind) : [],
  ]);
  const lineup = {
    // A percentage counts the whole pool, even where only the nodes that join it update.
    pool: { ...pool, spec: { ...pool.spec, maxUnavailable: atOnce(pool, nodeCount) } },
    nodes: behind.map(atRest),
    behind: behind.map(atRest),
    unavailable: new Map(
      [...unavailable].filter(([name]) => !behind.some((node) => nameOf(node) === name && isUpdating(node))),
    ),
  };
  const release = today?.release.to ?? ((change && openShiftReleaseOf(change.pending.to)) || null);
  const pending = today ? pendingIn(today) : null;
  return {
    ...{ name: nameOf(pool), context, paused: pool.spec.paused, state: today?.state ?? 'unknown' },
    nodes: { total: nodeCount, left, atOnce: atOnce(pool, nodeCount) },
    batches: behind.length === left ? batchesOf(lineup, operator.last) : [],
    minutes: null,
    release: { from: release, to: release },
    forecast: change?.forecast ?? null,
    ...{ pending, startsPending: liftsPause && !!pending, exact, fails: blockers.length > 0 },
    changes: changesOfProposal(outcome),
    sparingPolicy: sparingPolicy ?? null,
    blockers: [...blockers, ...(today?.blockers ?? [])],
    // Of the pool's other warnings, keep only those about something that delays a rollout (they have a `brief`).
    // Remarks on what a dump lacks would bury the answer.
    warnings: [...warnings, ...[...budgets, ...(today?.warnings ?? [])].filter(({ brief }) => brief)].filter(
      (warning, index, all) => all.findIndex(({ message }) => message === warning.message) === index,
    ),
  };
}

/** A change that is not yet rendered has an unknown cost, however little the rendered one costs. */
function pendingIn(today: Outlook): Forecast | null {
  const { forecast } = today;
  return forecast?.reboot === false && awaitsRender(today) ? { ...forecast, drain: null, reboot: null } : forecast;
}

/** The node as if it had finished its present update. The order of nodes is worked out for the proposal alone. */
function atRest(node: Node): Node {
  const annotations = {
    [`${MCO}/currentConfig`]: 'present',
    [`${MCO}/desiredConfig`]: 'present',
    [`${MCO}/state`]: 'Done',
  };
  return { ...node, metadata: { ...node.metadata, annotations } };
}
