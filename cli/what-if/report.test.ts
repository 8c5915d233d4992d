import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MCO } from '../../sandbox/objects/core.ts';
import { imageNamed, osBuild, osConfig, RESTART_CHRONY } from '../../sandbox/objects/layering.ts';
import { kubeletConfig, pool } from '../../sandbox/objects/machine-config.ts';
import { SEEDED } from '../../test/support/property.ts';
import {
  config,
  edited,
  named,
  object,
  smallCluster,
  textFile,
  whatIf,
  withFiles,
} from '../../test/support/what-if.ts';
import { asMarkdown } from './markdown.ts';
import { asText } from './text.ts';

const cluster = smallCluster();
const tuned = smallCluster({ tuning: { maxPods: 500 } });
const newChrony = config('50-chrony', withFiles(textFile('/etc/chrony.conf', 'server b')));
const newArgument = config('60-new', { kernelArguments: ['quiet'] });

/** The cost for master, worker and cnf, such as "reboot". A question mark after it means that it is not exact. */
const costs = (report) =>
  [report.master, report.worker, report.cnf].map(({ forecast, exact }) => {
    const cost = !forecast ? 'nothing' : { true: 'reboot', false: 'no reboot', null: 'unknown' }[forecast.reboot];
    return exact ? cost : `${cost}?`;
  });
const said = ({ blockers, warnings }, reason) =>
  [...blockers, ...warnings]
    .filter((note) => note.reason === reason)
    .map(({ message }) => message)
    .join('\n');

describe('a MachineConfig', () => {
  test('reaches every pool that selects it, with its values, its source and the order of nodes', async () => {
    const report = await whatIf(cluster, [newArgument]);
    expect(costs(report)).toEqual(['nothing', 'reboot', 'reboot']);
    expect(report.cnf).toMatchObject({
      nodes: { total: 2, left: 2, atOnce: 1 },
      batches: [['cnf-0'], ['cnf-1']],
      changes: [
        { cause: 'kernelArguments', before: ['nosmt'], after: ['nosmt', 'quiet'], sources: [{ name: '60-new' }] },
      ],
      sparingPolicy: null,
    });
  });

  test('is replaced whole, so a removed argument counts', async () => {
    const { worker } = await whatIf(cluster, [config('50-args', {})]);
    expect(worker.changes).toEqual([
      {
        cause: 'kernelArguments',
        actions: ['Reboot'],
        before: ['nosmt'],
        after: [],
        sources: [{ kind: 'MachineConfig', name: '50-args', machineConfig: '50-args' }],
      },
    ]);
  });

  test('is deleted if only the base has it, or by --delete', async () => {
    const base = [named(cluster, '50-args'), named(cluster, '50-chrony')];
    const reports = [
      await whatIf(cluster, [base[1]], { base }),
      await whatIf(cluster, [], { deleted: ['mc/50-args'] }),
    ];
    for (const report of reports) expect([costs(report)[1], report.removalsChecked]).toEqual(['reboot', true]);
    expect((await whatIf(cluster, [base[1]])).removalsChecked).toBe(false);
    await expect(whatIf(cluster, [], { deleted: ['MachineConfig/typo'] })).rejects.toThrow('no MachineConfig typo');
  });

  test('says that a later one overrides it, or that no pool selects it', async () => {
    const report = await whatIf(cluster, [config('10-a', newChrony.spec), config('10-b', newArgument.spec, 'wrker')]);
    expect(costs(report)).toEqual(['nothing', 'nothing', 'nothing']);
    expect(said(report.worker, 'Overridden')).toMatch(
      /10-a has no effect on contents of \/etc\/chrony.conf.*50-chrony/,
    );
    expect(said(report, 'NoPoolSelects')).toMatch(/10-b.*wrker/);
  });

  test('that cannot render blocks its pools, and deleting it is free', async () => {
    const bad = config('60-bad', withFiles(textFile('/a', 'x', { mode: 644 })));
    const report = await whatIf(cluster, [bad, newArgument]);
    expect([report.fails, report.master.blockers, report.cnf.forecast]).toEqual([true, [], null]);
    expect(report.cnf.blockers).toMatchObject([{ reason: 'RenderFails', kind: 'MachineConfig', name: '60-bad' }]);
    expect((await whatIf([...cluster, bad], [newArgument])).fails).toBe(true);
    expect(await whatIf([...cluster, bad], [], { deleted: ['mc/60-bad'] })).toMatchObject({
      fails: false,
      worker: { forecast: null },
    });
  });

  test('that is unreconcilable degrades a node up to 4.15', async () => {
    const { worker, fails } = await whatIf(smallCluster({ release: '4.15.0' }), [config('60', { fips: true })]);
    expect([fails, worker.blockers.map(({ reason }) => reason)]).toEqual([true, ['Unreconcilable']]);
  });

  test('cannot set the image of a pool that has an image stream', async () => {
    const streamed = edited(cluster, 'master', ({ spec }) =>
      Object.assign(spec, { osImageStream: { name: 'rhel-10' } }),
    );
    const { master } = await whatIf(streamed, [config('60', { osImageURL: 'os:2' }, 'master')]);
    expect(said(master, 'RenderFails')).toContain('osImageStream');
  });

  test('reboots nothing in a pool that has no node', async () => {
    const empty = edited(cluster, 'cnf', ({ status }) => Object.assign(status, { machineCount: 0 })).filter(
      ({ kind, metadata }) => kind !== 'Node' || !metadata.name.startsWith('cnf'),
    );
    const { cnf } = await whatIf(empty, [newArgument]);
    expect([cnf.forecast, said(cnf, 'NoNodes')]).toEqual([null, expect.stringContaining('no node')]);
  });
});

