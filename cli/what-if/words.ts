import { CLUSTER } from '../../shared/openshift/core.ts';
import { costOfImpact, forecastsOf, type PoolImpact } from '../../shared/proposals/report/pool-impact.ts';
import type { WhatIfReport } from '../../shared/proposals/report/report.ts';
import type { Change } from '../../shared/rollouts/changes/changes.ts';
import { COSTS, type Cost } from '../../shared/rollouts/forecast.ts';
import { isBlocker, mentions } from '../../shared/rollouts/remark.ts';
import { predicate } from '../../shared/rollouts/sentence.ts';
import { counted, joinSentences, named, printable } from '../../shared/text.ts';
import { describeSnapshot } from '../files/snapshot.ts';
import { costCell } from '../pools/words.ts';

// The words that the terminal and markdown share. They are raw: each format escapes them in its own way.

const COST_SENTENCES: Record<Cost, (pools: string) => string> = {
  fails: (pools) => `Do not apply this change: it would fail in ${pools}.`,
  reboot: (pools) => `This change reboots the nodes of ${pools}.`,
  unknown: (pools) => `The cost is unknown for ${pools}.`,
  drain: (pools) => `This change drains the nodes of ${pools}, with no reboot.`,
  'no reboot': (pools) => `This change updates ${pools} with no drain and no reboot.`,
};

export function proposalHeadline({ pools, remarks, notChecked, removalsChecked, snapshot }: WhatIfReport): string {
  const costs = COSTS.flatMap((cost) => describeCost(cost, pools));
  const cancellations = ['reboot', 'drain', 'update'].flatMap((what) => {
    const names = pools.filter((pool) => cancelledIn(pool) === what).map(({ name }) => name);
    return names.length > 0 ? `This change cancels the pending ${what} of ${named('pool', names, 5)}.` : [];
  });
  const blockers = remarks.filter(isBlocker);
  const isPartial = notChecked.length > 0 || mentions(remarks, 'InputSkipped', 'UnknownCost');
  const leavesNodes = pools.some((pool) => mentions(pool.remarks, 'NodesWithoutPool'));
  const isLive = [remarks, ...pools.map((pool) => pool.remarks)].some((each) => mentions(each, 'LiveChange'));
  const nothing = isPartial ? 'Nothing that was checked touches a node.' : 'This change touches no node.';
  return joinSentences(
    blockers.length > 0 && 'Do not apply this change: the cluster would refuse a part of it.',
    leavesNodes && 'This change leaves some nodes with no pool. Those nodes would get no more updates.',
    ...costs,
    ...cancellations,
    ...whenItRolls(pools),
    isLive &&
      `${costs.length > 0 ? 'A part of this' : 'This'} change tunes running nodes, all at once, with no drain and no reboot.`,
    costs.length + cancellations.length + blockers.length === 0 && !leavesNodes && !isLive && nothing,
    mentions(remarks, 'WhenEnforced') && 'This holds once ACM enforces the policy.',
    mentions(remarks, 'InputSkipped') && 'Some of the input was skipped, so its cost is unknown.',
    mentions(remarks, 'UnknownCost') && 'A part of the change has an unknown cost.',
    !removalsChecked && 'Deleted objects were not checked. To check them, use --base or --delete.',
    snapshot && describeSnapshot(snapshot),
  );
}

/** The pools that start at once come first, because nothing will keep the change from them. */
function describeCost(cost: Cost, pools: PoolImpact[]): string[] {
  const all = pools.filter((pool) => costOfImpact(pool) === cost);
  const atOnce = all.filter(({ when }) => when === 'now');
  const names = (some: PoolImpact[]): string =>
    named(
      'pool',
      some.map(({ name }) => name),
      5,
    );
  if (all.length === 0) return [];
  if (atOnce.length === 0 || atOnce.length === all.length || (cost !== 'reboot' && cost !== 'drain'))
    return [COST_SENTENCES[cost](names(all))];
  const later = all.filter((pool) => !atOnce.includes(pool));
  return [`This change ${cost}s the nodes of ${names(atOnce)} at once, and those of ${names(later)} later.`];
}

/** What the maintenance windows do with the change. With many pools, that is left to the details. */
function whenItRolls(pools: PoolImpact[]): string[] {
  const said = pools
    .filter(({ forecast, fails, remarks }) => forecast && !fails && !mentions(remarks, 'WindowNotEnforced'))
    .flatMap((pool) => pool.remarks);
  const messages = said
    .filter((each) => mentions([each], 'AwaitingWindow', 'ChangePasses', 'AwaitingPool', 'AwaitingCanary'))
    .map(({ message }) => message);
  return messages.length <= 3 ? messages : [];
}

