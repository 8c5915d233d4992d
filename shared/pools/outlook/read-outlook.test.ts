import { describe, expect, test } from 'vitest';
import { poolJson } from '../../../cli/pools/json.ts';
import {
  condition,
  cordoned,
  kubeletConfig,
  PASSING,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../../test/support/memory.ts';
import {
  accepted,
  node,
  nodes,
  outlookOf,
  rollingPool,
  settledPool,
  source,
  sourceList,
  updatingNode,
} from '../../../test/support/rolling-pool.ts';
import { FileReader } from '../../cluster/file-reader.ts';
import { readPools } from '../read-pools.ts';

test.each([
  ['updated', settledPool(nodes(2))],
  ['updated', settledPool(nodes(2), { spec: { paused: true } })],
  ['updating', rollingPool(nodes(2))],
  ['paused', rollingPool([cordoned(node('x')), ...nodes(1)], { spec: { paused: true } })],
  ['stalled', rollingPool([cordoned(node('x')), ...nodes(1)])],
  ['updating', settledPool([node('x', { state: 'Working' })])],
  ['unknown', settledPool([node('x', { currentConfig: '', desiredConfig: '', state: '' })])],
  ['stalled', [...rollingPool(nodes(1)), renderedConfig('b', [], { fips: true })]],
  ['unknown', [...settledPool(nodes(2)), source('50-not-rendered')]],
])('the state is %s, and only an updated pool has no forecast (case %#)', async (state, objects) => {
  const outlook = await outlookOf(objects);
  expect([outlook.state, outlook.forecast === null]).toEqual([state, state === 'updated']);
});

test.each([
  ['a passing fault', PASSING.oldControllerConfig, 14, 'unknown', [], ['RenderDegraded']],
  ['a passing fault', PASSING.oldControllerConfig, 16, 'stalled', ['RenderDegraded'], []],
  ["a user's mistake", 'parsing Ignition config failed', 0, 'stalled', ['RenderDegraded'], []],
])('%s (%s) that is %i minutes old makes the pool %s', async (_, message, minutes, state, blockers, warnings) => {
  const lastTransitionTime = new Date(Date.now() - minutes * 60_000).toISOString();
  const conditions = [condition('RenderDegraded', true, { message, lastTransitionTime })];
  const outlook = await outlookOf(settledPool(nodes(2), { status: { conditions } }));
  const reasons = (remarks) => remarks.map(({ reason }) => reason);
  expect([outlook.state, reasons(outlook.blockers), reasons(outlook.warnings)]).toEqual([state, blockers, warnings]);
});

test('a node whose drain begins between two reads is not taken for one that a person cordoned', async () => {
  const before = clusterOf(rollingPool(nodes(2)));
  const after = clusterOf(rollingPool([updatingNode('w-0'), node('w-1')]));
  const read =
    (verb) =>
    (kind, ...rest) =>
      (kind.kind === 'Node' && !kind.metadataOnly ? after : before)[verb](kind, ...rest);
  const [outlook] = await readPools({ ...before, get: read('get'), list: read('list') }, { context: null });
  expect(poolJson(outlook)).toMatchObject({ state: 'updating', blockers: [] });
  expect(JSON.stringify(poolJson(outlook))).not.toContain('uncordon');
});

describe('from files', () => {
  function fromFiles(objects, adjust = () => {}) {
    const files = new FileReader();
    for (const object of objects) files.add({ origin: 'a dump', object: merge(object, { metadata: { uid: 'u' } }) });
    adjust(files);
    return readPools(files, { context: null }).then(([first]) => poolJson(first));
  }

  test('a lack of KubeletConfigs is a warning, and leaves the state alone', async () => {
    const { state, warnings } = await fromFiles(settledPool(nodes(2)));
    expect([state, warnings.map(({ kind }) => kind)]).toEqual(['updated', ['KubeletConfig', 'ContainerRuntimeConfig']]);
  });

  test('a failed KubeletConfig counts although the file of another cannot be read', async () => {
    const failed = merge(accepted('k', {}), { status: { conditions: [{ type: 'Failure' }] } });
    expect((await fromFiles([...settledPool(nodes(1)), failed], (files) => files.noteGap(failed))).state).toBe(
      'stalled',
    );
  });

  test.each([
    ['an edited MachineConfig', source('10', [], { kernelArguments: ['x'] }), 'unknown'],
    ['an edited KubeletConfig', kubeletConfig('k', 'worker', { maxPods: 2 }), 'unknown'],
    ['a new KubeletConfig', kubeletConfig('new', 'worker', { maxPods: 1 }), 'unknown'],
    ['an unchanged MachineConfig', source('10'), 'updated'],
  ])('%s laid over a dump is not taken for rendered', async (_, object, state) => {
    const dump = [...settledPool(nodes(1), { spec: sourceList('10') }), source('10'), accepted('k', { maxPods: 1 })];
    expect((await fromFiles(dump, (files) => files.add({ origin: 'a manifest', object }))).state).toBe(state);
  });

  test('without the rendered configs, the order is known and the cost is not', async () => {
    const objects = rollingPool(nodes(2)).filter(({ kind }) => kind !== 'MachineConfig');
    expect(await fromFiles(objects)).toMatchObject({
      state: 'updating',
      batches: [['w-0'], ['w-1']],
      forecast: { reboot: null },
    });
  });

  test('a node that is left out may be the one that stalls the pool', async () => {
    expect(await fromFiles(rollingPool(nodes(2)).slice(0, -1))).toMatchObject({ state: 'unknown', batches: [] });
  });
});