describe('a pool whose present target Poolwarden cannot reproduce', () => {
  const partial = cluster.filter(({ metadata }) => metadata.name !== '50-args');
  const free = config('60-free', withFiles(textFile('/etc/free')));

  test('is never promised that there will be no reboot', async () => {
    expect(costs(await whatIf(cluster, [free], { isDump: true }))[1]).toBe('no reboot');
    const report = await whatIf(partial, [free], { isDump: true });
    expect(costs(report)).toEqual(['nothing', 'unknown?', 'unknown?']);
    expect(said(report.worker, 'NotExact')).toMatch(/lack.*50-args/);
    expect(costs(await whatIf(partial, [], { deleted: ['mc/50-args'], isDump: true }))[1]).toBe('unknown?');
  });

  test('still gets the answers that are certain', async () => {
    expect(costs(await whatIf(partial, [newArgument], { isDump: true }))[1]).toBe('reboot?');
    expect(costs(await whatIf(partial, [named(cluster, '50-args')], { isDump: true }))[1]).toBe('nothing');
  });

  test('is reported with the file that differs', async () => {
    const drifted = edited(cluster, '50-chrony', (each) => Object.assign(each, newChrony));
    expect(said((await whatIf(drifted, [free])).worker, 'NotExact')).toContain('differ in /etc/chrony.conf');
  });

  test('may lack its target, or have it stripped', async () => {
    const lacking = cluster.filter(({ metadata }) => metadata.name !== 'rendered-worker-1');
    const stripped = edited(cluster, 'rendered-worker-1', (each) => Object.assign(each, { spec: {} }));
    for (const dump of [lacking, stripped]) {
      const report = await whatIf(dump, [free], { isDump: true });
      expect([costs(report)[1], report.fails]).toEqual(['unknown?', false]);
    }
  });
});

