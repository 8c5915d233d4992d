import type { Reader } from '../../cluster/reader.ts';
import { remembering } from '../../data.ts';
import { withCanaryFirst } from '../../gates/canary/gate.ts';
import { protectionOf, withOpenings } from '../../gates/remarks.ts';
import { isGuarded } from '../../gates/window/settings.ts';
import { MCO, type Node } from '../../openshift/core.ts';
import { type MachineConfig, MachineConfigs } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';
import { awaitsRender, gateFieldsOf, type Outlook, type OutlookOptions } from '../../pools/outlook/outlook.ts';
import { NO_DURATION, readDuration } from '../../pools/outlook/read-outlook.ts';
import { readBudgetsInTheWay, readOperatorNode } from '../../pools/outlook/read-pods.ts';
import { readReadiness } from '../../pools/read-health.ts';
import type { Reason } from '../../reasons.ts';
import { type Change, changesOf, type SourceConfigs } from '../../rollouts/changes/changes.ts';
import { changedParts } from '../../rollouts/changes/parts.ts';
import { type Cost, costOf, type Forecast, worstOf } from '../../rollouts/forecast.ts';
import { atOnce, batchesOf, hasBadMaxUnavailable } from '../../rollouts/node-order.ts';
import { isUpdating } from '../../rollouts/node-state.ts';
import { isBlocker, type Remark, withoutRepeats, withSeverity } from '../../rollouts/remark.ts';
import { readIgnition } from '../../rollouts/render/read-ignition.ts';
import type { SourceConfig } from '../../rollouts/render/source-config.ts';
import type { PoolOutcome, SparingPolicy } from '../judge-pool.ts';

/** One pool under a proposal. Public, as an entry of `pools` in `-o json`: fields may be added, never changed or removed. */
export interface PoolImpact extends Outlook {
  /** The forecast of what was already waiting. */
  pending: Forecast | null;
  /** Whether the proposal lifts the pause, or ends the wait for a window, that holds `pending`. */
  startsPending: boolean;
  /** If the proposal takes back a change that no node has yet: what the nodes would still go through. */
  remaining: Forecast | null;
  exact: boolean;
  /** Whether a maintenance window is known to be in force, so that no node drains or reboots outside it. */
  scheduled: boolean;
  /** Whether a blocker comes from the proposal. The pool may have others already. */
  fails: boolean;
  /** The files and units that have no node disruption policy. Null unless they are the only cause of the reboot. */
  sparingPolicy: SparingPolicy | null;
}

/** `today` is what `poolwarden pools` says of the pool. A new pool has none. */
export async function readPoolImpact(
  reader: Reader,
  outcome: PoolOutcome,
  today: Outlook | undefined,
  options: OutlookOptions,
): Promise<PoolImpact> {
  const { pool, decision, change, paying, nodeCount, exact, liftsPause, sparingPolicy, remarks } = outcome;
  const behind = paying ?? change?.pending.journeys.flatMap(({ nodes }) => nodes) ?? [];
  const left = paying?.length ?? change?.pending.nodesLeft ?? 0;
  const drains = behind.length > 0 && change?.forecast.drain === true;
  const [readiness, operator, budgets] = await Promise.all([
    readReadiness(reader, pool, behind),
    readOperatorNode(reader, pool, behind.length),
    drains ? readBudgetsInTheWay(reader, behind) : [],
  ]);
  const release = today?.release.to ?? ((change && openShiftReleaseOf(change.pending.to)) || null);
  const ofPool = [...budgets, ...(today?.remarks ?? [])];
  const pending = today ? pendingIn(today) : null;
  const batches = behind.length === left ? batchesAfter(outcome, behind, readiness, operator.last) : [];
  const willEnd = left > 0 && batches.flat().length === left && !remarks.some(isBlocker);
  const duration = willEnd ? await readDuration(decision, batches.length, options) : NO_DURATION;
  const own = withOpenings(remarks, decision, duration.windowsNeeded);
  const ofGates = gateFieldsOf(decision);
  const hasGuard = decision.facts.hasGuard ?? isGuarded(decision.facts.pool);
  return {
    ...{ name: nameOf(pool), context: options.context, paused: pool.spec.paused },
    nodes: { total: nodeCount, left, waiting: left, atOnce: atOnce(pool, nodeCount) },
    batches,
    ...duration,
    ...presentStateOf(today),
    release: { from: release, to: release },
    forecast: change?.forecast ?? null,
    ...{ pending, startsPending: liftsPause && !!pending, exact, fails: remarks.some(isBlocker) },
    ...ofGates,
    scheduled: hasGuard && protectionOf({ ...ofGates, remarks: [...remarks, ...ofPool] }).byWindow,
    remaining: outcome.remaining?.forecast ?? null,
    changes: changesOfProposal(outcome),
    sparingPolicy: sparingPolicy ?? null,
    remarks: withThoseOfPool(own, ofPool),
  };
}

