import { expect, test } from 'vitest';
import {
  condition,
  cordoned,
  file,
  imageNamed,
  MCO,
  osBuild,
  osConfig,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { clusterOf, merge } from '../../../test/support/memory.ts';
import {
  having,
  motd,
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
import { Reader } from '../../cluster/reader.ts';
import { Pools } from '../../openshift/pools.ts';
import { readHealth } from '../../pools/read-health.ts';
import { readPools } from '../../pools/read-pools.ts';
import { plan } from '../../rules/pool-health/plan.ts';
import { STALLS } from './table.ts';

const LONG_AGO = '2026-01-01T00:00:00Z';
const degraded = (reason, more = {}) =>
  rollingPool([node('w-0', { desiredConfig: 'b', state: 'Degraded', reason, ...more })]);
const cureIn = async (objects) => (await outlookOf(objects)).blockers[0].cure;
const onDisk = 'unexpected on-disk state validating against rendered-a: ';
const lost = { currentConfig: 'rendered-a', desiredConfig: 'rendered-b' };

const withdrawn = (reason, more = {}) =>
  rollingPool([node('w-0', { desiredConfig: 'b', state: 'Degraded', reason, ...more })], {
    spec: { configuration: { name: 'a' } },
  });

/** Config a has the kubelet, and the target b has not. */
function withoutKubelet(given, role) {
  const [pool, _, ...rest] = rollingPool([given]);
  pool.spec.machineConfigSelector = { matchLabels: { [`${MCO}/role`]: role } };
  const units = [{ name: 'kubelet.service', enabled: true, contents: '[Service]' }];
  return [pool, merge(renderedConfig('a', [motd]), { spec: { config: { systemd: { units } } } }), ...rest];
}
const lostNode = updatingNode('w-0', having('Ready', false, LONG_AGO));

async function messageOfRule(objects) {
  const reader = new Reader(clusterOf(objects));
  return plan(await readHealth(reader, await reader.get(Pools, 'worker')), new Date()).verdict.message;
}

const CASES = [
  ['FileDrift', degraded(`${onDisk}content mismatch for file "/etc/motd"\n- failed to drain node`)],
  ['FileDrift', degraded('Mode mismatch for file: "/etc/motd"; expected: -rw-r--r--')],
  ['UnitDrift', degraded(`${onDisk}could not stat file "/etc/systemd/system/a.service"`)],
  ['UnitDrift', degraded('unit "a.service" expected enabled=true')],
  ['KernelArgumentDrift', degraded(`${onDisk}missing expected kernel arguments: [nosmt]`)],
  ['UnexpectedOsImage', degraded(`${onDisk}expected target osImageURL "a", have "b"`)],
  ['UnexpectedOsImage', degraded('something new', { 'ostree-finalize-staged-failure': 'No space left on device' })],
  ['CurrentConfigMissing', degraded('machineconfig "rendered-a" not found', lost)],
  ['DesiredConfigMissing', degraded('machineconfig "rendered-b" not found', lost)],
  ['DesiredConfigMissing', rollingPool([node('w-0', { desiredConfig: 'typo' })])],
  ['BootstrapConfigMissing', degraded('bootstrap generated MC rendered-a vs in-cluster generated MC rendered-b')],
  ['BootstrapConfigMissing', rollingPool([node('w-0', { currentConfig: 'x' })], { status: { configuration: null } })],
  ['DrainTimeout', degraded('failed to drain node: w-0 after 1 hour')],
  ['ImagePull', degraded('failed to update OS to image: error running rpm-ostree rebase: manifest unknown')],
  ['ExtensionOrPackage', degraded('failed to update OS: error running rpm-ostree update --install usbguard')],
  ['UnwritablePath', degraded('could not apply update: open /usr/bin/x: read-only file system')],
  ['UnwritablePath', degraded('failed to create directory "/data": mkdir /data: operation not permitted')],
  ['WriteOrReload', degraded('failed to retrieve file ownership for file "/etc/x"')],
  ['Unreconcilable', degraded('anything', { state: 'Unreconcilable' })],
  ['RebootOrUncordon', degraded('failed to uncordon node: w-0 after 10 minutes')],
  ['OldTarget', withdrawn('something new')],
  ['KubeletLost', withoutKubelet(lostNode, 'other')],
  ['NodeNotBack', rollingPool([lostNode])],
  ['NothingStarts', rollingPool([cordoned(node('x')), ...nodes(1)])],
];

test.each(CASES)('%s is recognised (case %#)', async (stall, objects) => {
  const cure = await cureIn(objects);
  expect(cure.stall).toBe(stall);
  expect(cure.steps.length).toBeGreaterThan(0);
});

test('every stall of the table has a case', () => {
  expect(new Set(CASES.map(([stall]) => stall))).toEqual(new Set(Object.keys(STALLS)));
});

test.each([
  'something new',
  'secret "x" not found',
  `${onDisk}executable file not found in $PATH`,
  'failed to create directory "/etc/site": mkdir /etc/site: no space left on device',
  'open /var/lib/x: read-only file system',
])('the reason "%s" keeps the pointer to the log', async (reason) => {
  const target = { spec: { configuration: { name: lost.desiredConfig } } };
  const [blocker] = (await outlookOf(rollingPool([node('w-0', { state: 'Degraded', reason, ...lost })], target)))
    .blockers;
  expect(blocker.cure).toBeUndefined();
  expect(blocker.message).toContain('To read the log: oc logs');
});

test.each([
  ['a', 'oc get machineconfig a '],
  ['b', 'oc get machineconfig b '],
  ['neither', 'oc get machineconfig a '],
])('a file that fails the check against config %s is restored with "%s"', async (config, command) => {
  const reason = `unexpected on-disk state validating against ${config}: content mismatch for file "/etc/motd"`;
  expect((await cureIn(degraded(reason))).steps[1]).toContain(command);
});

test.each([
  ['after its drain', { desiredDrain: 'drain-b', lastAppliedDrain: 'drain-b' }, LONG_AGO, 'NodeNotBack'],
  ['in a forced reboot', { desiredConfig: 'a', 'post-config-action': 'Rebooting' }, LONG_AGO, 'NodeNotBack'],
  ['in a reboot just now', { 'post-config-action': 'Rebooting' }, new Date().toISOString(), 'DrainTimeout'],
  ['during its drain', { desiredDrain: 'drain-b' }, LONG_AGO, 'DrainTimeout'],
])('a Degraded node that went down %s is said to be not ready', async (_, more, since, stall) => {
  const annotations = { desiredConfig: 'b', state: 'Degraded', reason: 'failed to drain node', ...more };
  const objects = settledPool([node('w-0', annotations, having('Ready', false, since))]);
  const [{ message, cure }] = (await outlookOf(objects)).blockers;
  expect([message, cure.stall]).toEqual([expect.stringContaining('It is also not ready'), stall]);
});

test('the cure of a lost node ends no pause but its own', async () => {
  const { steps } = await cureIn(rollingPool([updatingNode('w-0', having('Ready', false, LONG_AGO))]));
  expect(steps.at(-1)).toContain('only if you stopped it for this repair: poolwarden resume worker');
});

test('a path from the node never becomes part of a command unless it is plain', async () => {
  const { steps } = await cureIn(degraded(`content mismatch for file "/etc/a')]}'$(reboot)"`));
  expect(steps.join()).not.toContain('$(reboot)');
});

test.each([
  ['file "/etc/motd"', '/etc/motd belongs to MachineConfig 60-later.'],
  ['file "/etc/systemd/system/a.service"', 'belongs to MachineConfig 50-first.'],
  ['file "/etc/systemd/system/a.service.d/10.conf"', 'belongs to MachineConfig 60-later.'],
])('drift of %s names its owner', async (what, words) => {
  const withUnit = (name, unit) =>
    merge(source(name, [file('/etc/motd', name)]), {
      spec: { config: { systemd: { units: [{ name: 'a.service', ...unit }] } } },
    });
  const both = sourceList('60-later', '50-first');
  const { cause } = await cureIn([
    ...settledPool([node('w-0', { state: 'Degraded', reason: `content mismatch for ${what}` })], {
      spec: both,
      status: both,
    }),
    withUnit('50-first', { contents: '[Unit]' }),
    withUnit('60-later', { dropins: [{ name: '10.conf' }] }),
  ]);
  expect(cause).toContain(words);
});

test.each([
  [
    'an invalid source',
    source('50-site', [file('etc/x', 'x')]),
    'MachineConfig 50-site: the path etc/x is not absolute.',
  ],
  ['a change that no node can apply', source('50-site', [], { fips: true }), 'MachineConfig 50-site: '],
])('a pool that cannot render names %s', async (_, config, words) => {
  const conditions = [condition('RenderDegraded', true, { message: 'config is not valid' })];
  const [blocker] = (await outlookOf([...settledPool(nodes(1), { status: { conditions } }), config])).blockers;
  expect([blocker.reason, blocker.brief]).toEqual(['RenderDegraded', 'cannot render 50-site']);
  expect(blocker.cure.cause).toContain(words);
});

test('a stuck drain names the budget and the pod, once', async () => {
  const metadata = { name: 'db', namespace: 'shop', labels: { app: 'db' } };
  const { blockers, warnings } = await outlookOf([
    ...rollingPool([cordoned(node('w-0', { desiredConfig: 'b', desiredDrain: 'drain-b' }), LONG_AGO)]),
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata,
      spec: { selector: { matchLabels: { app: 'db' } } },
    },
    { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'db-0' }, spec: { nodeName: 'w-0' } },
  ]);
  expect(blockers[0].cure.steps[0]).toContain('shop/db allows no disruption, and covers pod db-0');
  expect(warnings).toEqual([]);
});