describe('a KubeletConfig', () => {
  test('that is new wins, and loses the settings of the one that it hides', async () => {
    const report = await whatIf(tuned, [
      kubeletConfig('new', 'worker', { podPidsLimit: 9, nodeStatusUpdateFrequency: '90s' }),
    ]);
    expect(costs(report)).toEqual(['nothing', 'reboot?', 'nothing?']);
    expect(report.worker.changes).toMatchObject([
      {
        before: { maxPods: 500 },
        after: { maxPods: 250, podPidsLimit: 9, nodeStatusUpdateFrequency: '1m30s' },
        sources: [{ kind: 'KubeletConfig', name: 'new' }],
      },
    ]);
    expect(said(report.worker, 'SettingsLost')).toContain('maxPods=500');
    expect(said(report.cnf, 'Overridden')).toContain('98-cnf-generated-kubelet');
  });

  test('that is edited keeps its place, and one that only sets logLevel still reboots', async () => {
    const { worker } = await whatIf(tuned, [kubeletConfig('tuning', 'worker', { maxPods: 600 })]);
    expect([worker.changes[0].after, said(worker, 'SettingsLost')]).toEqual([{ maxPods: 600 }, '']);
    const [logging] = edited([named(tuned, 'tuning')], 'tuning', ({ spec }) => Object.assign(spec, { logLevel: 4 }));
    expect((await whatIf(tuned, [logging])).worker.forecast).toMatchObject({
      reboot: true,
      causes: expect.arrayContaining([expect.stringContaining('20-logging')]),
    });
  });

  test('is deleted exactly', async () => {
    const report = await whatIf(tuned, [], { deleted: ['KubeletConfig/tuning'] });
    expect(costs(report)).toEqual(['nothing', 'reboot', 'nothing']);
    expect(report.worker.changes).toMatchObject([{ after: { maxPods: 250 }, sources: [{ kind: 'KubeletConfig' }] }]);
  });

  test.each([{ clusterDNS: ['a'] }, { featureGates: { A: true } }, { cgroupDriver: 'systemd' }])(
    'with %j is refused',
    async (payload) => {
      const { worker, fails } = await whatIf(cluster, [kubeletConfig('new', 'worker', payload)]);
      expect([fails, said(worker, 'RenderFails')]).toEqual([true, expect.stringContaining(Object.keys(payload)[0])]);
    },
  );

  test('is refused if it selects no pool, or is the eleventh', async () => {
    expect(await whatIf(cluster, [kubeletConfig('new', 'nope', {})])).toMatchObject({
      fails: true,
      blockers: [{ name: 'new' }],
    });
    const many = Array.from({ length: 11 }, (_, index) => kubeletConfig(`k${index}`, 'worker', { maxPods: index + 1 }));
    expect((await whatIf(cluster, many)).worker.blockers).toMatchObject([{ name: 'k10' }]);
  });
});

describe('disruption policies', () => {
  const configuration = (...files) =>
    object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster', { nodeDisruptionPolicy: { files } });

  test('that are missing are suggested, and those that are proposed decide', async () => {
    expect((await whatIf(cluster, [newChrony])).worker.sparingPolicy).toEqual({
      files: ['/etc/chrony.conf'],
      units: [],
    });
    const report = await whatIf(cluster, [
      newChrony,
      config('60', withFiles(textFile('/etc/free'))),
      configuration(RESTART_CHRONY),
    ]);
    expect(report.worker).toMatchObject({
      exact: true,
      forecast: { reboot: false, actions: ['Restart chronyd.service'] },
    });
  });

  test('are not suggested where somebody has asked for the reboot, or on 4.16', async () => {
    const asked = configuration({ path: '/etc', actions: [{ type: 'Reboot' }] });
    const old = smallCluster({ release: '4.16.0' }).filter(({ kind }) => kind !== 'MachineConfiguration');
    for (const { worker } of [await whatIf(cluster, [newChrony, asked]), await whatIf(old, [newChrony])])
      expect([worker.forecast.reboot, worker.sparingPolicy]).toEqual([true, null]);
  });

  test('that are removed no longer spare a reboot', async () => {
    const free = { path: '/etc/free', actions: [{ type: 'None' }] };
    const given = edited(cluster, 'cluster', (each) => Object.assign(each, { spec: configuration(free).spec }));
    expect(costs(await whatIf(given, [config('60', withFiles(textFile('/etc/free'))), configuration()]))[1]).toBe(
      'reboot?',
    );
  });
});

