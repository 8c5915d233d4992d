import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import {
  condition,
  disruptionPolicies,
  file,
  imageNamed,
  kubeletConf,
  osBuild,
  osConfig,
  PASSING,
  pool,
  poolNode,
  RESTART_CHRONY,
  renderedConfig,
} from '../../../sandbox/objects/machine-config.ts';
import { engineBench } from '../../../test/support/engine-bench.ts';
import { merge } from '../../../test/support/memory.ts';
import { having } from '../../../test/support/rolling-pool.ts';
import { ruleTable } from '../../../test/support/table.ts';
import { rollout } from './index.ts';

const OLD = imageNamed('old');
const NEW = imageNamed('new');
const REGISTRIES = '/etc/containers/registries.conf';
const policies = disruptionPolicies({
  files: [
    RESTART_CHRONY,
    { path: REGISTRIES, actions: [{ type: 'Special' }] },
    { path: '/etc/app', actions: [{ type: 'Drain' }, { type: 'DaemonReload' }] },
    { path: '/etc/app/quiet', actions: [{ type: 'None' }] },
  ],
  units: [{ name: 'web.service', actions: [{ type: 'Reload', reload: { serviceName: 'web.service' } }] }],
  sshkey: { actions: [{ type: 'None' }] },
});
const chrony = [file('/etc/chrony.conf', 'secret')];
const EXTENSION = { extensions: ['usbguard'] };
// Clusters store the hash, so its recipe is pinned here.
const hashOf = (spec = {}) =>
  createHash('sha256')
    .update(JSON.stringify({ osImageURL: '', kernelType: 'default', extensions: [], kernelArguments: [], ...spec }))
    .digest('hex')
    .slice(0, 20);

const pending = pool('worker', 'a', { to: 'b' });
const started = poolNode('n', ['worker'], 'a', { desiredConfig: 'b', state: 'Working' });
const plain = (files, spec?) => [policies, renderedConfig('a'), renderedConfig('b', files, spec), pending];
const ignition = (config) => [...plain([]), merge(renderedConfig('b'), { spec: { config } })];
const layered = (files, spec?, release?) => [
  ...plain([]),
  renderedConfig('b', files, spec, release),
  osConfig('worker', OLD),
  osBuild('old', 'worker', 'a', 'Succeeded', OLD),
  poolNode('n', ['worker'], 'a', { currentImage: OLD }),
];
const registries = (before, after) => [
  ...plain([file(REGISTRIES, after)]),
  renderedConfig('a', [file(REGISTRIES, before)]),
];
const quay = (more = '') => `unqualified-search-registries = ["a"]\n[[registry]]\nlocation = "quay.io"\n${more}`;

const REBOOTS = { drain: true, reboot: true, actions: ['Reboot'] };
const forecast = (fields) =>
  JSON.stringify({
    from: 'a',
    to: 'b',
    imageHash: hashOf(),
    rebuild: false,
    drain: false,
    reboot: false,
    actions: ['None'],
    causes: [],
    ready: true,
    waitingFor: null,
    ...fields,
  });
const patch = (annotations, spec?, name = 'worker') => [
  [`patch MachineConfigPool ${name}`, { metadata: { annotations: prefixed(annotations) }, spec }],
];
const prefixed = (annotations) =>
  Object.fromEntries(Object.entries(annotations).map(([name, value]) => [`poolwarden.dev/${name}`, value]));
const foresees = (fields, verdict = 'planned ForecastUpdated') => ({
  verdict,
  writes: patch({ rollout: forecast(fields) }),
});
const refuses = (...causes) =>
  foresees({ actions: ['Unreconcilable'], causes, unreconcilable: true }, 'blocked Unreconcilable');

