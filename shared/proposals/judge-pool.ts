import { distinct } from '../data.ts';
import type { Decision } from '../gates/decision.ts';
import type { Node } from '../openshift/core.ts';
import type { DisruptionPolicies } from '../openshift/disruption.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import { isStatusStripped, type Pool } from '../openshift/pools.ts';
import type { Reason } from '../reasons.ts';
import { describeReadOnly } from '../rollouts/config-flaws.ts';
import { differences } from '../rollouts/differences.ts';
import type { Rollout } from '../rollouts/health.ts';
import { REBOOT, responsesFor } from '../rollouts/policies.ts';
import { aboutPool, isBlocker, mentions, type Remark, remark } from '../rollouts/remark.ts';
import { cureFor } from '../rollouts/render/refusals.ts';
import type { SourceConfig } from '../rollouts/render/source-config.ts';
import type { Effect } from '../rollouts/update-cost.ts';
import { listed } from '../text.ts';
import type { Consequence, Estimate } from './consequences.ts';
import type { Draft } from './draft.ts';
import { forecastPool, type Prospect, unseenCount } from './forecast-pool.ts';
import { lostKubelet } from './kinds/pool.ts';
import type { Member } from './membership.ts';
import { areNodesKnown, type PresentPool } from './present.ts';
import { renderPool } from './render-pool.ts';
import { renderFailures, renderingNotes } from './rendering-notes.ts';
import { payingAfter, remainingAfter, timingOf } from './timing.ts';

export interface PoolOutcome {
  /** As the proposal leaves it. */
  pool: Pool;
  nodeCount: number;
  /** Undefined if nothing would roll out. */
  change: Rollout['change'];
  /** See `remainingAfter`. */
  remaining: Rollout['change'];
  /** See `nodesPaying`. */
  paying: Node[] | undefined;
  /** Whether Poolwarden reproduced the pool's present target, and then rendered the whole proposal byte for byte. */
  exact: boolean;
  /** Whether the proposal lifts a pause, and so starts whatever is pending. */
  liftsPause: boolean;
  /** What the gates decide for the pool after the proposal. */
  decision: Decision;
  /** The configs that the pool is made of, today and after the proposal, in merge order. */
  sources: { before: SourceConfig[]; after: SourceConfig[] };
  estimates: Estimate[];
  remarks: Remark[];
  sparingPolicy: SparingPolicy | undefined;
}

interface Context {
  draft: Draft;
  editedConfigs: Set<string>;
  members: Member[];
  consequences: Consequence[];
}

export function judgePool(pool: Pool, { draft, editedConfigs, members, consequences }: Context): PoolOutcome {
  const name = nameOf(pool);
  const today = draft.present.pools.find((each) => nameOf(each.pool) === name);
  const model = today?.pool ?? members[0]?.from ?? draft.pools.get('worker') ?? pool;
  const rendered = renderPool(pool, model, draft, draft.pools.has(name) ? editedConfigs : new Set());
  const blockers = [...consequences.filter(isBlocker), ...renderFailures(name, rendered)];
  const estimates = consequences.flatMap(({ estimate }) => estimate ?? []);

  // Doubts about the rendering matter only if the proposal touches the sources, or if a consequence rests on them.
  const doubts = rendered.rendering || consequences.some(({ isInexact }) => isInexact) ? rendered.doubts : [];
  const nodeCount = members.length + (draft.pools.has(name) ? unseenCount(pool, draft) : 0);
  const isIdle = hasNoNodes(pool, nodeCount, today, draft);
  const isStopped = mentions(blockers, 'RenderFails');
  const prospect = { ...rendered, pool, members, estimates, doubt: doubts[0] };
  const change = isIdle || isStopped ? undefined : forecastUnderNewPolicies(prospect, draft);
  const ofKubelet = draft.pools.has(name) ? lostKubelet(pool, model, rendered, change) : [];

  const allDoubts = [...rendered.doubts, ...(change?.gap && doubts.length === 0 ? [change.gap.message] : [])];
  const exact =
    !draft.proposal.isConditional &&
    allDoubts.length === 0 &&
    !consequences.some(({ estimate, isInexact }) => estimate || isInexact);
  const remaining = remainingAfter(change, today, draft);
  const timing = timingOf(pool, today, { change, remaining }, draft, draft.pools.has(name) && !isStopped);
  const note = (reason: Reason, message: string): Remark => remark('note', aboutPool(name), reason, message);

  return {
    pool,
    nodeCount,
    change,
    remaining,
    paying: payingAfter({ change, remaining }, today, draft),
    exact,
    liftsPause: timing.liftsPause,
    decision: timing.decision,
    sources: { before: rendered.presentSources, after: rendered.rendering?.sources ?? rendered.presentSources },
    estimates,
    remarks: [
      ...blockers,
      ...ofKubelet,
      ...refusalByNodes(name, remaining ?? change),
      ...allDoubts.map((message) => note('NotExact', message)),
      ...consequences.filter((each) => !isBlocker(each)),
      ...(isStopped ? [] : renderingNotes(name, rendered, change)),
      ...(isIdle && rendered.result
        ? [note('NoNodes', "The pool's rendered config changes, but the pool has no node to update.")]
        : []),
      ...timing.remarks,
    ],
    sparingPolicy: change && exact && ofKubelet.length === 0 ? sparingPolicyFor(remaining ?? change) : undefined,
  };
}