describe('a pool', () => {
  const manifest = (name, spec = {}) => {
    const {
      status,
      spec: { paused, configuration, ...rest },
      ...made
    } = pool(name, '');
    return { ...made, spec: { ...rest, ...spec } };
  };
  // The workers still run a config without the kernel argument.
  const waiting = [
    ...edited(cluster, 'worker', ({ spec, status }) => {
      spec.paused = true;
      Object.assign(status, { configuration: { name: 'old' }, updatedMachineCount: 0, conditions: [] });
    }).map((each) => JSON.parse(JSON.stringify(each).replaceAll('Config":"rendered-worker-1', 'Config":"old'))),
    ...edited([named(cluster, 'rendered-worker-1')], 'rendered-worker-1', ({ metadata, spec }) => {
      metadata.name = 'old';
      spec.kernelArguments = [];
    }),
  ];

  test('holds a change while paused, which rides along with the pending reboot', async () => {
    const { worker } = await whatIf(waiting, [newChrony, manifest('worker', { maxUnavailable: 2 })]);
    expect(worker).toMatchObject({
      paused: true,
      startsPending: false,
      pending: { causes: ['kernelArguments'] },
      forecast: { causes: ['/etc/chrony.conf'] },
      batches: [['worker-0', 'worker-1']],
    });
    expect(worker.warnings.map(({ reason }) => reason)).toEqual(['MaxUnavailableChanged', 'HeldByPause', 'RidesAlong']);
    expect(said((await whatIf(waiting, [config('50-args', {})])).worker, 'TakesBackPending')).toContain('takes back');
  });

  test('is unpaused if the proposal, the last-applied annotation or the base names the pause', async () => {
    const applied = edited(waiting, 'worker', ({ metadata }) => {
      metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': '{"spec":{"paused":true}}' };
    });
    const reports = [
      await whatIf(waiting, [manifest('worker', { paused: false })]),
      await whatIf(applied, [manifest('worker')]),
      await whatIf(waiting, [manifest('worker')], { base: [manifest('worker', { paused: true })] }),
    ];
    for (const { worker } of reports)
      expect(worker).toMatchObject({ paused: false, startsPending: true, forecast: null });
  });

  test('that is new takes nodes, which start from what they run', async () => {
    const labelled = (objects) =>
      edited(objects, 'worker-1', ({ metadata }) =>
        Object.assign(metadata.labels, { 'node-role.kubernetes.io/gpu': '' }),
      );
    const same = await whatIf(labelled(cluster), [manifest('gpu')]);
    expect([same.gpu.forecast.reboot, same.gpu.batches, same.worker.nodes.total]).toEqual([false, [['worker-1']], 1]);
    expect(
      (await whatIf(labelled(cluster), [manifest('gpu'), config('60', newArgument.spec, 'gpu')])).gpu.forecast.reboot,
    ).toBe(true);
    expect((await whatIf(labelled(waiting), [manifest('gpu')])).gpu.forecast.reboot).toBe(true);
  });

  test('that is deleted sends its nodes to worker', async () => {
    const { worker } = await whatIf(tuned, [], { deleted: ['mcp/cnf'] });
    expect(worker).toMatchObject({
      nodes: { total: 4, left: 2 },
      forecast: { reboot: true },
      batches: [['cnf-0'], ['cnf-1']],
    });
  });

  test('is rendered anew for another selector, and fails with none', async () => {
    const selecting = (machineConfigSelector) => whatIf(cluster, [manifest('cnf', { machineConfigSelector })]);
    expect(costs(await selecting({ matchLabels: { [`${MCO}/role`]: 'cnf' } }))).toEqual([
      'nothing',
      'nothing',
      'reboot',
    ]);
    expect(said((await selecting(undefined)).cnf, 'RenderFails')).toContain('selects no MachineConfig');
  });
});

