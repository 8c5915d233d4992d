import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { listed } from '../../text.ts';
import { describeProblem } from '../render/problem.ts';
import type { SourceConfig } from '../render/source-config.ts';
import type { Rollout } from '../rollout.ts';
import type { Draft } from './draft.ts';
import type { Estimate, Finding, Note } from './findings.ts';
import { forecastPool, unseenCount } from './forecast-pool.ts';
import type { Member } from './membership.ts';
import { type RenderedPool, renderPool } from './render-pool.ts';
import { renderingNotes } from './rendering-notes.ts';
import { doubtAboutPolicies, type SparingPolicy, sparingPolicyFor } from './sparing-policy.ts';
import { timingOf } from './timing.ts';

export interface PoolOutcome {
  /** As the proposal leaves it. */
  pool: Pool;
  nodeCount: number;
  /** Undefined if nothing would roll out. */
  change: Rollout['change'];
  /** Whether the pool calibrated, and all that the proposal does to it was rendered byte for byte. */
  exact: boolean;
  /** Whether the proposal lifts a pause, and so starts whatever is pending. */
  liftsPause: boolean;
  /** The configs that the pool is made of, today and after the proposal, in merge order. */
  sources: { before: SourceConfig[]; after: SourceConfig[] };
  estimates: Estimate[];
  blockers: Note[];
  warnings: Note[];
  sparingPolicy: SparingPolicy | undefined;
}

export interface Context {
  draft: Draft;
  editedConfigs: Set<string>;
  members: Member[];
  findings: Finding[];
}

export function judgePool(pool: Pool, { draft, editedConfigs, members, findings }: Context): PoolOutcome {
  const name = nameOf(pool);
  const today = draft.present.pools.find((each) => nameOf(each.pool) === name);
  const model = today?.pool ?? members[0]?.from ?? draft.pools.get('worker') ?? pool;
  const rendered = renderPool(pool, model, draft, draft.pools.has(name) ? editedConfigs : new Set());
  const blockers = [
    ...findings.filter(({ blocks }) => blocks).map(({ note }) => note),
    ...failureNotes(name, rendered),
  ];
  const estimates = findings.flatMap(({ estimate }) => estimate ?? []);

  // Doubts about the rendering matter only if the proposal touches what is rendered.
  const doubts = rendered.rendering ? rendered.doubts : [];
  const isIdle = !draft.pools.has(name) || (!today && members.length === 0 && estimates.length === 0);
  const isStopped = blockers.some(({ reason }) => reason === 'RenderFails');
  const forecastWith = (doubt: string | undefined): Rollout['change'] =>
    isIdle || isStopped ? undefined : forecastPool({ ...rendered, pool, members, estimates, doubt }, draft);
  const first = forecastWith(doubts[0]);
  const policyDoubt = first && doubtAboutPolicies(first.effects, first.pending.to, draft);
  const change = policyDoubt && !first.gap ? forecastWith(policyDoubt) : first;

  const allDoubts = [...rendered.doubts, ...(change?.gap && doubts.length === 0 ? [change.gap.message] : [])];
  const exact = allDoubts.length === 0 && !findings.some(({ estimate, isInexact }) => estimate || isInexact);
  const timing = timingOf(pool, today, change, draft.pools.has(name) && !isStopped);
  const about = (reason: string, message: string): Note => ({ reason, kind: 'MachineConfigPool', name, message });
  if (change?.forecast.unreconcilable) {
    const message = `The pool is rendered, but the first node refuses the update and goes Degraded: ${listed(change.because, 5)}. Take that change out.`;
    blockers.push(about('Unreconcilable', message));
  }
  return {
    pool,
    nodeCount: members.length + (draft.pools.has(name) ? unseenCount(pool, draft) : 0),
    change,
    exact,
    liftsPause: timing.liftsPause,
    sources: { before: rendered.presentSources, after: rendered.rendering?.sources ?? rendered.presentSources },
    estimates,
    blockers,
    warnings: [
      ...allDoubts.map((message) => about('NotExact', message)),
      ...findings.filter(({ blocks }) => !blocks).map(({ note }) => note),
      ...(isStopped ? [] : renderingNotes(name, rendered, change)),
      ...timing.notes.map(({ reason, message }) => about(reason, message)),
    ],
    sparingPolicy: change && exact ? sparingPolicyFor(change) : undefined,
  };
}

function failureNotes(pool: string, { failures }: RenderedPool): Note[] {
  return failures.map((problem) => ({
    reason: 'RenderFails',
    kind: problem.config ? 'MachineConfig' : 'MachineConfigPool',
    name: problem.config?.metadata.name ?? pool,
    message: describeProblem(problem),
  }));
}