function forecastUnderNewPolicies(prospect: Prospect, draft: Draft): Rollout['change'] {
  const first = forecastPool(prospect, draft);
  const doubt = first && doubtAboutPolicies(first.effects, first.pending.to, draft);
  return doubt && !first.gap ? forecastPool({ ...prospect, doubt }, draft) : first;
}

function hasNoNodes(pool: Pool, nodeCount: number, today: PresentPool | undefined, draft: Draft): boolean {
  const mayHaveUnseenNodes = today ? isStatusStripped(pool) : !areNodesKnown(draft.present);
  return !draft.pools.has(nameOf(pool)) || (nodeCount === 0 && !mayHaveUnseenNodes);
}

function refusalByNodes(pool: string, change: Rollout['change']): Remark[] {
  if (change?.readOnlyPaths.length && !change.forecast.unreconcilable)
    return [remark('blocker', aboutPool(pool), 'ReadOnlyPath', describeReadOnly(change.readOnlyPaths))];
  if (!change?.forecast.unreconcilable) return [];
  return [remark('blocker', aboutPool(pool), 'Unreconcilable', describeUnreconcilable(change.because))];
}

/** The files and units that would each need a node disruption policy to avoid the reboot. */
export interface SparingPolicy {
  files: string[];
  units: string[];
}

/** Undefined unless the lack of policies is all that causes the reboot. */
function sparingPolicyFor({ pending, forecast, because }: NonNullable<Rollout['change']>): SparingPolicy | undefined {
  const { policies, journeys, to } = pending;
  if (!policies || !forecast.reboot || forecast.rebuild) return undefined;
  const found = journeys.map(({ start }) => differences(start, to));
  const uncovered = (field: 'files' | 'units'): string[] =>
    distinct(found.flatMap((each) => each[field])).filter((cause) => !isCovered(cause, policies, to));
  const files = uncovered('files');
  const units = uncovered('units');
  return because.every((cause) => files.includes(cause) || units.includes(cause)) ? { files, units } : undefined;
}

/**
 * A removed policy may have replaced a default policy. The cluster does not publish a replaced default, so the cost
 * after the removal is not certain.
 */
function doubtAboutPolicies(effects: Effect[], to: MachineConfig, { removedPolicies }: Draft): string | undefined {
  if (!removedPolicies) return undefined;
  const isRemoved = (cause: string): boolean =>
    cause === 'passwd' ? removedPolicies.sshkey.actions.length > 0 : isCovered(cause, removedPolicies, to);
  const causes = effects.map(({ cause }) => cause).filter(isRemoved);
  if (causes.length === 0) return undefined;
  return describeRemovedPolicy(causes);
}

function isCovered(cause: string, policies: DisruptionPolicies, to: MachineConfig): boolean {
  // To find out whether `cause` has a policy, empty the actions of all policies. Only a cause with no policy then
  // reboots.
  const idle = <T>(entries: T[]): (T & { actions: [] })[] => entries.map((entry) => ({ ...entry, actions: [] }));
  const responses = responsesFor({ ...policies, files: idle(policies.files), units: idle(policies.units) }, to);
  return !(cause.startsWith('/') ? responses.toFile(cause) : responses.toUnit(cause))?.includes(REBOOT);
}

function describeUnreconcilable(because: string[]): string {
  return (
    `The proposal has a change that cannot be applied to an installed node: ${listed(because, 5)}. ` +
    'The Machine Config Operator would render the new config, ' +
    `but the first node would fail on it and become Degraded. ${distinct(because.map(cureFor)).join(' ')}`
  );
}

function describeRemovedPolicy(causes: string[]): string {
  return (
    `The proposal removes the node disruption policy for ${listed(causes, 5)}. If that policy replaced a default ` +
    'policy of OpenShift, the default applies again and decides the cost. Poolwarden cannot see such a default.'
  );
}