test.each([
  ['a node that has not started', [node('w-1', { currentConfig: 'x', desiredConfig: 'x' })], 'node w-1, which has not'],
  ['no node that runs another config', [node('w-1')], 'found no ready node'],
  [
    'no node that is down',
    [node('w-1', { currentConfig: 'x', desiredConfig: 'x' }, having('Ready', false))],
    'found no',
  ],
])('a deleted config is copied from %s, and its name is checked', async (_, others, words) => {
  const inMidUpdate = node('w-0', { currentConfig: 'x', desiredConfig: 'b', state: 'Working' });
  const { steps, doNot } = await cureIn(rollingPool([inMidUpdate, ...others]));
  expect(steps[1]).toContain(words);
  expect(steps[1]).toContain(words.includes('w-1') ? 'oc debug node/w-1' : 'oc debug node/w-0');
  expect(steps[2]).toContain('only if its metadata.name is x.');
  expect(doNot).toContain('skip that change');
});

test('a config that a node reports as missing is not asked for as a part of the dump', async () => {
  const remarksOf = async (reason) => {
    const dump = new FileReader();
    const objects = [...degraded(reason, { currentConfig: 'rendered-a' })];
    for (const object of objects) dump.add({ origin: 'dump.yaml', object });
    return (await readPools(dump, { context: null }))[0].remarks.map(({ message }) => message).join();
  };
  const asksForIt = 'The files lack MachineConfig rendered-a.';
  expect(await remarksOf('machineconfig "rendered-a" not found')).not.toContain(asksForIt);
  expect(await remarksOf('machineconfig "rendered-a2" not found')).toContain(asksForIt);
});