const BUILT = { imageHash: hashOf(EXTENSION), rebuild: true, ...REBOOTS, causes: ['extensions'] };
const awaiting = (waitingFor) => ({ ...BUILT, ready: false, waitingFor });
const BUILDING = forecast(awaiting('build new to finish'));
const building = [...layered([], EXTENSION), osBuild('new', 'worker', 'b', 'Building')];
const built = [
  ...layered([], EXTENSION),
  osBuild('new', 'worker', 'b', 'Succeeded', NEW),
  osConfig('worker', NEW, 'new'),
];
const marker = (fields = {}) => JSON.stringify({ target: 'b', release: '4.20.1', ...fields });
const holdManagedBy = (manager) => ({
  manager,
  fieldsV1: { 'f:spec': { 'f:paused': {} }, 'f:metadata': { 'f:annotations': { 'f:poolwarden.dev/hold': {} } } },
});
const optedIn = (annotations = {}, paused = false, base = pending) =>
  merge(base, {
    metadata: {
      annotations: prefixed({ 'hold-until-image-ready': 'true', ...annotations }),
      managedFields: [holdManagedBy('poolwarden')],
    },
    spec: { paused },
  });
const held = (annotations = {}) => optedIn({ hold: marker(), rollout: BUILDING, ...annotations }, true);
const asAlpha = (object, spec, status) => ({
  ...object,
  apiVersion: 'machineconfiguration.openshift.io/v1alpha1',
  spec,
  status,
});

