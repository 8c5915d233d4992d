import fc from 'fast-check';
import { expect, test } from 'vitest';
import { poolJson } from '../../cli/pools/json.ts';
import { lookAtFiles } from '../../cli/pools/looks.ts';
import { rules } from '../../functions/index.ts';
import {
  condition,
  cordoned,
  disruptionPolicies,
  file,
  kubeletConf,
  kubeletConfig,
  machineConfig,
  namespace,
  pool,
  poolNode,
  RESTART_CHRONY,
  renderedConfig,
} from '../../sandbox/objects/machine-config.ts';
import { generatedConfig, nodeConfig } from '../../sandbox/stand-ins/latency-operators.ts';
import {
  exporterConfigMap,
  numaOperator,
  numaStatus,
  RESTRICTED,
  SINGLE_NODE,
} from '../../sandbox/stand-ins/numa-operator.ts';
import { FileReader } from '../../shared/cluster/file-reader.ts';
import { poolwarden } from '../support/cli.ts';
import { merge, planWith } from '../support/memory.ts';
import { SEEDED } from '../support/property.ts';

const BASE = { ...SINGLE_NODE, nodeStatusUpdateFrequency: '20s' };
const rendered = (name, { settings = BASE, chrony = 'a', motd = 'a', spec = {} } = {}) =>
  renderedConfig(name, [kubeletConf(settings), file('/etc/chrony.conf', chrony), file('/etc/motd', motd)], {
    osImageURL: 'os',
    ...spec,
  });
const EDITS = [
  {},
  { chrony: 'b' },
  { motd: 'b' },
  { motd: 'much longer' },
  { spec: { kernelArguments: ['nosmt'] } },
  { spec: { fips: true } },
  { settings: { ...BASE, ...RESTRICTED } },
  { settings: { ...BASE, nodeStatusUpdateFrequency: '10s' } },
];

/** A cluster whose pool has three nodes, each on or on its way to one of three configs, with a status to match. */
function wholeDump({ edits, target, paused, states, exported, accepted, isCordoned }) {
  const names = ['r0', 'r1', 'r2'];
  const nodes = states.map(([current, desired], n) => {
    const desiredConfig = names[desired ?? current];
    return poolNode(`n${n}`, ['worker'], names[current], {
      desiredConfig,
      state: desiredConfig === names[current] ? 'Done' : 'Working',
    });
  });
  if (isCordoned) nodes[2] = cordoned(nodes[2]);
  const done = states.filter(([current, desired]) => current === target && (desired ?? current) === target).length;
  const status = {
    configuration: { name: done === 3 ? names[target] : 'r0' },
    machineCount: 3,
    updatedMachineCount: done,
    unavailableMachineCount: states.filter(([current, desired], n) => (desired ?? current) !== current || nodes[n].spec)
      .length,
    conditions: [condition('Updated', done === 3)],
  };
  const generated = ['01-worker-kubelet', '97-worker-generated-kubelet'].map((name) => generatedConfig(name, BASE));
  generated.push(generatedConfig('99-worker-generated-kubelet', BASE, { name: 'k' }));
  const source = generated.map(({ metadata: { name } }) => ({ name }));
  return [
    merge(pool('worker', 'r0', { to: names[target], paused }), { spec: { configuration: { source } }, status }),
    ...names.map((name, n) => rendered(name, edits[n])),
    ...nodes,
    ...generated,
    { ...kubeletConfig('k', 'worker', SINGLE_NODE), status: { conditions: [condition(accepted, true)] } },
    disruptionPolicies({ files: [RESTART_CHRONY] }),
    nodeConfig('MediumUpdateAverageReaction'),
    namespace('openshift-numaresources'),
    numaOperator({ nodeGroups: [{ poolName: 'worker' }] }, numaStatus('4.22', ['worker'])),
    exporterConfigMap('worker', JSON.stringify({ kubelet: exported }), {
      ownerReferences: [{ kind: 'KubeletConfig', name: 'k' }],
    }),
  ];
}

const editFiles = (object, edit) =>
  merge(object, { spec: { config: { storage: { files: edit(object.spec?.config?.storage.files) } } } });
