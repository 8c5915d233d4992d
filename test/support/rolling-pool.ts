import { poolJson } from '../../cli/pools/json.ts';
import {
  condition,
  disruptionPolicies,
  file,
  kubeletConfig,
  MCO,
  machineConfig,
  pool,
  poolNode,
  RESTART_CHRONY,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { readPools } from '../../shared/pools/read-pools.ts';
import { clusterOf, merge } from './memory.ts';

// Objects for pool worker. `rollingPool` is on its way from config a to config b, and `settledPool` rests on config a.

export const motd = file('/etc/motd', 'hello');
export const node = (name, annotations = {}, more = {}) => merge(poolNode(name, ['worker'], 'a', annotations), more);
export const updatingNode = (name, more) =>
  merge(node(name, { desiredConfig: 'b', state: 'Working' }, more), { spec: { unschedulable: true } });
export const doneNode = (name) => poolNode(name, ['worker'], 'b');
export const having = (type, status, lastTransitionTime) => ({
  status: { conditions: [condition(type, status, lastTransitionTime && { lastTransitionTime })] },
});

export const source = (name, files = [], spec = {}, owner = undefined) =>
  machineConfig(name, files, spec, {
    labels: { [`${MCO}/role`]: 'worker' },
    ...(owner && { ownerReferences: [owner] }),
  });
export const sourceList = (...names) => ({ configuration: { source: names.map((name) => ({ name })) } });

export const accepted = (name, payload, suffix = '') =>
  merge(kubeletConfig(name, 'worker', payload), {
    metadata: { annotations: { [`${MCO}/mc-name-suffix`]: suffix } },
    status: { observedGeneration: 1, conditions: [condition('Success', true)] },
  });

export function rollingPool(nodes, patch = {}, { from = '4.20.1', to = '4.20.1' } = {}) {
  return [
    merge(pool('worker', 'a', { to: 'b', nodes: nodes.length }), patch),
    renderedConfig('a', [motd], {}, from),
    renderedConfig('b', [motd], { kernelArguments: ['nosmt'] }, to),
    disruptionPolicies({ files: [RESTART_CHRONY] }),
    ...nodes,
  ];
}

export const settledPool = (nodes, patch = {}, release = undefined) => [
  merge(pool('worker', 'a', { nodes: nodes.length }), patch),
  renderedConfig('a', [motd], {}, release),
  ...nodes,
];

export const nodes = (count) => Array.from({ length: count }, (_, n) => node(`w-${n}`));

/** What `pools -o json` says of the first pool. */
export const outlookOf = async (objects, question = {}) =>
  poolJson((await readPools(clusterOf(objects), { context: null, ...question }))[0]);
