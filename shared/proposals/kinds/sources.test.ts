import { describe, expect, test } from 'vitest';
import { MCO } from '../../../sandbox/objects/machine-config.ts';
import { merge } from '../../../test/support/memory.ts';
import {
  cluster,
  config,
  costs,
  edited,
  object,
  said,
  textFile,
  verdictOf,
  whatIf,
  withFiles,
  tuned as withKubeletConfig,
} from '../../../test/support/what-if.ts';

const NOTHING = ['nothing', 'nothing', 'nothing'];
const CONFIG = 'config.openshift.io/v1';

/** Every answer here must also come from a snapshot. */
async function ask(objects, proposed, options = {}) {
  const report = await whatIf(objects, proposed, options);
  expect(verdictOf(await whatIf(objects, proposed, { ...options, viaSnapshot: true }))).toEqual(verdictOf(report));
  return report;
}

describe('a mirror set', () => {
  const set = (name, ...mirrors) =>
    object(CONFIG, 'ImageDigestMirrorSet', name, { imageDigestMirrors: [{ source: 's.io', mirrors }] });
  const toml =
    '[[registry]]\nlocation = "s.io"\n[[registry.mirror]]\nlocation = "m.io"\npull-from-mirror = "digest-only"\n';
  const conf = textFile('/etc/containers/registries.conf', toml, { mode: 420, overwrite: true });
  const mirrored = structuredClone([...cluster, set('a', 'm.io')]);
  for (const role of ['master', 'worker'])
    mirrored.push(config(`99-${role}-generated-registries`, withFiles(conf), role));
  for (const { kind, metadata, spec, status } of mirrored) {
    if (kind === 'MachineConfigPool')
      spec.configuration.source.push({
        name: `99-${metadata.name === 'master' ? 'master' : 'worker'}-generated-registries`,
      });
    if (metadata.name.startsWith('rendered-'))
      spec.config.storage.files.splice(metadata.name.includes('cnf') ? 1 : 2, 0, conf);
    status?.nodeDisruptionPolicyStatus?.clusterPolicies.files.push({ path: conf.path, actions: [{ type: 'Special' }] });
  }
  // Pool cnf merges the configs of worker first.
  mirrored
    .find(({ metadata }) => metadata.name === 'rendered-cnf-1')
    .spec.config.storage.files.sort((a, b) => Number(a === conf) - Number(b === conf));

  test.each([
    ['that repeats a mirror costs nothing', set('b', 'm.io'), null],
    ['that adds a mirror reloads CRI-O', set('a', 'm.io', 'n.io'), { drain: false, reboot: false }],
    ['that replaces a mirror drains', set('a', 'n.io'), { drain: true, reboot: false }],
  ])('%s', async (_, proposed, forecast) => {
    expect((await ask(mirrored, [proposed])).pools).toMatchObject(Array(3).fill({ forecast, exact: true }));
  });

  test('is unknown if the generated config is not what the present objects give', async () => {
    const other = edited(mirrored, 'a', ({ spec }) => spec.imageDigestMirrors[0].mirrors.push('x.io'));
    for (const objects of [other, cluster])
      expect(costs(await ask(objects, [set('b', 'm.io')]))).toEqual(Array(3).fill('unknown?'));
  });

  test('with the list of another kind is unknown', async () => {
    const { spec, ...rest } = set('a', 'm.io');
    const halfMigrated = { ...rest, spec: { repositoryDigestMirrors: spec.imageDigestMirrors } };
    expect(costs(await ask(mirrored, [halfMigrated]))).toEqual(Array(3).fill('unknown?'));
  });

  test('that the operator refuses fails, and rolls nothing out', async () => {
    const report = await ask(mirrored, [set('b', '*.io')]);
    expect([report.fails, costs(report), report.worker.blockers[0].reason]).toEqual([true, NOTHING, 'GenerationFails']);
  });
});