const ofKind = (kind, strip) => (object) => (object.kind === kind ? strip(object) : object);
const LOSSES = {
  'left out': () => undefined,
  'without its spec': ofKind('MachineConfig', (object) => merge(object, { spec: null })),
  'without its files': ofKind('MachineConfig', (object) => editFiles(object, () => null)),
  redacted: ofKind('MachineConfig', (object) =>
    editFiles(object, (files) =>
      files?.map((entry) => ({
        ...entry,
        contents: { _REDACTED: 'x', length: JSON.stringify(entry.contents).length },
      })),
    ),
  ),
  'without its status': ofKind('MachineConfigPool', (object) => merge(object, { status: null })),
};

async function planDump(objects) {
  const reader = new FileReader();
  for (const object of objects) {
    reader.add(
      { origin: 'the dump', object: merge(object, { metadata: { uid: object.metadata.name, resourceVersion: '1' } }) },
      true,
    );
  }
  const results = (await Promise.all(rules.map((rule) => planWith(reader, rule)))).flat();
  const hasPool = objects.some(({ kind }) => kind === 'MachineConfigPool');
  const outlooks = hasPool ? (await lookAtFiles(reader, {})()).pools.map(poolJson).map(asResult) : [];
  return new Map([...results, ...outlooks].map((result) => [`${result.rule} ${result.key}`, result]));
}

/** Turns a pool of `poolwarden pools` into the shape of a rule's result, so that one property can check both. */
function asResult({ name, state, forecast, blockers, warnings }) {
  const outcome = { stalled: 'blocked', updated: 'unchanged' }[state] ?? 'waiting';
  const reason = blockers[0]?.reason ?? state;
  return { rule: 'pools', key: name, outcome, reason, forecast, message: JSON.stringify([state, blockers, warnings]) };
}

const config = fc.nat(2);
const world = fc.record({
  edits: fc.array(fc.constantFrom(...EDITS), { minLength: 3, maxLength: 3 }),
  target: config,
  paused: fc.boolean(),
  isCordoned: fc.boolean(),
  states: fc.oneof(
    config.map((on) => Array(3).fill([on])),
    fc.array(fc.tuple(config, fc.option(config, { freq: 2 })), { minLength: 3, maxLength: 3 }),
  ),
  exported: fc.constantFrom(SINGLE_NODE, RESTRICTED),
  accepted: fc.constantFrom('Success', 'Success', 'Failure'),
});
const loss = fc.record({
  how: fc.constantFrom(...Object.keys(LOSSES)),
  place: fc.nat(15),
  isOfWholeKind: fc.boolean(),
});

const isGoodNews = ({ outcome }) => outcome === 'unchanged';
const sparesTheReboot = ({ forecast }) => forecast?.reboot === false && !forecast.unreconcilable;

function expectNoBetterNews(id, truth, told, partial) {
  const context = `${id}: "${truth.message}" became "${told.message}"`;
  expect(told.outcome, context).not.toBe('failed');
  // Nearly every dump lacks KubeletConfigs, so that lack gets a warning and no more.
  if (truth.reason === 'ConfigFailed' && !partial.some(({ kind }) => kind === 'KubeletConfig')) {
    if (isGoodNews(told)) expect(told.message, context).toContain('KubeletConfig');
    return;
  }
  // Without the configs, a change that nodes will refuse is a rollout of unknown cost.
  if (truth.rule === 'pools' && truth.outcome === 'blocked' && truth.reason !== 'Unreconcilable')
    expect(['paused', 'updating'], context).not.toContain(told.reason);
  if (truth.outcome === 'blocked' || truth.forecast) expect(isGoodNews(told), context).toBe(false);
  if (truth.forecast && !sparesTheReboot(truth)) expect(sparesTheReboot(told), context).toBe(false);
}