describe('a layered pool', () => {
  const image = imageNamed('a');
  const layered = [
    ...cluster.map((each) =>
      each.kind === 'Node' && each.metadata.name.startsWith('cnf')
        ? {
            ...each,
            metadata: {
              ...each.metadata,
              annotations: { ...each.metadata.annotations, [`${MCO}/currentImage`]: image },
            },
          }
        : each,
    ),
    osConfig('cnf', image),
    osBuild('b', 'cnf', 'rendered-cnf-1', 'Succeeded', image),
  ];
  const free = config('60', withFiles(textFile('/etc/free')));

  test('builds and reboots on opting in, and reboots on opting out', async () => {
    expect((await whatIf(cluster, [osConfig('cnf')])).cnf.forecast).toMatchObject({
      rebuild: true,
      reboot: true,
      causes: ['image'],
    });
    expect((await whatIf(layered, [], { deleted: ['MachineOSConfig/cnf'] })).cnf.forecast).toMatchObject({
      rebuild: false,
      reboot: true,
    });
  });

  test('reuses its image for a file, unless the files hide that it is layered', async () => {
    expect((await whatIf(layered, [free, osConfig('cnf')])).cnf.forecast).toMatchObject({
      rebuild: false,
      reboot: false,
    });
    expect((await whatIf(layered, [newArgument])).cnf.forecast).toMatchObject({ rebuild: true, reboot: true });
    expect(costs(await whatIf(layered.slice(0, -2), [free], { isDump: true }))[2]).toBe('unknown?');
  });
});

describe('nodes.config/cluster', () => {
  const MEDIUM = 'MediumUpdateAverageReaction';
  const nodeConfig = (spec, annotations) => object('config.openshift.io/v1', 'Node', 'cluster', spec, { annotations });

  test('reboots the workers, and needs consent under a KubeletConfig', async () => {
    const proposal = [nodeConfig({ workerLatencyProfile: MEDIUM })];
    const plain = await whatIf(cluster, proposal);
    const stale = await whatIf(tuned, proposal);
    expect([costs(plain), said(plain.worker, 'NeedsConsent')]).toEqual([['nothing', 'reboot?', 'nothing?'], '']);
    expect(said(stale.worker, 'NeedsConsent')).toContain(`poolwarden.dev/allow-rollout=${MEDIUM}`);
  });

  test('reboots a pool that inherits from worker, with no consent, and takes its settings away', async () => {
    const inheriting = tuned.filter(({ metadata }) => metadata.name !== '98-cnf-generated-kubelet');
    const { cnf } = await whatIf(inheriting, [nodeConfig({ workerLatencyProfile: MEDIUM })]);
    expect([cnf.forecast.reboot, said(cnf, 'NeedsConsent')]).toEqual([true, '']);
    expect(said(cnf, 'InheritingPool')).toContain('would lose the kubelet settings');
  });

  test('is never called "Node cluster", which reads like a machine, except in the fields of the JSON', async () => {
    const reports = [
      await whatIf(cluster, [nodeConfig({ cgroupMode: 'v1', minimumKubeletVersion: '1.30.0' })]),
      await whatIf(cluster, [], { deleted: ['Node/cluster'] }),
    ];
    for (const report of reports) {
      expect(report.worker.changes.at(-1).sources).toMatchObject([{ kind: 'Node', name: 'cluster' }]);
      for (const shown of [asText(report), asMarkdown(report)]) {
        expect(shown).toContain('nodes.config/cluster');
        expect(shown).not.toMatch(/Node\s+cluster/);
      }
    }
  });

  test('cannot jump from Default to Low, but can be given Low as a target', async () => {
    const jump = await whatIf(cluster, [nodeConfig({ workerLatencyProfile: 'LowUpdateSlowReaction' })]);
    expect([jump.fails, said(jump.worker, 'ActionProhibited')]).toEqual([true, expect.stringContaining(MEDIUM)]);
    const { worker } = await whatIf(cluster, [
      nodeConfig({}, { 'poolwarden.dev/target-latency-profile': 'LowUpdateSlowReaction' }),
    ]);
    expect([worker.forecast.reboot, said(worker, 'LikelyCost')]).toEqual([true, expect.stringContaining('2 steps')]);
  });

  test('reboots every pool for another cgroup mode, and none for naming the default profile', async () => {
    expect(costs(await whatIf(cluster, [nodeConfig({ cgroupMode: 'v1' })]))).toEqual(['reboot?', 'reboot?', 'reboot?']);
    expect(costs(await whatIf(cluster, [nodeConfig({ workerLatencyProfile: 'Default' })]))).toEqual([
      'nothing',
      'nothing',
      'nothing',
    ]);
  });
});