test('a ContainerRuntimeConfig reboots its pool, and those that inherit from it', async () => {
  const machineConfigPoolSelector = { matchLabels: { [`pools.operator.${MCO}/worker`]: '' } };
  const runtime = (pidsLimit) =>
    object(`${MCO}/v1`, 'ContainerRuntimeConfig', 'a', {
      machineConfigPoolSelector,
      containerRuntimeConfig: { pidsLimit },
    });
  const report = await ask(cluster, [runtime(2048)]);
  expect([costs(report), report.worker.changes[0].sources[0].kind]).toEqual([
    ['nothing', 'reboot', 'reboot'],
    'ContainerRuntimeConfig',
  ]);
  expect((await ask(cluster, [runtime(-1)])).worker.blockers).toMatchObject([{ reason: 'RenderFails' }]);
});

describe('a PerformanceProfile', () => {
  const profile = object('performance.openshift.io/v2', 'PerformanceProfile', 'p', {
    cpu: { reserved: '0-1', isolated: '2-9' },
    nodeSelector: { 'node-role.kubernetes.io/cnf': '' },
  });
  const kubelet = (settings) => ({
    metadata: { annotations: { 'kubeletconfig.experimental': JSON.stringify(settings) } },
  });
  test.each([
    [{ spec: { cpu: { isolated: '2-7' } } }, 'reboot?', 'LikelyCost', 'cpu.isolated from 2-9 to 2-7'],
    [{ spec: { cpu: { newField: 'x' } } }, 'reboot?', 'LikelyCost', 'assumes a reboot'],
    [{ spec: { cpu: { balanceIsolated: true } } }, 'nothing', 'NoEffect', 'changes nothing'],
    [{ spec: { globallyDisableIrqLoadBalancing: true } }, 'nothing', 'LiveChange', 'whatever the pause'],
    [kubelet({ maxPods: 9 }), 'reboot?', 'LikelyCost', 'kubelet.conf'],
    [kubelet({ allowedUnsafeSysctls: ['vm.x'] }), 'reboot?', 'KubeletWillNotStart', 'vm.x'],
    [{ metadata: { name: 'second' } }, 'nothing', 'ActionProhibited', 'the same nodeSelector'],
  ])('with %j costs %s, and has %s', async (patch, cost, reason, words) => {
    const report = await ask([...cluster, profile], [merge(profile, patch)]);
    expect([costs(report), said(report.cnf, reason)]).toEqual([
      ['nothing', 'nothing', cost],
      expect.stringContaining(words),
    ]);
    expect(report.verdict.includes('touches no node')).toBe(reason === 'NoEffect');
  });

  test('for pool worker changes its kubelet.conf, although a pool that inherits the profile has its own', async () => {
    const forWorkers = {
      ...profile,
      spec: { ...profile.spec, nodeSelector: { 'node-role.kubernetes.io/worker': '' } },
    };
    const objects = [
      ...JSON.parse(JSON.stringify(withKubeletConfig).replaceAll('"tuning"', '"performance-p"')),
      forWorkers,
    ];
    const change = merge(forWorkers, { spec: { numa: { topologyPolicy: 'single-numa-node' } } });
    for (const inOrder of [objects, objects.toReversed()]) {
      const { worker, cnf } = await ask(inOrder, [change]);
      expect([worker.forecast.reboot, cnf.forecast]).toEqual([true, null]);
      expect(said(cnf, 'Overridden')).toContain('98-cnf-generated-kubelet');
    }
  });
});