test('nothing that is taken out of a dump turns a reboot, a pending change or a blocked key into good news', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(world, fc.array(loss, { minLength: 1, maxLength: 3 }), async (given, losses) => {
    const whole = wholeDump(given);
    const partial = losses.reduce((objects, { how, place, isOfWholeKind }) => {
      const chosen = objects[place % objects.length];
      const isHit = (object) =>
        object === chosen || (isOfWholeKind && object.kind === chosen.kind && object.apiVersion === chosen.apiVersion);
      return objects.flatMap((object) => (isHit(object) ? (LOSSES[how](object) ?? []) : object));
    }, whole);
    // With no node at all, the pool's status is believed. It cannot show a node that has come to rest on a third config.
    const hasNodes = partial.some(({ apiVersion, kind }) => apiVersion === 'v1' && kind === 'Node');
    const { status, spec } = whole[0];
    fc.pre(
      hasNodes || given.states.every(([on]) => [status.configuration.name, spec.configuration.name].includes(`r${on}`)),
    );

    const before = await planDump(whole);
    const after = await planDump(partial);
    for (const [id, truth] of before) {
      const told = after.get(id);
      if (!told) continue;
      expectNoBetterNews(id, truth, told, partial);
      if (truth.reason !== told.reason) seen.add(`${truth.outcome} -> ${told.reason}`);
    }
  });
  await fc.assert(property, { ...SEEDED, numRuns: 1000 });
  expect([...seen]).toEqual(expect.arrayContaining(['blocked -> NotCollected', 'planned -> NotCollected']));
});

const twoConfigs = (edit) => [
  pool('worker', 'a', { to: 'b', nodes: 3 }),
  rendered('a'),
  rendered('b', edit),
  disruptionPolicies({ files: [RESTART_CHRONY] }),
];
const rolloutOf = async (objects) => (await planDump(objects)).get('rollout worker');

test.each([
  ['without its spec', { spec: { kernelType: 'realtime' } }, null, 'was saved without its spec'],
  ['without its files', { chrony: 'b' }, null, 'was saved without its files'],
  ['without its files', { spec: { kernelType: 'realtime' } }, true, 'because kernelType changed'],
  ['redacted', { motd: 'b' }, null, 'which are redacted'],
  ['redacted', { motd: 'much longer' }, true, 'because /etc/motd changed'],
])('configs that are %s, after the edit %j, give reboot %s', async (how, edit, reboot, words) => {
  const { forecast, reason, message, writes } = await rolloutOf(twoConfigs(edit).map(LOSSES[how]));
  expect([forecast.reboot, reason, writes.length]).toEqual(
    reboot ? [true, 'ForecastUpdated', 1] : [null, 'NotCollected', 0],
  );
  expect(message).toContain(words);
});

test("some of a pool's nodes prove nothing, and with none its status counts", async () => {
  const objects = twoConfigs({ chrony: 'b' });
  expect(await rolloutOf([...objects, poolNode('n', ['worker'], 'b')])).toMatchObject({
    reason: 'NotCollected',
    message: expect.stringContaining('lack 2 of the 3 nodes of pool worker'),
    forecast: { reboot: null },
  });
  expect(await rolloutOf(objects)).toMatchObject({ reason: 'ForecastUpdated', forecast: { reboot: false } });
});

test('a command names a MachineConfig that the pool has not rendered, and every result has a forecast', async () => {
  const ofWorker = (name) =>
    machineConfig(name, [], {}, { labels: { 'machineconfiguration.openshift.io/role': 'worker' } });
  const worker = merge(pool('worker', 'a'), { spec: { configuration: { source: [{ name: '00-old' }] } } });
  const ignored = merge(pool('master', 'a', { to: 'b' }), {
    metadata: { annotations: { 'poolwarden.dev/ignore': 'true' } },
  });
  const objects = [
    worker,
    ignored,
    ofWorker('00-old'),
    ofWorker('50-new'),
    rendered('a'),
    rendered('b', { spec: { kernelType: 'realtime' } }),
  ];
  const { code, results } = await poolwarden(
    ['plan', 'os-build', '-o', 'json', '-f', '-'],
    {},
    JSON.stringify(objects),
  );
  expect(code).toBe(1);
  expect(results).toMatchObject([
    { key: 'master', reason: 'Ignored', forecast: { reboot: true } },
    {
      key: 'worker',
      reason: 'NotYetRendered',
      forecast: null,
      message: expect.stringContaining('MachineConfig 50-new, which'),
    },
  ]);
});