describe('the other kinds', () => {
  const machineConfigPoolSelector = { matchLabels: { [`pools.operator.${MCO}/worker`]: '' } };
  const profile = object('performance.openshift.io/v2', 'PerformanceProfile', 'p', {
    nodeSelector: { 'node-role.kubernetes.io/cnf': '' },
  });
  const unknown = ['unknown?', 'unknown?', 'unknown?'];

  test.each([
    [
      object(`${MCO}/v1`, 'ContainerRuntimeConfig', 'a', { machineConfigPoolSelector }),
      ['nothing', 'reboot?', 'reboot?'],
    ],
    [profile, ['nothing', 'nothing', 'reboot?']],
    [object('config.openshift.io/v1', 'Proxy', 'cluster'), unknown],
    [object('v1', 'Secret', 'pull-secret', {}, { namespace: 'openshift-config' }), unknown],
    [object('policy.open-cluster-management.io/v1', 'Policy', 'a'), unknown],
    [{ variant: 'openshift', version: '4.20.0' }, unknown],
  ])('$kind is not exact, and is free once the cluster and the base have it', async (proposed, expected) => {
    expect(costs(await whatIf(cluster, [proposed]))).toEqual(expected);
    const given = proposed.kind ? [...cluster, { ...proposed, spec: { ...proposed.spec, aDefault: 1 } }] : cluster;
    expect(costs(await whatIf(given, [proposed], { base: [proposed] }))).toEqual(['nothing', 'nothing', 'nothing']);
    expect(costs(await whatIf(given, [], { base: [proposed] }))).toEqual(expected);
  });

  test('a mirror has an unknown cost, whatever the policies say', async () => {
    const given = edited(cluster, 'cluster', ({ status }) =>
      status.nodeDisruptionPolicyStatus.clusterPolicies.files.push({
        path: '/etc/containers',
        actions: [{ type: 'None' }],
      }),
    );
    expect(costs(await whatIf(given, [object('config.openshift.io/v1', 'ImageDigestMirrorSet', 'a')]))).toEqual(
      unknown,
    );
  });

  test("a profile's kubelet settings count, although they are in an annotation", async () => {
    const annotated = { ...profile, metadata: { name: 'p', annotations: { 'kubeletconfig.experimental': '{}' } } };
    expect(costs(await whatIf([...cluster, profile], [annotated], { base: [profile] }))[2]).toBe('reboot?');
  });

  test('anything else is listed by kind', async () => {
    const report = await whatIf(cluster, [
      object('v1', 'Secret', 'a'),
      object('v1', 'ConfigMap', 'a'),
      object('v1', 'ConfigMap', 'b'),
    ]);
    expect(costs(report)).toEqual(['nothing', 'nothing', 'nothing']);
    expect(report.notChecked).toEqual([
      { kind: 'ConfigMap', count: 2 },
      { kind: 'Secret', count: 1 },
    ]);
  });
});