ruleTable(rollout, 'worker', [
  {
    name: 'a file with no policy reboots',
    objects: plain([kubeletConf({})]),
    ...foresees({ ...REBOOTS, causes: ['/etc/kubernetes/kubelet.conf'] }),
    says: ['In pool worker, 2 nodes will drain and reboot, because kubelet.conf changed'],
  },
  {
    name: "a file with a policy takes the policy's action",
    objects: plain(chrony),
    ...foresees({ actions: ['Restart chronyd.service'], causes: ['/etc/chrony.conf'] }),
  },
  {
    name: 'a policy for a directory covers what is below it',
    objects: plain([file('/etc/app/x/y', '')]),
    ...foresees({ drain: true, actions: ['Drain', 'DaemonReload'], causes: ['/etc/app/x/y'] }),
  },
  {
    name: 'the policy with the longest path wins',
    objects: plain([file('/etc/app/quiet/y', '')]),
    ...foresees({ causes: ['/etc/app/quiet/y'] }),
  },
  {
    name: 'a policy for /etc/app does not cover /etc/apple, and a reboot replaces every other action',
    objects: plain([...chrony, file('/etc/kube', ''), file('/etc/apple', '')]),
    ...foresees({ ...REBOOTS, causes: ['/etc/apple', '/etc/kube', '/etc/chrony.conf'] }),
  },
  {
    name: 'a removed file counts',
    objects: [...plain([]), renderedConfig('a', chrony)],
    ...foresees({ actions: ['Restart chronyd.service'], causes: ['/etc/chrony.conf'] }),
  },
  {
    name: 'units and SSH keys have policies too, and the action None is dropped beside another action',
    objects: ignition({
      systemd: { units: [{ name: 'web.service' }] },
      passwd: { users: [{ name: 'core', sshAuthorizedKeys: ['key'] }] },
    }),
    ...foresees({ actions: ['Reload web.service'], causes: ['web.service', 'passwd'] }),
  },
  {
    name: 'an empty kernel type is the default one',
    objects: plain([], { kernelType: 'default', kernelArguments: null }),
    ...foresees({}),
  },
  {
    name: 'a kernel argument reboots, but a pool that is not layered never rebuilds',
    objects: plain([], { kernelArguments: ['nosmt'] }).slice(1),
    ...foresees({ imageHash: hashOf({ kernelArguments: ['nosmt'] }), ...REBOOTS, causes: ['kernelArguments'] }),
  },
  {
    name: 'without policies, the cost of a file is unknown',
    objects: plain(chrony).slice(1),
    ...foresees({ drain: null, reboot: null, actions: [], causes: ['/etc/chrony.conf'] }),
    says: ['may drain'],
  },
  {
    name: 'with stale policies, the cost of a file is unknown',
    objects: [...plain(chrony), merge(policies, { metadata: { generation: 2 } })],
    ...foresees({ drain: null, reboot: null, actions: [], causes: ['/etc/chrony.conf'] }),
  },
  {
    name: 'the forecast lists at most 20 causes',
    objects: plain(Array.from({ length: 500 }, (_, n) => file(`/f${100 + n}`, ''))),
    ...foresees({ ...REBOOTS, causes: [...Array.from({ length: 20 }, (_, n) => `/f${100 + n}`), 'and 480 more'] }),
  },
  ...[
    ['a digest-only mirror', quay('[[registry.mirror]]\nlocation = "m"\npull-from-mirror = "digest-only"'), false],
    ['an appended search registry', quay().replace('"a"', '"a", "b"'), false],
    ['a mirror for tags', quay('[[registry.mirror]]\nlocation = "m"'), true],
    ['a search registry put first', quay().replace('"a"', '"b", "a"'), true],
    ['a blocked registry', quay('blocked = true'), true],
    ['a removed registry', 'unqualified-search-registries = ["a"]', true],
  ].map(([what, after, drain]) => ({
    name: `registries.conf with ${what} ${drain ? 'needs a' : 'needs no'} drain`,
    objects: registries(quay(), after),
    ...foresees({ drain, actions: ['Reload crio.service', ...(drain ? ['Drain'] : [])], causes: [REGISTRIES] }),
  })),
  { name: 'FIPS is unreconcilable', objects: plain(chrony, { fips: true }), ...refuses('fips') },
  {
    name: 'links, users other than core, and appends are unreconcilable',
    objects: ignition({
      storage: { links: [{ path: '/l' }], files: [{ path: '/f', append: [{}] }] },
      passwd: { users: [{ name: 'bob' }] },
    }),
    ...refuses('storage.links', 'user bob', '/f (append)'),
  },
  {
    name: 'a node left on a third config is compared from there',
    objects: [
      ...plain(chrony),
      renderedConfig('c', [file('/x', '')]),
      poolNode('n', ['worker'], 'c'),
      poolNode('done', ['worker'], 'b'),
    ],
    ...foresees({ ...REBOOTS, causes: ['/x', '/etc/chrony.conf'] }),
    says: ['1 node will'],
  },
  {
    name: 'a node that has started is counted apart from those that will',
    objects: [...plain([kubeletConf({})]), started, poolNode('m', ['worker'], 'a'), poolNode('o', ['worker'], 'a')],
    ...foresees({ ...REBOOTS, causes: ['/etc/kubernetes/kubelet.conf'] }),
    says: ['In pool worker, 2 nodes will drain and reboot, because kubelet.conf changed. 1 more has already started.'],
  },
  {
    name: 'a pause does not hold the last node, once it has started',
    objects: [...plain([kubeletConf({})]), merge(pending, { spec: { paused: true } }), started],
    ...foresees({ ...REBOOTS, causes: ['/etc/kubernetes/kubelet.conf'] }),
    says: ['In pool worker, the 1 node that has already started will drain and reboot'],
  },
  {
    name: 'a rollback in mid-rollout is pending too',
    objects: [
      ...plain(chrony),
      merge(pending, { spec: { configuration: { name: 'a' } } }),
      poolNode('n', ['worker'], 'b'),
    ],
    ...foresees({ to: 'a', actions: ['Restart chronyd.service'], causes: ['/etc/chrony.conf'] }),
  },
  {
    name: 'a node that is on its way to a withdrawn config reboots twice',
    objects: [
      ...plain([kubeletConf({})]),
      merge(pending, { spec: { configuration: { name: 'a' } } }),
      poolNode('n', ['worker'], 'a', { desiredConfig: 'b', state: 'Working' }),
      poolNode('other', ['worker'], 'a'),
    ],
    ...foresees({ to: 'a', ...REBOOTS, causes: ['/etc/kubernetes/kubelet.conf'] }),
    says: ['1 node will drain and reboot', 'Node n will reboot twice'],
  },
  {
    name: 'a node that refused a withdrawn config has applied nothing of it',
    objects: [
      ...plain(chrony),
      renderedConfig('bad', [], { fips: true }),
      poolNode('n', ['worker'], 'a', { desiredConfig: 'bad', state: 'Degraded' }),
    ],
    ...foresees({ actions: ['Restart chronyd.service'], causes: ['/etc/chrony.conf'] }),
  },
  {
    name: 'a single node is never drained',
    objects: [...plain([file('/x', '')]), poolNode('n', ['worker'], 'a', { controlPlaneTopology: 'SingleReplica' })],
    ...foresees({ ...REBOOTS, drain: false, causes: ['/x'] }),
    says: ['will reboot, with no drain'],
  },
  {
    name: "nothing is pending once every node has the config, though the pool's status lags",
    objects: [...plain(chrony), poolNode('m', ['worker'], 'b'), poolNode('n', ['worker'], 'b')],
    verdict: 'unchanged NothingPending',
  },
  {
    name: 'the forecast goes when nothing is pending',
    objects: [optedIn({ rollout: forecast({}) }, false, pool('worker', 'b'))],
    verdict: 'planned ForecastRemoved',
    writes: patch({ rollout: null }),
  },
  {
    name: 'a missing config gives no forecast',
    objects: [pending, renderedConfig('a')],
    verdict: 'waiting RenderedConfigMissing',
    later: 'blocked RenderedConfigOverdue',
  },

  {
    name: 'layered: a config-only change reuses the image, and is not held',
    objects: [...layered(chrony), optedIn()],
    ...foresees({
      actions: ['Restart chronyd.service'],
      causes: ['/etc/chrony.conf'],
      ready: false,
      waitingFor: 'a build for b',
    }),
  },
  {
    name: 'layered: before 4.20, a config-only change rebuilds and reboots',
    objects: layered(chrony, {}, '4.19.9'),
    ...foresees({ rebuild: true, ...REBOOTS, causes: ['/etc/chrony.conf'], ready: false, waitingFor: 'a build for b' }),
  },
  {
    name: 'layered: release 5.0 counts as later than 4.20, so the image is reused',
    objects: layered([], {}, '5.0.0'),
    ...foresees({ ready: false, waitingFor: 'a build for b' }),
  },
  {
    name: "layered: the previous config's build does not make the image ready",
    objects: building,
    ...foresees(awaiting('build new to finish')),
  },
  {
    name: 'layered: the image is not ready until the MachineOSConfig names the digest of its build',
    objects: [...built, osConfig('worker', OLD, 'new')],
    ...foresees(awaiting('MachineOSConfig worker to name the image of build new')),
  },
  {
    name: 'layered: the image is ready once its build has succeeded and the MachineOSConfig names it',
    objects: built,
    ...foresees(BUILT),
  },
  {
    name: 'layered: a ready image is recognised from the field names of v1alpha1',
    objects: [
      ...built,
      asAlpha(osConfig('worker'), { machineConfigPool: { name: 'worker' } }, { currentImagePullspec: NEW }),
      asAlpha(
        osBuild('new', '', ''),
        { desiredConfig: { name: 'b' }, machineOSConfig: { name: 'worker' } },
        { finalImagePullspec: NEW, conditions: [condition('Succeeded', true)] },
      ),
    ],
    ...foresees(BUILT),
  },
  {
    name: 'layered: an image that the nodes already run causes no reboot',
    objects: [...layered([], { osImageURL: 'base2' }), osBuild('new', 'worker', 'b', 'Succeeded', OLD)],
    ...foresees({ imageHash: hashOf({ osImageURL: 'base2' }), rebuild: true }),
  },
  {
    name: 'layered: a new image causes a reboot, although the configs agree',
    objects: [...built, renderedConfig('b')],
    ...foresees({ ...REBOOTS, causes: ['image'] }),
  },
  {
    name: 'layered: an edited Containerfile is a pending change',
    objects: [...layered([]), pool('worker', 'a'), osBuild('new', 'worker', 'a', 'Building')],
    ...foresees({
      to: 'a',
      rebuild: true,
      ...REBOOTS,
      causes: ['image'],
      ready: false,
      waitingFor: 'build new to finish',
    }),
  },
  {
    name: 'layered: a settled pool has no forecast',
    objects: [...layered([]), pool('worker', 'a')],
    verdict: 'unchanged NothingPending',
  },
  {
    name: 'layered: a current build that does not exist blocks',
    objects: [...building, osConfig('worker', OLD, 'ghost')],
    ...foresees(awaiting('build new to finish'), 'blocked BuildMissing'),
    says: ['ghost'],
  },

  {
    name: 'hold: pause, marker and forecast go in one patch',
    objects: [...building, optedIn()],
    verdict: 'planned PoolHeld',
    writes: patch({ rollout: BUILDING, hold: marker() }, { paused: true }),
  },
  {
    name: 'hold: a held pool waits for its image',
    objects: [...building, held()],
    verdict: 'waiting AwaitingImage',
    later: 'waiting AwaitingImage',
  },
  {
    name: 'hold: the pause is lifted when the image is ready',
    objects: [...built, held()],
    verdict: 'planned HoldReleased',
    writes: patch({ rollout: forecast(BUILT), hold: null }, { paused: false }),
  },
  {
    name: 'hold: the pause is lifted when the opt-in is removed',
    objects: [...building, held({ 'hold-until-image-ready': null })],
    verdict: 'planned HoldReleased',
    writes: patch({ hold: null }, { paused: false }),
  },
  {
    name: 'hold: the pause is lifted when the MachineOSConfig is deleted',
    objects: [...plain([], EXTENSION), held()],
    verdict: 'planned HoldReleased',
    writes: patch({ rollout: forecast({ ...BUILT, rebuild: false }), hold: null }, { paused: false }),
  },
  {
    name: 'hold: the marker follows a new target of the same release',
    objects: [...building, held({ hold: marker({ target: 'earlier' }) })],
    verdict: 'planned PoolHeld',
    writes: patch({ hold: marker() }),
  },
  {
    name: 'hold: after a failed build the pool stays paused',
    objects: [...building, osBuild('new', 'worker', 'b', 'Failed'), held()],
    ...foresees(awaiting('a new build, as new is Failed'), 'blocked BuildFailed'),
    says: ['stays paused'],
  },
  {
    name: "hold: someone else's pause gets no marker",
    objects: [...building, optedIn({ rollout: BUILDING }, true)],
    verdict: 'waiting AwaitingImage',
    later: 'waiting AwaitingImage',
  },
  { name: "hold: someone else's pause is not lifted", objects: [...built, optedIn({}, true)], ...foresees(BUILT) },
  {
    name: 'hold: a pool that someone unpauses is not paused again',
    objects: [...building, optedIn({ hold: marker(), rollout: BUILDING })],
    verdict: 'planned HoldYielded',
    writes: patch({ hold: marker({ yielded: true }) }),
  },
  {
    name: 'hold: a pause that someone sets after unpausing a held pool is not lifted',
    objects: [...built, held({ hold: marker({ yielded: true }) })],
    ...foresees(BUILT),
  },
  {
    name: 'hold: after someone has unpaused the pool, its next target is held again',
    objects: [...building, optedIn({ hold: marker({ target: 'earlier', yielded: true }), rollout: BUILDING })],
    verdict: 'planned PoolHeld',
    writes: patch({ hold: marker() }, { paused: true }),
  },
  {
    name: 'hold: a changed release keeps the pause',
    objects: [...built, held({ hold: marker({ target: 'earlier', release: '4.20.0' }) })],
    ...foresees(BUILT, 'blocked ReleaseChanged'),
  },
  {
    name: 'hold: a marker that cannot be read keeps the pause',
    objects: [...built, held({ hold: '?' })],
    ...foresees(BUILT, 'blocked HoldStranded'),
  },
  {
    name: 'hold: a pool that upgrades need is never paused',
    objects: [
      ...building,
      merge(optedIn({ rollout: BUILDING }), {
        metadata: { labels: { 'operator.machineconfiguration.openshift.io/required-for-upgrade': '' } },
      }),
    ],
    verdict: 'waiting AwaitingImage',
    later: 'waiting AwaitingImage',
  },
  ...['master', 'arbiter'].map((name) => ({
    name: `hold: pool ${name} is never paused, and the message says why`,
    says: ['does nothing on this pool. Poolwarden never pauses a pool of the control plane'],
    key: name,
    objects: [
      ...building,
      osConfig(name, OLD),
      osBuild('new', name, 'b', 'Building'),
      optedIn({ rollout: BUILDING }, false, pool(name, 'a', { to: 'b' })),
    ],
    verdict: 'waiting AwaitingImage',
    later: 'waiting AwaitingImage',
  })),
  {
    name: 'hold: an opt-in on pool master is reported even with nothing pending',
    key: 'master',
    objects: [optedIn({}, false, pool('master', 'a'))],
    verdict: 'unchanged HoldNotPossible',
    says: ['does nothing'],
  },
  {
    name: 'hold: the opt-in may be in any letter case',
    objects: [...building, optedIn({ 'hold-until-image-ready': 'True', rollout: BUILDING })],
    verdict: 'planned PoolHeld',
    writes: patch({ hold: marker() }, { paused: true }),
  },
  {
    name: 'hold: an opt-in that is neither true nor false stops every write, so the pause stays',
    objects: [...built, held({ 'hold-until-image-ready': 'yes' })],
    verdict: 'blocked BadAnnotation',
    says: ['must be true or false', 'To unpause the pool yourself'],
  },
  ...Object.entries({ 'by the tool that restored it': [holdManagedBy('velero-server')], 'by nobody': [] }).map(
    ([how, managedFields]) => ({
      name: `hold: a held pool whose fields are managed ${how} is blocked, and keeps its marker`,
      objects: [...built, merge(held(), { metadata: { managedFields } })],
      ...foresees(BUILT, 'blocked HoldStranded'),
      says: ['restored from a backup'],
    }),
  ),
  {
    name: "hold: a built image that the MachineOSConfig never names is the operator's next step",
    objects: [
      ...built,
      osConfig('worker', OLD, 'new'),
      held({ rollout: forecast(awaiting('MachineOSConfig worker to name the image of build new')) }),
    ],
    verdict: 'waiting AwaitingImage',
    later: 'blocked ImageNotNamed',
  },
  {
    name: 'hold: a held pool that is ignored is blocked, with the command that unpauses it',
    objects: [...built, held({ ignore: 'true' })],
    verdict: 'blocked HoldStranded',
    says: ['oc patch machineconfigpool worker'],
  },
  {
    name: 'hold: a held pool is blocked in observe mode',
    env: { MODE: 'observe' },
    objects: [...building, held()],
    verdict: 'blocked HoldStranded',
  },
  {
    name: 'while the operator cannot render for a moment, nobody is told that nothing is pending',
    objects: [
      renderedConfig('a'),
      merge(pool('worker', 'a'), {
        status: { conditions: [condition('RenderDegraded', true, { message: PASSING.oldControllerConfig })] },
      }),
    ],
    verdict: 'waiting NotYetRendered',
    later: 'waiting NotYetRendered',
  },
  {
    name: "a node that has just joined is pending, although the pool's status still says that all is updated",
    objects: [...plain([]), pool('worker', 'b'), poolNode('old', ['worker'], 'b'), poolNode('new', ['worker'], 'a')],
    ...foresees({ from: 'b' }),
  },
  {
    name: 'a remote source fails on the first node, after its drain',
    objects: plain([{ path: '/etc/a', contents: { source: 'https://example.com/a' } }]),
    ...foresees(
      { ...REBOOTS, actions: ['Unreconcilable'], causes: ['/etc/a (source is not a data URL)'], unreconcilable: true },
      'blocked Unreconcilable',
    ),
  },
  {
    name: 'a file below /usr cannot be written',
    objects: plain([file('/usr/bin/tool', 'x')]),
    ...foresees({ ...REBOOTS, causes: ['/usr/bin/tool'] }, 'blocked ReadOnlyPath'),
  },
  ...[
    ['4.16.9', { ...REBOOTS, causes: ['the order of the units'] }],
    ['4.17.0', {}],
  ].map(([release, cost]) => ({
    name: `on ${release}, the same units in another order cost ${cost.actions ?? 'nothing'}`,
    objects: [
      pending,
      ...[
        ['a', 'x', 'y'],
        ['b', 'y', 'x'],
      ].map(([name, ...units]) =>
        merge(renderedConfig(name, [], {}, release), {
          spec: { config: { systemd: { units: units.map((unit) => ({ name: `${unit}.service` })) } } },
        }),
      ),
    ],
    ...foresees(cost),
  })),
  {
    name: 'an ignored pool gets no forecast',
    objects: [...building, optedIn({ ignore: 'true' })],
    verdict: 'unchanged Ignored',
  },
  {
    name: 'hold: a pause that someone else has also applied is not lifted',
    objects: [
      ...built,
      merge(held(), {
        metadata: {
          managedFields: ['poolwarden', 'argocd'].map((manager) => ({
            manager,
            fieldsV1: { 'f:spec': { 'f:paused': {} } },
          })),
        },
      }),
    ],
    verdict: 'planned HoldYielded',
    writes: patch({ rollout: forecast(BUILT), hold: marker({ yielded: true }) }),
  },
  {
    name: 'hold: the pause stays while the current build is missing',
    objects: [...built, osConfig('worker', NEW, 'ghost'), held()],
    ...foresees(BUILT, 'blocked BuildMissing'),
  },
  {
    name: 'hold: after an upgrade, the suggested command marks the new target as yielded',
    objects: [...building, held({ hold: marker({ target: 'earlier', release: '4.20.0' }) })],
    verdict: 'blocked ReleaseChanged',
    says: [JSON.stringify(marker({ yielded: true }))],
  },
]);

test.each([
  ['eight nodes, each of which another replaces', (round) => [`n${round}`, undefined], ['ForecastUpdated']],
  ['one node, eight times', (round) => ['n', `2026-06-01T12:0${round}:00Z`], ['ForecastUpdated']],
  ['nothing, while something removes the forecast', () => ['n', undefined], ['ForecastUpdated', 'BudgetSpent']],
])('the budget allows for joins, and not for a fight: %s', async (_, joining, wanted) => {
  const { cluster, engine } = engineBench(rollout, plain([]));
  const reasons = new Set();
  for (let round = 0; round < 8; round++) {
    const [name, updatedAt] = joining(round);
    cluster.objects = cluster.objects.filter(({ kind }) => !['Node', 'MachineConfigPool'].includes(kind));
    cluster.put(merge(pool('worker', 'b', { nodes: 1 }), having('Updated', true, updatedAt)));
    cluster.put(poolNode(name, ['worker'], 'a')).metadata.uid = name;
    reasons.add((await engine.runByHand({ name: 'worker' })).results[0].reason);
  }
  expect([...reasons]).toEqual(wanted);
});