function cancelledIn({ remaining, pending }: PoolImpact): string | undefined {
  if (remaining?.reboot !== false) return undefined;
  if (pending?.reboot) return 'reboot';
  return pending?.drain && !remaining.drain ? 'drain' : 'update';
}

export const HEADINGS = ['Pool', 'Cost', 'When', 'Nodes', 'At once', 'Exact', 'Already pending'];

export function rowOf(pool: PoolImpact): string[] {
  const { name, paused, nodes, exact, pending, forecast } = pool;
  const moving = forecast ? [`${nodes.left}/${nodes.total}`, String(nodes.atOnce)] : ['', ''];
  return [
    paused ? `${name} (paused)` : name,
    costOfImpact(pool) ?? (mentions(pool.remarks, 'LiveChange') ? 'live' : 'nothing'),
    whenCell(pool),
    ...moving,
    exact ? 'yes' : 'no',
    costCell(pending),
  ];
}

function whenCell(pool: PoolImpact): string {
  if (pool.fails || forecastsOf(pool).length === 0) return '';
  return pool.when === 'now' ? 'on merge' : (pool.when ?? '');
}

export function sentenceOf(pool: PoolImpact): string {
  const { name, nodes, exact } = pool;
  const forecast = pool.remaining ?? pool.forecast;
  if (pool.remaining?.causes.length === 0) return `The nodes of pool ${name} already run what the proposal asks for.`;
  if (pool.fails && mentions(pool.remarks, 'KubeletWillNotStart') && !mentions(pool.remarks, 'RenderFails'))
    return `In pool ${name}, the first node that reboots would have no kubelet, and would stay NotReady.`;
  if (pool.fails && !forecast && mentions(pool.remarks, 'CanaryUnreadable', 'WindowUnreadable'))
    return `Pool ${name} would get an annotation that cannot work, and that would hold its updates.`;
  if (pool.fails && !forecast) {
    const isStuck = mentions(pool.remarks, 'RenderFails');
    return isStuck
      ? describeStuckPool(name)
      : `Pool ${name} stays as it is, because the cluster would refuse the change.`;
  }
  if (!forecast) return `Pool ${name} gets no new config.`;
  if (mentions(pool.remarks, 'ReadOnlyPath') && pool.fails)
    return `In pool ${name}, the first node would fail to apply the change and become Degraded.`;
  const build = forecast.rebuild ? 'a new image is built, then ' : '';
  const pace =
    nodes.left > 1 ? `, ${Math.max(0, ...pool.batches.map(({ length }) => length)) || nodes.atOnce} at a time` : '';
  const doubt = !exact && forecast.reboot !== null ? ' This answer is not exact.' : '';
  const who = nodes.left > 0 ? counted(nodes.left, 'node') : 'any node that it has';
  return `In pool ${name}, ${build}${who} ${predicate(forecast)}${pace}.${doubt}`;
}

export const SPARING =
  'The nodes reboot only because no node disruption policy covers this change. To avoid the reboot, ' +
  'add the policy below to the MachineConfiguration named cluster before you apply the change. ' +
  'Replace CHOOSE with an action that makes the change take effect: None, Reload, Restart, DaemonReload or Drain.';

/** Lines of YAML. The placeholder is no valid action, so the cluster refuses the entry until a person has chosen. */
export function sparingYaml({ sparingPolicy }: PoolImpact): string[] {
  const entries = (list: string, key: string, names: string[]): string[] =>
    names.flatMap((name, index) => [
      ...(index === 0 ? [`    ${list}:`] : []),
      `      - ${key}: ${printable(JSON.stringify(name))}`,
      '        actions:',
      '          - type: CHOOSE',
    ]);
  if (!sparingPolicy) return [];
  const { files, units } = sparingPolicy;
  return ['spec:', '  nodeDisruptionPolicy:', ...entries('files', 'path', files), ...entries('units', 'name', units)];
}

const NODE_CONFIG = `nodes.config/${CLUSTER}`;

/**
 * The changes as a person reads them. In JSON, nodes.config/cluster has the kind Node and the name cluster, which
 * would read like a machine in a sentence.
 */
export function forReading(changes: Change[]): Change[] {
  return changes.map((change) => ({
    ...change,
    cause: change.cause === `Node ${CLUSTER}` ? NODE_CONFIG : change.cause,
    sources: change.sources.map((source) =>
      source.kind === 'Node' && source.name === CLUSTER ? { ...source, kind: 'the object', name: NODE_CONFIG } : source,
    ),
  }));
}

function describeStuckPool(name: string): string {
  return (
    `The Machine Config Operator would fail to render a new config for pool ${name}. No node would update, ` +
    'and every later change to the pool would be stuck too.'
  );
}