test('proposing what is already there costs nothing', async () => {
  const word = fc.constantFrom('a', 'b', 'c');
  const spec = fc.record(
    {
      kernelArguments: fc.array(word),
      kernelType: fc.constantFrom('', 'default', 'realtime'),
      fips: fc.boolean(),
      config: fc
        .array(fc.tuple(word, fc.string(), fc.nat(700)))
        .map((files) => withFiles(...files.map(([name, text, mode]) => textFile(`/${name}`, text, { mode }))).config),
    },
    { requiredKeys: [] },
  );
  const extra = fc.array(fc.tuple(spec, fc.constantFrom('worker', 'cnf', 'master', '')), { maxLength: 4 });
  const given = fc
    .tuple(
      fc.constantFrom('4.15.0', '4.18.0', '4.22.0'),
      fc.option(fc.record({ maxPods: fc.nat() }), { nil: undefined }),
      extra,
    )
    .map(([release, tuning, more]) => [
      ...smallCluster({ release, tuning }),
      ...more.map(([each, role], index) => config(`7${index}`, each, role)),
    ]);
  // A manifest has no status, and leaves out what the cluster fills in.
  const asWritten = ({ status, spec: { configuration, paused, ...rest } = {}, ...each }) => ({
    ...each,
    ...(each.apiVersion !== 'v1' && {
      spec: each.kind === 'MachineConfig' ? { fips: false, extensions: null, ...rest } : rest,
    }),
  });
  const cases = given.chain((objects) => fc.tuple(fc.constant(objects), fc.shuffledSubarray(objects), fc.boolean()));
  await fc.assert(
    fc.asyncProperty(cases, async ([objects, chosen, hasBase]) => {
      const proposal = chosen.map(asWritten);
      const report = await whatIf(objects, proposal, { base: hasBase ? proposal : undefined, isDump: true });
      expect([report.fails, ...costs(report)]).toEqual([false, 'nothing', 'nothing', 'nothing']);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test('the markdown of a very large change still fits into a comment, and says that it is cut', async () => {
  const files = Array.from({ length: 900 }, (_, n) => textFile(`/etc/${'long-name-'.repeat(8)}${n}`));
  const markdown = asMarkdown(await whatIf(cluster, [config('60-many', withFiles(...files))]));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/^\*\*This change reboots.*too long for a comment/s);
});

describe('a change is not called safe by mistake', () => {
  const withPolicy = (actions) =>
    object('operator.openshift.io/v1', 'MachineConfiguration', 'cluster', {
      nodeDisruptionPolicy: { files: [{ path: '/etc/new', actions }] },
    });

  test.each([[[{ type: 'CHOOSE' }]], [[{ type: 'reboot' }]], [[{ type: 'Restart' }]], [[]]])(
    'the actions %j spare no reboot',
    async (actions) => {
      const report = await whatIf(cluster, [withPolicy(actions), config('60-new', withFiles(textFile('/etc/new')))]);
      expect([report.fails, report.blockers[0].reason, report.worker.forecast.reboot]).toEqual([
        true,
        'InvalidPolicy',
        true,
      ]);
    },
  );

  test('a misspelt kind is not deleted in silence', async () => {
    await expect(whatIf(cluster, [], { deleted: ['machineconfg/50-args'] })).rejects.toThrow(
      'Did you mean MachineConfig?',
    );
  });

  test('a KubeletConfig in the base counts if the dump shows that it was never applied', async () => {
    const wanted = kubeletConfig('never', 'worker', { maxPods: 123 });
    expect((await whatIf(cluster, [wanted], { base: [wanted], isDump: true })).worker.forecast.reboot).toBe(true);
  });

  test('the answer says so where only the base shows that an object is applied', async () => {
    const mirrors = object('config.openshift.io/v1', 'ImageDigestMirrorSet', 'm', {
      imageDigestMirrors: [{ source: 'a' }],
    });
    expect(said(await whatIf(cluster, [mirrors], { base: [mirrors], isDump: true }), 'BasePresumed')).toContain(
      'ImageDigestMirrorSet',
    );
  });

  test("nodes that move to a new pool would lose worker's KubeletConfig", async () => {
    const { status: _, ...infra } = pool('infra', '');
    infra.spec.nodeSelector = { matchLabels: { 'node-role.kubernetes.io/worker': '' } };
    expect((await whatIf(tuned, [infra])).infra).toMatchObject({ exact: false, forecast: { reboot: null } });
  });
});
