import type { Forecast } from '../../shared/rollouts/forecast.ts';
import { predicate } from '../../shared/rollouts/sentence.ts';
import { counted, listed, printable } from '../../shared/text.ts';
import { costOf } from '../pools/words.ts';
import type { Entry } from './entry.ts';
import type { WhatIfReport } from './report.ts';

// The words that the terminal and markdown share. They are raw: each format escapes them in its own way.

/**
 * What the nodes go through because of the proposal: its own change, and a pending change that it starts by unpausing.
 */
export function forecastsOf({ forecast, pending, startsPending }: Entry): Forecast[] {
  return [forecast, startsPending ? pending : null].filter((each) => each !== null);
}

function costIn(pool: Entry): string {
  const costs = [...(pool.fails ? ['fails'] : []), ...forecastsOf(pool).map(costOf)];
  return ['fails', 'reboot', 'unknown', 'drain', 'no reboot'].find((cost) => costs.includes(cost)) ?? 'nothing';
}

const VERDICTS: [cost: string, sentence: (pools: string) => string][] = [
  ['fails', (pools) => `Do not apply this change: it would fail in ${pools}.`],
  ['reboot', (pools) => `This change reboots the nodes of ${pools}.`],
  ['unknown', (pools) => `The cost is unknown for ${pools}.`],
  ['drain', (pools) => `This change drains the nodes of ${pools}, with no reboot.`],
  ['no reboot', (pools) => `This change updates ${pools} with no drain and no reboot.`],
];

export function verdictOf({ pools, blockers, warnings, notChecked, removalsChecked }: WhatIfReport): string {
  const costs = VERDICTS.flatMap(([cost, sentence]) => {
    const names = pools.filter((pool) => costIn(pool) === cost).map(({ name }) => name);
    return names.length > 0 ? sentence(`${names.length > 1 ? 'pools' : 'pool'} ${listed(names, 5)}`) : [];
  });
  const isPartial = notChecked.length > 0 || warnings.some(({ reason }) => reason === 'InputSkipped');
  const leavesNodes = pools.some((pool) => pool.warnings.some(({ reason }) => reason === 'NodesWithoutPool'));
  const nothing = isPartial ? 'Nothing that was checked touches a node.' : 'This change touches no node.';
  return [
    blockers.length > 0 && 'Do not apply this change: the cluster would refuse a part of it.',
    leavesNodes && 'This change leaves some nodes with no pool. Those nodes would get no more updates.',
    ...(costs.length + blockers.length > 0 || leavesNodes ? costs : [nothing]),
    warnings.some(({ reason }) => reason === 'InputSkipped') && 'Some of the input was skipped.',
    !removalsChecked && 'Deleted objects were not checked. To check them, use --base or --delete.',
  ]
    .filter(Boolean)
    .join(' ');
}

export const HEADINGS = ['Pool', 'Cost', 'Nodes', 'At once', 'Exact', 'Already pending'];

export function rowOf(pool: Entry): string[] {
  const { name, paused, nodes, exact, pending, forecast } = pool;
  const moving = forecast ? [`${nodes.left}/${nodes.total}`, String(nodes.atOnce)] : ['', ''];
  return [paused ? `${name} (paused)` : name, costIn(pool), ...moving, exact ? 'yes' : 'no', costOf(pending)];
}

export function sentenceOf(pool: Entry): string {
  const { name, forecast, nodes, exact } = pool;
  if (pool.fails && !forecast) {
    const isStuck = pool.blockers.some(({ reason }) => reason === 'RenderFails');
    return isStuck
      ? `The Machine Config Operator would fail to render a new config for pool ${name}. No node would update, and every later change to the pool would be stuck too.`
      : `Pool ${name} stays as it is, because the cluster would refuse the change.`;
  }
  if (!forecast) return `Pool ${name} gets no new config.`;
  const build = forecast.rebuild ? 'a new image is built, then ' : '';
  const pace = nodes.left > 1 ? `, ${pool.batches[0]?.length ?? nodes.atOnce} at a time` : '';
  const doubt = !exact && forecast.reboot !== null ? ' This answer is not exact.' : '';
  return `In pool ${name}, ${build}${nodes.left > 0 ? counted(nodes.left, 'node') : 'any node that it has'} ${predicate(forecast)}${pace}.${doubt}`;
}

export const SPARING =
  'The nodes reboot only because no node disruption policy covers this change. To avoid the reboot, add the policy below to the MachineConfiguration named cluster before you apply the change. Replace CHOOSE with an action that makes the change take effect: None, Reload, Restart, DaemonReload or Drain.';

/** Lines of YAML. The placeholder is no valid action, so the cluster refuses the entry until a person has chosen. */
export function sparingYaml({ sparingPolicy }: Entry): string[] {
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
