import { distinct, grouped } from '../../shared/data.ts';
import { KUBELET_CONF } from '../../shared/openshift/machine-configs.ts';
import type { Outlook, State } from '../../shared/pools/outlook/outlook.ts';
import type { Reason } from '../../shared/reasons.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import { costOf, type Forecast } from '../../shared/rollouts/forecast.ts';
import type { NodePhase } from '../../shared/rollouts/node-state.ts';
import { isBlocker, mentions, type Remark, type Severity, withSeverity } from '../../shared/rollouts/remark.ts';
import { predicate } from '../../shared/rollouts/sentence.ts';
import { counted, listed, named } from '../../shared/text.ts';
import { age, andMore, atMost, duration } from '../output/text.ts';

// The words that the terminal and markdown share. They are raw: each format escapes them in its own way.

export function costCell(forecast: Forecast | null): string {
  return forecast ? costOf(forecast) : '';
}

export const LABELS: Record<Severity, string> = { blocker: 'Blocked', warning: 'Warning', note: 'Note' };

/** The column WHEN says these. */
const SAID_BY_WHEN: Reason[] = ['AwaitingWindow', 'AwaitingPool', 'WindowOpen', 'ChangePasses'];

export function inTheWay({ remarks }: Outlook): string {
  const briefs = remarks.flatMap(({ reason, brief }) => (SAID_BY_WHEN.includes(reason) ? [] : (brief ?? [])));
  return briefs.length > 1 ? `${briefs[0]} (and ${briefs.length - 1} more)` : (briefs[0] ?? '');
}

/** "Now" would be a promise that a stalled pool, or one that was not seen whole, cannot keep. */
export function whenCell({ when, state }: Outlook): string {
  return when === 'now' && (state === 'stalled' || state === 'unknown') ? '' : (when ?? '');
}

/** The time zones of the column WHEN. Undefined if it has no time. */
export function describeZones(pools: Outlook[]): string | undefined {
  const timed = pools.filter(({ when, gate, stopped }) => when && gate.startsAt && !stopped);
  const byZone = [...grouped(timed, ({ settings }) => settings.zone ?? 'UTC')];
  const zones = byZone.map(([zone, own]) =>
    byZone.length > 1
      ? `${zone} for ${listed(
          own.map(({ name }) => name),
          3,
        )}`
      : zone,
  );
  return zones.length > 0 ? `The times in the table are in ${zones.join('; ')}.` : undefined;
}

/** The notes to print below a table that has the column WHEN. */
export function notesBelowTable(pools: Outlook[]): string[] {
  const rest = pools.map((pool) => ({
    ...pool,
    remarks: pool.remarks.filter(({ reason }) => !SAID_BY_WHEN.includes(reason)),
  }));
  return [describeZones(pools) ?? [], notesOf(rest)].flat();
}

const STATES: [State, string][] = [
  ['stalled', 'stalled'],
  ['unknown', 'in an unknown state'],
  ['paused', 'paused with a change waiting'],
  ['updating', 'updating'],
];

/** Such as "1 pool is stalled, and 2 are updating." */
export function summaryOf(pools: Outlook[]): string {
  const counts = STATES.map(([state, words]) => ({
    count: pools.filter((pool) => pool.state === state).length,
    words,
  }));
  const clauses = counts
    .filter(({ count }) => count > 0)
    .map(
      ({ count, words }, index) =>
        `${index === 0 ? counted(count, 'pool') : count} ${count === 1 ? 'is' : 'are'} ${words}`,
    );
  const isUpgradeAhead = pools.some(({ remarks }) => mentions(remarks, 'UpgradeAhead'));
  const stopped = pools.filter((pool) => pool.stopped).map(({ name }) => name);
  const ofStates =
    clauses.length === 0
      ? `Every pool is updated${isUpgradeAhead ? ', but an upgrade is still to come' : ''}.`
      : `${clauses.length > 1 ? `${clauses.slice(0, -1).join(', ')}, and ` : ''}${clauses.at(-1)}.`;
  return stopped.length > 0 ? `${ofStates} A stop holds ${named('pool', stopped, 3)}.` : ofStates;
}