describe('a Tuned', () => {
  const LABELLED = { machineConfigLabels: { [`${MCO}/role`]: 'cnf' } };
  const tuned = (data, how = LABELLED, name = 't') =>
    object(
      'tuned.openshift.io/v1',
      'Tuned',
      name,
      { profile: [{ name: `${name}-profile`, data }], recommend: [{ profile: `${name}-profile`, ...how }] },
      { namespace: 'n' },
    );
  const BOOT = '[main]\ninclude=a\n[bootloader]\ncmdline_x=a b\n';
  test.each([
    ['a sysctl, a comment and a renamed key', `# why\n${BOOT.replace('_x', '_y')}[sysctl]\nvm.x=1`, 'nothing'],
    ['the order of arguments', BOOT.replace('a b', 'b a'), 'reboot?'],
    ['another include', BOOT.replace('include=a', 'include=b'), 'unknown?'],
    ['a variable', `${BOOT}[variables]\nisolated_cores=1`, 'unknown?'],
    ['a bootloader section by type', `${BOOT}[other]\ntype=bootloader\nenabled=false`, 'unknown?'],
  ])('with %s', async (_, data, cost) => {
    const report = await ask([...cluster, tuned(BOOT)], [tuned(data)]);
    expect([costs(report), !!said(report, 'LiveChange')]).toEqual([['nothing', 'nothing', cost], cost === 'nothing']);
  });

  test('without machineConfigLabels is live, unless one that has them includes it', async () => {
    expect(costs(await ask(cluster, [tuned(BOOT, {})]))).toEqual(NOTHING);
    for (const names of ['-t-profile', 'a,\tt-profile', `t-$\{f:exec:uname}`]) {
      const user = tuned(`[main]\ninclude=${names}`, LABELLED, 'user');
      expect(costs(await ask([...cluster, user], [tuned(BOOT, {})]))[2], names).toBe('unknown?');
    }
  });

  test.each([
    [10, 30, 'unknown?'],
    [30, 40, 'nothing'],
  ])('that goes from priority %i to %i, beside one with labels at 20, costs %s', async (was, is, cost) => {
    const objects = [...cluster, tuned(BOOT, { ...LABELLED, priority: 20 }, 'other'), tuned('', { priority: was })];
    expect(costs(await ask(objects, [tuned('', { priority: is })]))).toEqual(['nothing', 'nothing', cost]);
  });

  test('that is deleted by name is found in its namespace, or else is unknown', async () => {
    const deleted = ['Tuned/t'];
    expect(costs(await ask([...cluster, tuned(BOOT)], [], { deleted }))[2]).toBe('reboot?');
    expect(costs(await ask(cluster, [], { deleted, isDump: true }))[2]).toBe('unknown?');
  });
});

test.each([
  [{ channel: 'fast-4.20' }, 'nothing'],
  [{ desiredUpdate: { version: '4.20.1' } }, 'nothing'],
  [{ desiredUpdate: { version: '4.20.2' } }, 'reboot?'],
  [{ desiredUpdate: { image: 'release@sha256:b' } }, 'reboot?'],
  [{ overrides: [{ unmanaged: true }] }, 'unknown?'],
])('a ClusterVersion with %j costs every pool %s', async (spec, cost) => {
  const version = (given) => object(CONFIG, 'ClusterVersion', 'version', given);
  expect(
    costs(await ask([...cluster, version({ clusterID: 'x', capabilities: { a: 'b' } })], [version(spec)])),
  ).toEqual([cost, cost, cost]);
});

test('a new version beside the old image is unknown', async () => {
  const version = (number) =>
    object(CONFIG, 'ClusterVersion', 'version', { desiredUpdate: { version: number, image: 'a' } });
  expect(costs(await ask([...cluster, version('4.20.1')], [version('4.20.2')]))[1]).toBe('unknown?');
});

describe('a Butane file', () => {
  const butane = (text) => ({
    variant: 'openshift',
    version: '4.20.0',
    metadata: { name: '60-b', labels: { [`${MCO}/role`]: 'cnf' } },
    text,
  });
  const output = (argument) => config('60-b', { kernelArguments: [argument] }, 'cnf');
  test.each([
    ['with a new output is judged by that', [butane('b'), output('b')], 'reboot'],
    ['without an output is unknown for its role', [butane('b')], 'unknown?'],
  ])('%s', async (_, proposed, cost) => {
    expect(costs(await ask(cluster, proposed, { base: [butane('a')] }))).toEqual(['nothing', 'nothing', cost]);
  });

  test('that changed without its output is unknown for its role', async () => {
    const same = config('60-b', {}, 'cnf');
    expect(costs(await ask(cluster, [butane('b'), same], { base: [butane('a'), same] }))).toEqual([
      'nothing',
      'nothing',
      'unknown?',
    ]);
  });
});