test('kernel arguments are added and the node rebooted in one command, after a drain that can finish', async () => {
  const { steps } = await cureIn(degraded('missing expected kernel arguments: [nosmt]'));
  expect(steps[1]).toMatch(/oc adm drain w-0 --ignore-daemonsets --delete-emptydir-data --force$/);
  expect(steps.filter((step) => /kargs|reboot/.test(step))).toEqual([expect.stringMatching(/kargs .* --reboot$/)]);
});

const images = { currentImage: imageNamed('old'), desiredImage: imageNamed('bad') };
const layered = (reason, image) => [
  ...degraded(reason, images),
  osConfig('worker', imageNamed(image), 'build'),
  osBuild('build', 'worker', 'b', 'Succeeded', imageNamed(image)),
];

test.each([
  'failed to update OS',
  'error enabling units',
  'open /usr/x: read-only file system',
  'failed to run command podman',
  'content mismatch for file "/etc/motd"',
])('a layered node that says "%s" is sent to a config and an image together', async (reason) => {
  const sending = (await cureIn(layered(reason, 'bad'))).steps.filter((step) => step.includes('/desiredConfig='));
  expect(sending.filter((step) => !step.includes('/desiredImage='))).toEqual([]);
  expect(sending.at(-1)).toContain('/desiredImage=$(oc get machineosconfig worker ');
});