/** Such as "Pool cnf is paused. When you unpause it, 6 nodes will drain and reboot, 2 at a time." */
export function poolHeadline(pool: Outlook): string {
  const { name, state, paused, nodes, batches, forecast, remarks } = pool;
  if (state === 'updated') return restingHeadline(pool);
  const together = batches.length > 0 ? Math.max(...batches.map((batch) => batch.length)) : nodes.atOnce;
  const workOf = (count: number): string | null => {
    const who = count > 0 ? counted(count, 'node') : 'any node that is still on the old config';
    return forecast && `${who} ${predicate(forecast)}${count > 1 ? `, ${together} at a time` : ''}.`;
  };
  const work = workOf(nodes.left);
  const then = (opening: string): string => (nodes.left > 0 ? ` ${opening}, ${work}` : '');
  if (state === 'unknown') {
    const subject = paused ? `Pool ${name} is paused, and its state` : `The state of pool ${name}`;
    return `${subject} is unknown.${then('As far as Poolwarden can see')}`;
  }
  if (pool.stopped && (state !== 'stalled' || mentions(remarks, 'FaultFound')))
    return `Pool ${name} is stopped.${nodes.waiting > 0 ? ` When you resume it, ${workOf(nodes.waiting)}` : ''}`;
  if (state !== 'stalled' && mentions(remarks, 'AwaitingWindow'))
    return `Pool ${name} waits for its maintenance window. Then ${workOf(nodes.waiting)}`;
  const ofTurn = state === 'stalled' ? undefined : turnHeadline(pool, workOf(nodes.waiting));
  if (ofTurn) return ofTurn;
  if (state === 'updating') return `Pool ${name} is updating: ${work}`;
  if (state === 'stalled' && forecast?.unreconcilable) return `Pool ${name} cannot take its pending change: ${work}`;
  return state === 'stalled' ? stalledHeadline(pool, then) : pausedHeadline(pool, work);
}

function stalledHeadline({ name, paused, stopped }: Outlook, then: (opening: string) => string): string {
  if (!stopped && !paused) return `Pool ${name} is stalled.${then('Once that is fixed')}`;
  const [held, freed] = stopped ? ['stopped', 'resumed'] : ['paused', 'unpaused'];
  return `Pool ${name} is ${held}, and also has a problem.${then(`Once that is fixed and the pool is ${freed}`)}`;
}

function turnHeadline({ name, canary, remarks }: Outlook, work: string | null): string | undefined {
  if (mentions(remarks, 'AwaitingPool')) return `Pool ${name} waits for another pool. Then ${work}`;
  if (mentions(remarks, 'AwaitingHealth'))
    return `Pool ${name} waits until its nodes are seen to be healthy. Then ${work}`;
  if (!mentions(remarks, 'AwaitingCanary')) return undefined;
  if (canary?.stage === 'waiting') return `Pool ${name} updates one node first. In total, ${work}`;
  return `Pool ${name} waits for its canary, ${canary?.node}. Then ${work}`;
}

function restingHeadline({ name, paused, stopped, remarks }: Outlook): string {
  const but = mentions(remarks, 'UpgradeAhead') ? ', but an upgrade is still to come' : '';
  if (!stopped && !paused) return `Pool ${name} is updated${but}.`;
  return `Pool ${name} is ${stopped ? 'stopped' : 'paused'}, and no change is waiting${but}.`;
}

function pausedHeadline({ name, remarks }: Outlook, work: string | null): string {
  if (mentions(remarks, 'PoolHeld'))
    return `Poolwarden has paused pool ${name} until its image is ready. After that, ${work}`;
  if (mentions(remarks, 'PauseStays')) return `Poolwarden has paused pool ${name}. Once it ends that pause, ${work}`;
  if (mentions(remarks, 'NoCapacity'))
    return `Pool ${name} is paused, and unpausing it will not start any update. Once a node can start, ${work}`;
  if (mentions(remarks, 'StillUpdating'))
    return `Pool ${name} is paused, but a node that has already begun its update will finish it. In total, ${work}`;
  return `Pool ${name} is paused. When you unpause it, ${work}`;
}

const MOST_BATCHES = 12;

const MOST_UNDER_WAY = 10;

/** The labelled facts about one pool, besides its changes and what is in its way. */
export function factsOf(pool: Outlook): [label: string, text: string][] {
  const {
    batches,
    underWay,
    pausedBy,
    release: { from, to },
  } = pool;
  const shown = batches.slice(0, MOST_BATCHES).map((batch) => batch.join(' '));
  const rest = batches.length > MOST_BATCHES ? [`${batches.length - MOST_BATCHES} more (see -o json)`] : [];
  const facts: [string, string | null][] = [
    ...atMost(
      MOST_UNDER_WAY,
      underWay.map((node) => describePhase(node, pool.savedAt)),
    ).map((text): [string, string] => ['Node', text]),
    [
      'Paused',
      pausedBy && `by ${listed(pausedBy.managers, 3)}${pausedBy.since ? `, at least since ${pausedBy.since}` : ''}`,
    ],
    ['Order', [...shown, ...rest].join(', then ')],
    ['Time', describeDuration(pool)],
    ['Release', from === to ? to : `${from ?? 'unknown'} -> ${to ?? 'unknown'}`],
  ];
  return facts.flatMap(([label, text]) => (text ? [[label, text]] : []));
}

/** Such as "cnf-1 draining, 4 min". */
export function describePhase({ name, phase, since, degraded }: NodePhase, savedAt: string | null = null): string {
  const time = since
    ? `, ${phase === 'applying' ? 'at least ' : ''}${age(since, savedAt ? Date.parse(savedAt) : undefined)}`
    : '';
  return `${name} ${phase}${time}${degraded ? ', and Degraded' : ''}`;
}

