import { describe, expect, test, vi } from 'vitest';
import {
  condition,
  cordoned,
  file,
  kubeletConfig,
  osBuild,
  PASSING,
  pool,
  poolNode,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { layeredPool } from '../../../test/support/layered-pool.ts';
import { clusterOf, merge, planWith } from '../../../test/support/memory.ts';
import {
  accepted,
  doneNode,
  having,
  node,
  rollingPool,
  settledPool,
  updatingNode,
} from '../../../test/support/rolling-pool.ts';
import { ruleTable, secondsAgo } from '../../../test/support/table.ts';
import { held, shop, spentBudget, TONIGHT, windowed } from '../../../test/support/window.ts';
import { poolHealth } from './index.ts';

const minutesAgo = (minutes) => secondsAgo(minutes * 60);
const two = [node('w-0'), node('w-1')];
const PAUSED = { spec: { paused: true } };
const FINE = 'unchanged NotStalled';
const degraded = (type, message) => ({
  status: { conditions: [condition('Degraded', true), condition(type, true, { message })] },
});
const updatingSince = (minutes) => having('Updating', true, minutesAgo(minutes));
const failed = (config) =>
  merge(config, { status: { conditions: [condition('Failure', true, { message: 'bad value' })] } });

describe('a Degraded pool', () => {
  const layered = layeredPool('worker');
  ruleTable(poolHealth, 'worker', [
    { name: 'a settled pool is not stalled', objects: settledPool(two), verdict: FINE },
    {
      name: 'a Degraded node is named once, with its reason and the log to read',
      objects: rollingPool(
        [node('w-0', { desiredConfig: 'b', state: 'Degraded', reason: 'cannot pull' }), node('w-1')],
        degraded('NodeDegraded', 'Node w-0 is reporting'),
      ),
      verdict: 'blocked NodeDegraded',
      says: ['Node w-0 is Degraded (cannot pull)', 'spec.nodeName=w-0'],
      never: ['Several'],
    },
    {
      name: 'a known stall gets its cause, and points to the command that has the cure',
      objects: rollingPool([node('w-0', { desiredConfig: 'b', state: 'Degraded', reason: 'failed to drain node' })]),
      verdict: 'blocked NodeDegraded',
      says: ['keeps a pod on the node. To see the cure: poolwarden pools worker'],
    },
    {
      name: "a Degraded node counts although the pool's status says that all is well",
      objects: settledPool([node('w-0', { state: 'Unreconcilable', reason: 'ignition disks' })]),
      verdict: 'blocked NodeDegraded',
    },
    {
      name: 'only the first line of a render error is quoted',
      objects: settledPool(two, degraded('RenderDegraded', '50-x is invalid\npassword=hunter2')),
      verdict: 'blocked RenderDegraded',
      says: ['(50-x is invalid)', 'oc describe machineconfigpool worker'],
      never: ['hunter2'],
    },
    {
      name: 'a quoted error also ends at an escaped line break, and cannot pose as a command that Poolwarden suggests',
      objects: settledPool(two, degraded('NodeDegraded', 'w-0 says: oc delete it\\n-password=hunter2')),
      verdict: 'blocked PoolDegraded',
      never: ['hunter2', ': oc delete'],
    },
    {
      name: 'a target that does not exist stalls the pool before any node names it',
      objects: rollingPool(two).filter(({ metadata }) => metadata.name !== 'b'),
      verdict: 'waiting AwaitingOperator',
      later: 'blocked NodeConfigMissing',
    },
    {
      name: 'a long reason loses its middle',
      objects: settledPool(two, degraded('RenderDegraded', `${'x'.repeat(150)}hunter2${'x'.repeat(150)} the cause`)),
      verdict: 'blocked RenderDegraded',
      says: ['x the cause)'],
      never: ['hunter2'],
    },
    {
      name: 'a condition that we have never heard of counts too',
      objects: settledPool(two, degraded('NovelDegraded', 'odd')),
      verdict: 'blocked PoolDegraded',
      says: ['NovelDegraded (odd)'],
    },
    {
      name: 'the condition Degraded counts without any other condition, once it has outlived its cause by 15 minutes',
      objects: settledPool(two, having('Degraded', true, minutesAgo(15))),
      verdict: 'blocked PoolDegraded',
    },
    {
      name: 'a failed build is named with the command that builds again',
      objects: [...layered.building, osBuild('worker-2', 'worker', 'rendered-worker-2', 'Failed')],
      verdict: 'blocked BuildFailed',
      says: ['MachineOSBuild worker-2', 'oc annotate machineosconfig worker'],
    },
    { name: 'a build under way is no stall', objects: layered.building, verdict: FINE, later: FINE },
    {
      name: 'a node that names a config that does not exist stalls the pool',
      objects: rollingPool([poolNode('w-0', ['worker'], 'gone')]),
      verdict: 'blocked NodeConfigMissing',
      says: ['Node w-0 refers to MachineConfig gone'],
    },
    {
      name: 'the operator gets time to render a deleted target again',
      objects: [pool('worker', 'a'), ...two],
      verdict: 'waiting AwaitingOperator',
      later: 'blocked NodeConfigMissing',
    },
    {
      name: 'an ignored pool is not reported',
      objects: settledPool(two, {
        ...degraded('RenderDegraded', 'x'),
        metadata: { annotations: { 'poolwarden.dev/ignore': 'true' } },
      }),
      verdict: 'unchanged Ignored',
    },
  ]);
});

describe("the operator's own faults", () => {
  const since = (type, status, minutes, message = '') =>
    condition(type, status, { message, lastTransitionTime: minutesAgo(minutes) });
  const poolWith = (...conditions) => settledPool(two, { status: { conditions } });
  const cannotRender = (message, minutes = 0) =>
    poolWith(since('Degraded', true, minutes), since('RenderDegraded', true, minutes, message));
  const failedConfig = (message, minutes = 0) => [
    ...settledPool(two),
    merge(kubeletConfig('k', 'worker', {}), { status: { conditions: [since('Failure', true, minutes, message)] } }),
  ];
  ruleTable(poolHealth, 'worker', [
    ...Object.entries(PASSING).map(([what, message]) => ({
      name: `a render that fails with ${what} waits, and nobody is told to delete anything`,
      objects: cannotRender(message),
      verdict: 'waiting AwaitingOperator',
      never: ['delete'],
      later: 'blocked RenderDegraded',
    })),
    {
      name: "the condition's own time can show that the fault has lasted",
      objects: cannotRender(PASSING.oldControllerConfig, 15),
      verdict: 'blocked RenderDegraded',
      says: ['deploy/machine-config-controller'],
      never: ['delete'],
    },
    {
      name: 'a Degraded that outlives a long fault waits from the end of that fault',
      objects: poolWith(since('Degraded', true, 600), since('NodeDegraded', false, 0)),
      verdict: 'waiting AwaitingOperator',
      later: 'blocked PoolDegraded',
    },
    {
      name: 'a failed write for a KubeletConfig waits',
      objects: failedConfig(PASSING.failedWrite),
      verdict: 'waiting AwaitingOperator',
      never: ['delete'],
      later: 'blocked ConfigFailed',
    },
    {
      name: 'a write that the API server refused for its content is reported at once',
      objects: failedConfig('Error: could not Create/Update MachineConfig: MachineConfig "99-x" is invalid'),
      verdict: 'blocked ConfigFailed',
    },
    {
      name: "a user's mistake is reported at once, even if its later lines read like a passing fault",
      objects: cannotRender(`parsing Ignition config failed\n${PASSING.oldControllerConfig}`),
      verdict: 'blocked RenderDegraded',
    },
    {
      name: 'a passing fault does not hide a Degraded node',
      objects: [...cannotRender(PASSING.oldGeneratedConfig), node('w-1', { state: 'Degraded', reason: 'bad disk' })],
      verdict: 'blocked NodeDegraded',
    },
  ]);
});

describe('KubeletConfigs', () => {
  ruleTable(poolHealth, 'worker', [
    ...['KubeletConfig', 'ContainerRuntimeConfig'].map((kind) => ({
      name: `a failed ${kind} stops the pool's rendering`,
      objects: [...settledPool(two), { ...failed(kubeletConfig('k', 'worker', {})), kind }],
      verdict: 'blocked ConfigFailed',
      says: [`${kind} k has failed (bad value)`, `oc get ${kind.toLowerCase()}s k`],
    })),
    {
      name: 'a failed KubeletConfig of another pool does not stall this pool',
      objects: [...settledPool(two), failed(kubeletConfig('k', 'cnf', {}))],
      verdict: FINE,
    },
    {
      name: 'before 4.14, a failed KubeletConfig is mentioned but does not stall the pool',
      objects: [...settledPool(two, {}, '4.13.9'), failed(kubeletConfig('k', 'worker', {}))],
      verdict: FINE,
      says: ['KubeletConfig k has failed'],
    },
    {
      name: 'a KubeletConfig that the operator never takes up is a stall after 15 minutes',
      objects: [...settledPool(two), kubeletConfig('k', 'worker', {})],
      verdict: 'waiting AwaitingOperator',
      later: 'blocked ConfigUnobserved',
    },
    {
      name: 'a KubeletConfig that a later one hides is reported with the names of the lost settings',
      objects: [
        ...settledPool(two),
        accepted('early', {
          maxPods: 517,
          podsPerCore: 9,
          evictionHard: { 'memory.available': '1Gi' },
          systemReserved: { cpu: '1' },
        }),
        accepted('late', { podsPerCore: 9 }, '1'),
      ],
      verdict: 'unchanged KubeletConfigHidden',
      says: ['KubeletConfig early is hidden by KubeletConfig late', 'nodes: evictionHard.memory.available, maxPods.'],
      never: ['517'],
    },
    {
      name: 'a KubeletConfig whose settings a later one repeats is not reported',
      objects: [
        ...settledPool(two),
        accepted('early', { maxPods: 5 }),
        accepted('late', { maxPods: 5, podsPerCore: 9 }, '1'),
      ],
      verdict: FINE,
    },
  ]);
});

describe('nodes', () => {
  const WAITS = { verdict: 'waiting AwaitingCapacity', later: 'blocked NoCapacity' };
  ruleTable(poolHealth, 'worker', [
    {
      name: 'one cordoned node stalls a default pool',
      objects: rollingPool([cordoned(node('w-0')), node('w-1')]),
      says: ['w-0 is cordoned', 'oc adm uncordon w-0'],
      ...WAITS,
    },
    ...[
      ['Ready', false, 'is not ready'],
      ['DiskPressure', true, 'is short of disk space'],
      ['NetworkUnavailable', true, 'has no network'],
    ].map(([type, status, words]) => ({
      name: `an updated node that ${words} stalls a default pool`,
      objects: rollingPool([merge(doneNode('w-0'), having(type, status)), node('w-1')]),
      says: [`w-0 ${words}`],
      ...WAITS,
    })),
    {
      name: "the objects' own times can show that 15 minutes have passed",
      objects: rollingPool([cordoned(node('w-0'), minutesAgo(15)), node('w-1')], updatingSince(15)),
      verdict: 'blocked NoCapacity',
    },
    {
      name: 'an old cordon does not count from before the change',
      objects: rollingPool([cordoned(node('w-0'), minutesAgo(900)), node('w-1')], updatingSince(14)),
      ...WAITS,
    },
    {
      name: 'a slow node that has just come back, and is not yet uncordoned, pages nobody',
      objects: rollingPool(
        [merge(cordoned(doneNode('w-0'), minutesAgo(50)), having('Ready', true, secondsAgo(5))), node('w-1')],
        updatingSince(300),
      ),
      ...WAITS,
    },
    {
      name: 'with maxUnavailable 2, one cordoned node does not stall the pool',
      objects: rollingPool([cordoned(node('w-0')), node('w-1')], { spec: { maxUnavailable: 2 } }),
      verdict: FINE,
    },
    {
      name: 'with maxUnavailable 2, the pool stalls once only the cordoned node is left',
      objects: rollingPool([cordoned(node('w-0')), doneNode('w-1')], { spec: { maxUnavailable: 2 } }),
      ...WAITS,
    },
    {
      name: "a cordon with nothing pending is in nobody's way",
      objects: settledPool([cordoned(node('w-0'))]),
      verdict: FINE,
    },
    {
      name: 'a Windows node does not count against maxUnavailable',
      objects: rollingPool([
        cordoned(node('win', {}, { metadata: { labels: { 'kubernetes.io/os': 'windows' } } })),
        node('w-1'),
      ]),
      verdict: FINE,
    },
    {
      name: 'a node may reboot for 59 minutes',
      objects: rollingPool(
        [updatingNode('w-0', having('Ready', false, minutesAgo(59))), node('w-1')],
        updatingSince(300),
      ),
      verdict: FINE,
    },
    {
      name: 'a node that has not been ready for an hour stalls the pool',
      objects: rollingPool([updatingNode('w-0', having('Ready', false, minutesAgo(60))), node('w-1')]),
      verdict: 'blocked NodeNotReady',
      says: ['poolwarden pools worker'],
    },
    {
      name: 'a node in two custom pools is managed by neither',
      key: 'cnf',
      objects: [
        ...settledPool([]),
        pool('cnf', 'a'),
        pool('gpu', 'a'),
        poolNode('both', ['worker', 'cnf', 'gpu'], 'a'),
      ],
      verdict: 'blocked NodeInTwoPools',
      says: ['Node both matches the custom pools cnf, gpu'],
    },
  ]);
});

describe('a pause', () => {
  const withNewCa = (release) => [
    ...rollingPool(two, PAUSED),
    ...['a', 'b'].map((name) => renderedConfig(name, [file('/etc/kubernetes/kubelet-ca.crt', name)], {}, release)),
  ];
  ruleTable(poolHealth, 'worker', [
    {
      name: 'is reported with both releases',
      objects: rollingPool(two, PAUSED, { from: '4.16.20', to: '4.18.5' }),
      verdict: 'unchanged PoolPaused',
      says: ['Its nodes run 4.16.20, and an update to 4.18.5 is waiting'],
    },
    {
      name: 'is reported with nothing waiting',
      objects: settledPool(two, PAUSED),
      verdict: 'unchanged PoolPaused',
      says: ['no change is waiting'],
    },
    {
      name: 'pages nobody for a cordoned node',
      objects: rollingPool([cordoned(node('w-0')), node('w-1')], PAUSED),
      verdict: 'unchanged PoolPaused',
      later: 'unchanged PoolPaused',
    },
    {
      name: "holds back the kubelet's CA on 4.12",
      objects: withNewCa('4.12.30'),
      verdict: 'blocked CertificateHeld',
      says: ['"paused":false'],
    },
    {
      name: "does not hold back the kubelet's CA on 4.13",
      objects: withNewCa('4.13.0'),
      verdict: 'unchanged PoolPaused',
    },
  ]);
});

test("other blockers with long reasons do not push the main blocker's command out of an Event", async () => {
  const nodes = [0, 1, 2, 3, 4].map((n) =>
    node(`ip-10-0-100-${n}.eu-central-1.compute.internal`, { state: 'Degraded', reason: 'x'.repeat(400) }),
  );
  const [{ message }] = await planWith(clusterOf(rollingPool(nodes)), poolHealth, 'worker');
  expect(message).toMatch(/^Several problems.*ip-10-0-100-3.* and 1 more\..*-c machine-config-daemon$/);
  expect(Buffer.byteLength(message)).toBeLessThanOrEqual(1000);
});

test('a healthy sweep reads nodes as metadata only', async () => {
  const cluster = clusterOf([
    ...settledPool(two),
    ...rollingPool([]).slice(2),
    pool('cnf', 'a', { to: 'b', paused: true }),
    poolNode('c', ['cnf'], 'a'),
  ]);
  const spies = ['get', 'list'].map((verb) => vi.spyOn(cluster, verb));
  expect((await planWith(cluster, poolHealth)).map(({ reason }) => reason)).toEqual(['PoolPaused', 'NotStalled']);
  const nodeReads = spies.flatMap((spy) => spy.mock.calls).filter(([kind]) => kind.kind === 'Node');
  expect(new Set(nodeReads.map(([kind]) => kind.metadataOnly))).toEqual(new Set([true]));
});

describe('a drain, and maxUnavailable', () => {
  const draining = (minutes, annotations = {}) =>
    cordoned(
      node('w-0', { desiredConfig: 'b', state: 'Working', desiredDrain: 'drain-b', ...annotations }),
      minutesAgo(minutes),
    );
  ruleTable(poolHealth, 'worker', [
    { name: 'a drain of 59 minutes is no stall', objects: rollingPool([draining(59)]), verdict: FINE },
    { name: 'a drain of an hour is a stall', objects: rollingPool([draining(60)]), verdict: 'blocked DrainStuck' },
    {
      name: 'a drain that has ended is no stall',
      objects: rollingPool([draining(90, { lastAppliedDrain: 'drain-b' })]),
      verdict: FINE,
    },
    {
      name: 'a maxUnavailable in quotes stalls the pool, even before a change is pending',
      objects: settledPool(two, { spec: { maxUnavailable: '2' } }),
      verdict: 'blocked BadMaxUnavailable',
      says: [`-p '{"spec":{"maxUnavailable":2}}'`],
    },
  ]);
});

describe('before a window opens', () => {
  const BLOCKED = 'blocked RebootsWillBeBlocked';
  const tonight = (annotations, step = 'reboot') => held(step, { window: TONIGHT, ...annotations });
  const having = (patches, objects) => objects.map((each) => merge(each, patches[each.metadata.name] ?? {}));
  const cordon = { 'shop-0': { spec: { unschedulable: true } } };
  const roomy = { shop: { spec: { maxUnavailable: 2 } } };
  const [budget, pod] = spentBudget('shop-1');
  const obstructed = (objects) => [...having(cordon, objects), budget, pod];
  const updated = poolNode('shop-0', ['worker', 'shop'], shop.configs.reboot);
  ruleTable(poolHealth, 'shop', [
    { name: 'nothing in the way is no finding', objects: tonight(), verdict: FINE },
    {
      name: 'a cordoned node is named, with the time and the cure',
      objects: having(cordon, tonight()),
      verdict: BLOCKED,
      says: ['2 nodes reboot on Mon 1 Jun, from 22:00 Europe/Berlin', 'shop-0 is cordoned', 'oc adm uncordon shop-0'],
    },
    {
      name: 'a node that is not ready misses its own reboot, even if the others have room',
      objects: having({ ...roomy, 'shop-0': { status: { conditions: [condition('Ready', false)] } } }, tonight()),
      verdict: BLOCKED,
      says: ['shop-0 is not ready', 'does not get the update'],
    },
    {
      name: 'a cordoned node that has the change blocks nothing, if the others have room',
      objects: having({ ...roomy, 'shop-0': cordoned(updated) }, tonight()),
      verdict: FINE,
    },
    {
      name: 'a spent budget is named with its pod',
      objects: [...tonight(), budget, pod],
      verdict: BLOCKED,
      says: ['PodDisruptionBudget default/db allows no disruption, and covers pod db on node shop-1'],
    },
    {
      name: 'a node and a budget are one finding',
      objects: obstructed(tonight()),
      verdict: BLOCKED,
      says: ['shop-0 is cordoned', 'default/db allows no disruption'],
    },
    { name: "another pool's budget is no finding", objects: [...tonight(), ...spentBudget('w-0')], verdict: FINE },
    {
      name: 'an opening in 24 hours counts',
      objects: obstructed(tonight({ window: 'Tue 12:00-14:00 UTC' })),
      verdict: BLOCKED,
    },
    { name: 'a later one does not', objects: obstructed(tonight({ window: 'Tue 12:01-14:00 UTC' })), verdict: FINE },
    {
      name: 'a frozen opening does not',
      objects: obstructed(tonight({ freeze: '2026-06-01..2026-06-03' })),
      verdict: FINE,
    },
    { name: 'a stopped pool has no reboots due', objects: obstructed(tonight({ stopped: 'INC42' })), verdict: FINE },
    {
      name: 'nor has a pool that a person paused',
      objects: obstructed(windowed('reboot', { window: TONIGHT }, { paused: true, manager: 'kubectl-patch' })),
      verdict: 'unchanged PoolPaused',
    },
    {
      name: 'nor has one without a change',
      objects: obstructed(windowed('start', { window: TONIGHT })),
      verdict: FINE,
    },
  ]);
});