test('a wrong layered image is corrected in the MachineOSConfig, unless that has been done', async () => {
  const { steps } = await cureIn(layered('failed to update OS', 'bad'));
  expect(steps.join()).toMatch(/Correct MachineOSConfig worker.*Wait until the build.*Send the node/);
  expect(steps.join()).not.toMatch(/delete the MachineConfig|already has another image/);
  expect((await cureIn(layered('failed to update OS', 'good'))).steps[0]).toContain('already has another image');
});

test('a node loses its desired image if the pool is no longer layered', async () => {
  const { steps } = await cureIn(degraded('failed to update OS', images));
  expect(steps.at(-2)).toMatch(/\/desiredImage-$/);
});

test.each([
  ['failed to update OS', {}, false],
  ['failed to drain node', {}, true],
  ['something new', { desiredDrain: 'drain-b' }, true],
])('a node that says "%s" of a withdrawn change, with %j, reboots twice: %s', async (reason, more, isTwice) => {
  const { warnings } = await outlookOf(withdrawn(reason, more));
  expect(warnings.some((each) => each.reason === 'RebootsTwice')).toBe(isTwice);
});

test.each([
  ['failed to update OS to image: Trying to pull image...\nError: hidden cause\nlast line', true],
  ['failed to run command podman (6 tries): Trying...\\nretrying\\nError: hidden cause\\nlast line', true],
  ['content mismatch for file "/etc/pull-secret"\nError: hidden cause', false],
  ['something new\nfailed to update OS\nError: hidden cause', false],
])('of the reason %j, a command shows the Error line (%s), and the rule never', async (reason, isShown) => {
  const conditions = [condition('NodeDegraded', true, { message: `Node w-0 is reporting: "${reason}"` })];
  for (const objects of [degraded(reason), rollingPool([], { status: { conditions } })]) {
    const [{ message }] = (await outlookOf(objects)).blockers;
    expect([message.includes('Error: hidden cause'), message.includes('last line')]).toEqual([isShown, false]);
    expect(await messageOfRule(objects)).not.toContain('hidden cause');
  }
});

test.each([
  ['other', 'The machineConfigSelector of pool worker does not select the role worker'],
  ['worker', 'The new config of pool worker has no kubelet.service'],
])('a pool that selects role %s and has lost the kubelet says why, before and after', async (role, cause) => {
  expect((await cureIn(withoutKubelet(lostNode, role))).cause).toContain(cause);
  expect(await messageOfRule(withoutKubelet(lostNode, role))).toContain(cause);
  expect((await outlookOf(withoutKubelet(node('w-0'), role))).blockers).toMatchObject([
    { reason: 'KubeletWillNotStart', message: expect.stringContaining(cause) },
  ]);
});