function describeDuration({ minutes, batches, pace, windowsNeeded }: Outlook): string | null {
  if (minutes === null) return null;
  const soaks = pace && minutes > batches.length * pace.minutesPerNode ? ' and the soak' : '';
  const windows = windowsNeeded ? `, in ${counted(windowsNeeded, 'maintenance window')}` : '';
  const source = pace?.samples
    ? `. A node takes ${duration(pace.minutesPerNode)}, ` +
      `which is the median of ${counted(pace.samples, 'such update')} in the pool's history.`
    : '';
  return `about ${duration(minutes)}, for ${batches.length} ${batches.length === 1 ? 'batch' : 'batches'}${soaks}${windows}${source}`;
}

/** The blockers, each followed by its cure. The steps of a stall are given once, however many nodes have it. */
export function blockersOf({ remarks }: Outlook, most: number): [label: string, text: string][] {
  const blockers = remarks.filter(isBlocker);
  const lines = blockers.slice(0, most).flatMap(({ message, cure }, index): [string, string][] => {
    if (!cure) return [[LABELS.blocker, message]];
    const first = blockers.slice(0, index).find((earlier) => earlier.cure?.stall === cure.stall);
    const rest: [string, string][] = first
      ? [
          [
            'Cure',
            `Take the steps that are given above for ${first.name}. With -o json, each node has its own commands.`,
          ],
        ]
      : [
          ...cure.steps.map((step, n): [string, string] => [cure.steps.length > 1 ? `Step ${n + 1}` : 'Cure', step]),
          ['Reboot', cure.reboots],
          ['Avoid', cure.doNot],
        ];
    return [[LABELS.blocker, message], ['Cause', cure.cause], ...rest];
  });
  return blockers.length > most ? [...lines, [LABELS.blocker, andMore(blockers.length - most)]] : lines;
}

export function shortCause({ cause }: Change): string {
  return cause === KUBELET_CONF ? 'kubelet.conf' : cause;
}

export function sourcesOf({ sources }: Change): string {
  return listed(
    sources.map(({ kind, name }) => (kind === 'MachineConfig' ? name : `${kind} ${name}`)),
    5,
  );
}

/** One line for each value that changes, such as "+ hugepages=16" or "maxPods: 250 -> 500". */
export function valueLines({ before, after }: Change): string[] {
  if (before === undefined || after === undefined) return [];
  if (Array.isArray(before) && Array.isArray(after)) {
    const only = (sign: string, these: unknown[], others: unknown[]): string[] => {
      // An item may be repeated, so each copy on the other side makes up for only one.
      const unmatched = grouped(others, (item) => item);
      return these.filter((item) => unmatched.get(item)?.pop() === undefined).map((item) => `${sign} ${item}`);
    };
    const lines = [...only('+', after, before), ...only('-', before, after)];
    return lines.length > 0 ? lines : ['the same items, in another order'];
  }
  if (typeof before !== 'object' || typeof after !== 'object') return [`${spell(before)} -> ${spell(after)}`];
  const old = new Map(Object.entries(before ?? {}));
  const lines = Object.entries(after ?? {}).map(
    ([name, value]) => `${name}: ${spell(old.get(name))} -> ${spell(value)}`,
  );
  return lines.length > 0 ? lines : ['the file changes, but no setting in it changes'];
}

function spell(value: unknown): string {
  if (value === null || value === undefined || value === '') return '(unset)';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The kinds that most dumps lack, with what `oc get` needs to collect each. */
const OFTEN_UNREAD = new Map([
  ['KubeletConfig', 'kubeletconfigs'],
  ['ContainerRuntimeConfig', 'containerruntimeconfigs'],
  ['PodDisruptionBudget', 'pdb,pods'],
]);

/** The notes, without repeats. Those that ask for the same few kinds are joined into one, to keep the page short. */
export function notesOf(pools: Pick<Outlook, 'remarks' | 'context'>[]): string[] {
  const remarks = pools.flatMap((pool) => withSeverity('note', pool.remarks));
  const isAboutKind = ({ kind, asksForKind }: Remark): boolean => !!asksForKind && OFTEN_UNREAD.has(kind);
  const others = distinct(remarks.filter((remark) => !isAboutKind(remark)).map(({ message }) => message));
  const kinds = [...OFTEN_UNREAD.keys()].filter((kind) =>
    remarks.some((remark) => isAboutKind(remark) && remark.kind === kind),
  );
  if (kinds.length === 0) return others;
  const cause = pools.some(({ context }) => context === null)
    ? `The files do not contain all of them. Add the output of: oc get ${kinds.map((kind) => OFTEN_UNREAD.get(kind))} -A -o yaml`
    : 'You do not have permission to read them.';
  return [
    ...others,
    `Poolwarden could not check these objects, which can also block a pool: ${kinds.map((kind) => `${kind}s`).join(', ')}. ${cause}`,
  ];
}