function presentStateOf(today: Outlook | undefined): Pick<Outlook, 'state' | 'underWay' | 'savedAt' | 'pausedBy'> {
  const { state = 'unknown', underWay = [], savedAt = null, pausedBy = null } = today ?? {};
  return { state, underWay, savedAt, pausedBy };
}

function batchesAfter(
  { pool, nodeCount, decision }: PoolOutcome,
  behind: Node[],
  { unavailable, asRead }: Awaited<ReturnType<typeof readReadiness>>,
  last: string | undefined,
): string[][] {
  if (hasBadMaxUnavailable(pool)) return [];
  const lineup = {
    // A percentage counts the whole pool, even where only the nodes that join it update.
    pool: { ...pool, spec: { ...pool.spec, maxUnavailable: atOnce(pool, nodeCount) } },
    nodes: behind.map(atRest),
    behind: behind.map(atRest),
    unavailable: new Map(
      [...unavailable].filter(([name]) => !behind.some((node) => nameOf(node) === name && isUpdating(asRead(node)))),
    ),
  };
  return withCanaryFirst(batchesOf(lineup, last), decision.turn);
}

function withThoseOfPool(ofProposal: Remark[], ofPool: Remark[]): Remark[] {
  // The gates were judged as the proposal leaves them, so what they say of today no longer holds.
  const lasting = ofPool.filter(({ reason }) => !JUDGED_AGAIN.includes(reason));
  return [
    ...withSeverity('blocker', [...ofProposal, ...lasting]),
    // The pool's own notes are left out. They say what a dump lacks, and would bury the answer.
    ...withoutRepeats([...ofProposal.filter((each) => !isBlocker(each)), ...withSeverity('warning', lasting)]),
  ];
}

const JUDGED_AGAIN: Reason[] = ['Stopped', 'FaultFound', 'CanaryUnreadable', 'WindowUnreadable'];

/**
 * What the nodes go through because of the proposal: its own change, and a pending change that it starts by unpausing.
 */
export function forecastsOf({ forecast, pending, startsPending, remaining }: PoolImpact): Forecast[] {
  if (remaining) return remaining.causes.length > 0 ? [remaining] : [];
  return [forecast, startsPending ? pending : null].filter((each) => each !== null);
}

/** The worst that the proposal does to the pool. Undefined if it does nothing. */
export function costOfImpact(pool: PoolImpact): Cost | undefined {
  return pool.fails ? 'fails' : worstOf(forecastsOf(pool).map(costOf));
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

/** The changes of a proposal, each with the proposed or deleted objects that cause it. */
function changesOfProposal({ change, sources, estimates }: PoolOutcome): Change[] {
  if (!change) return [];
  const { from, to } = change.pending;
  return changesOf(change.pending, change, editedSources(sources)).map(({ note, ...found }) => {
    const { cause, actions } = found;
    const guessed = estimates
      .filter((estimate) => estimate.cause === cause)
      .map(({ source }) => ({ ...source, machineConfig: '' }));
    if (cause === 'image' && guessed.length === 0) return { ...found, note };
    // `note` is dropped here. It warns that a source may have been edited since it was rendered, but a proposal has
    // both versions of each source.
    if (changedParts(cause, from, to).length > 0 || guessed.length === 0) {
      const others = guessed.filter(
        ({ kind, name }) => !found.sources.some((each) => each.kind === kind && each.name === name),
      );
      return { ...found, sources: [...found.sources, ...others] };
    }
    return { cause, actions, sources: guessed };
  });
}

/** Lists an edited config twice, as if the pool had dropped its old version and gained its new version. */
function editedSources({ before, after }: PoolOutcome['sources']): SourceConfigs {
  const keyBefore = (config: SourceConfig): string => `${nameOf(config)}${after.includes(config) ? '' : ' (before)'}`;
  const entry = (key: string, config: SourceConfig): [string, MachineConfig][] => {
    const machineConfig = asMachineConfig(config);
    return machineConfig ? [[key, machineConfig]] : [];
  };
  return {
    namesBefore: before.map(keyBefore),
    namesAfter: after.map(nameOf),
    found: new Map([
      ...before.flatMap((config) => entry(keyBefore(config), config)),
      ...[...before, ...after].flatMap((config) => entry(nameOf(config), config)),
    ]),
    kubeletConfigs: [],
  };
}

// Most sources belong to several pools, so each is parsed only once.
const asMachineConfig = remembering((config: SourceConfig): MachineConfig | undefined => {
  const spec = { ...config.spec, config: readIgnition(config).config ?? config.spec.config };
  return MachineConfigs.schema.safeParse({ ...config, spec }).data;
});
