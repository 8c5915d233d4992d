import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toManifest } from '../../../cli/what-if/to-manifest.ts';
import { MCO } from '../../../sandbox/objects/core.ts';
import { kubeletConfig, pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { clusterOf } from '../../../test/support/memory.ts';
import { SEEDED } from '../../../test/support/property.ts';
import {
  cluster,
  config,
  costs,
  ignition,
  named,
  newChrony,
  object,
  readBack,
  snapshotOf,
  textFile,
  whatIf,
  withFiles,
} from '../../../test/support/what-if.ts';
import { readReport } from '../../pools/proposal/report.ts';

const SECRET = 'hunter2hunter2';
const PULL_SECRET = '/var/lib/kubelet/config.json';
const base64 = (bytes) => Buffer.from(bytes).toString('base64');
const message = { status: { conditions: [{ type: 'Degraded', status: 'True', reason: SECRET, message: SECRET }] } };
const PATHS = [
  ...[
    '/etc/x',
    PULL_SECRET,
    '/etc/kubernetes/kubelet.conf',
    '/etc/openshift/kubelet.conf.d/a.conf',
    '/etc/node-sizing-enabled.env',
  ],
  ...[
    '/etc/containers/registries.conf',
    '/etc/containers/policy.json',
    '/etc/containers/storage.conf',
    '/etc/crio/crio.conf.d/a',
  ],
];
const TEXTS = [
  ...[
    SECRET,
    `# ${SECRET}\n`,
    `token = "${SECRET}"\n`,
    `maxPods: 1\ntoken: ${SECRET}\n`,
    `size = "${SECRET}"`,
    `log_level = "${SECRET}"`,
  ],
  ...[`staticPodURLHeader: {a: [${SECRET}]}\nauthentication: {token: ${SECRET}}`, `SYSTEM_RESERVED_CPU=${SECRET}`],
  JSON.stringify({ transports: { docker: { a: [{ type: 'signedBy', keyData: SECRET }] } } }),
];
const SOURCES = [
  (text) => ({ source: `data:,${encodeURIComponent(text)}` }),
  (text) => ({ source: `data:,${text} ` }),
  (text) => ({ Source: `data:;base64,${base64(text)}` }),
  (text) => ({ source: `data:;base64,${base64(gzipSync(text))}`, compression: 'gzip' }),
  (text) => ({ source: text }),
  () => ({
    source: `https://u:${SECRET}@a.io`,
    httpHeaders: [{ name: 'a', value: SECRET }],
    verification: { hash: `sha512-${SECRET}` },
  }),
];
/** An object of each kind, with the secret wherever that kind is known to hold one. */
const OBJECTS = [
  config(
    'a',
    ignition({
      passwd: { users: [{ name: 'core', passwordHash: SECRET, sshAuthorizedKeys: [SECRET], gecos: SECRET }] },
    }),
  ),
  config(
    'a',
    ignition({
      systemd: {
        units: [
          { name: 'a.service', contents: `[A]\nb=${SECRET}`, dropins: [{ name: 'a.conf', contents: `[${SECRET}` }] },
        ],
      },
    }),
  ),
  config('a', {
    config: {
      ignition: { proxy: { httpProxy: `http://${SECRET}@a`, noProxy: [SECRET] } },
      storage: { luks: [{ keyFile: { source: SECRET } }] },
    },
  }),
  { ...pool('p', 'a'), ...message },
  {
    ...poolNode('n', ['worker'], 'a', { reason: SECRET }),
    spec: { providerID: SECRET, taints: [{ value: SECRET }] },
    ...message,
  },
  {
    ...kubeletConfig('k', 'worker', {
      staticPodURL: SECRET,
      evictionHard: { a: SECRET },
      tracing: { endpoint: SECRET },
    }),
    ...message,
  },
  object(`${MCO}/v1`, 'MachineOSConfig', 'o', { containerFile: [{ content: SECRET }] }),
  { ...object(`${MCO}/v1`, 'MachineOSBuild', 'b'), ...message },
  object(`${MCO}/v1`, 'ContainerRuntimeConfig', 'c', { containerRuntimeConfig: {} }),
  object('tuned.openshift.io/v1', 'Tuned', 't', {
    profile: [{ name: 'a', data: `[script]\na=${SECRET}\n[variables]\n${SECRET}=${SECRET}` }],
  }),
  object(
    'performance.openshift.io/v2',
    'PerformanceProfile',
    'p',
    { cpu: {} },
    { annotations: { 'kubeletconfig.experimental': `{"staticPodURL":"${SECRET}"}` } },
  ),
  object('config.openshift.io/v1', 'ClusterVersion', 'version', { clusterID: SECRET, upstream: SECRET }),
  object('config.openshift.io/v1', 'Image', 'cluster', { registrySources: {} }),
  object('config.openshift.io/v1', 'Proxy', 'cluster', { httpProxy: SECRET }),
  { ...object('v1', 'Secret', 'pull-secret'), data: { a: base64(SECRET) } },
  object(
    'v1',
    'Pod',
    'p',
    { containers: [{ env: [{ name: SECRET, value: SECRET }] }] },
    { namespace: 'openshift-machine-config-operator', labels: { 'k8s-app': 'machine-config-operator' } },
  ),
];
const ANNOTATIONS = [
  'a',
  'kubectl.kubernetes.io/last-applied-configuration',
  `${MCO}/note`,
  'poolwarden.dev/note',
  'performance.openshift.io/a',
];

/** Every map of an object in which a new field can be planted. Labels are readable, as the manual says. */
function placesIn(value, key = '') {
  if (typeof value !== 'object' || !value || /labels$|^nodeSelector$|^annotations$/i.test(key)) return [];
  return [
    ...(Array.isArray(value) ? [] : [value]),
    ...Object.entries(value).flatMap(([name, field]) => placesIn(field, name)),
  ];
}

/** The text, with all that is encoded in it. */
function unpacked(text) {
  const parts = [...text.matchAll(/base64,([\w+/=]+)/g)].map(([, encoded]) => Buffer.from(encoded, 'base64'));
  return [text, ...parts.map((bytes) => (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes))].join('\n');
}

test('no planted secret appears in a snapshot', async () => {
  const inFile = fc
    .tuple(...[PATHS, TEXTS, SOURCES].map((choices) => fc.constantFrom(...choices)))
    .map(([path, text, encode]) => config('a', withFiles({ path, contents: encode(text) })));
  const way = fc.tuple(
    fc.oneof(inFile, fc.constantFrom(...OBJECTS)),
    fc.nat(),
    fc.constantFrom(...ANNOTATIONS),
    fc.constantFrom(SECRET, [SECRET], { deep: SECRET }),
  );
  const property = fc.asyncProperty(way, async ([given, place, annotation, value]) => {
    const planted = structuredClone(given);
    const places = placesIn(planted);
    places[place % places.length].planted = value;
    planted.metadata.annotations = {
      ...planted.metadata.annotations,
      [annotation]: JSON.stringify({ ...planted, note: SECRET }),
    };
    const text = unpacked(await snapshotOf(clusterOf([pool('worker', 'a'), planted])));
    for (const form of [SECRET, base64(SECRET).slice(0, 16)]) expect(text).not.toContain(form);
    if (!['Proxy', 'Secret'].includes(given.kind)) expect(JSON.parse(text.split('\n')[0]).items.length).toBe(2);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 2000 });
});

const secrets = config(
  '40-secrets',
  ignition({
    storage: { files: [textFile(PULL_SECRET, SECRET)] },
    passwd: { users: [{ name: 'core', passwordHash: SECRET }] },
  }),
  'none',
);

test('the tokens of the pull secret and of a password cannot be tested against a guess', async () => {
  const [one, other] = await Promise.all(
    [0, 1].map(async () => JSON.parse(await snapshotOf(clusterOf([...cluster, secrets]))).items),
  );
  const [first, second] = [one, other].map((items) => named(items, '40-secrets').spec.config);
  expect(first.storage).not.toEqual(second.storage);
  expect(first.passwd).not.toEqual(second.passwd);
  expect(named(one, '50-chrony')).toEqual(named(other, '50-chrony'));
});

test('a proposal that writes such a secret is unknown, unless the base has the same', async () => {
  const forWorkers = { ...secrets, metadata: { name: '40-secrets', labels: { [`${MCO}/role`]: 'worker' } } };
  const ask = (base) => whatIf([...cluster, forWorkers], [forWorkers], { base, viaSnapshot: true });
  expect((await ask(undefined)).worker.warnings.map(({ reason }) => reason)).toContain('UnknownCost');
  expect(costs(await ask([forWorkers]))[1]).toBe('nothing');
});

test('a snapshot of format 1 is read whole', async () => {
  const stored = readBack(readFileSync(new URL('../../../test/upgrade/snapshot-1.json', import.meta.url), 'utf8'));
  const ask = async (proposed) => {
    const { pools } = await readReport(
      { objects: [toManifest(proposed, 'a', 'a')], deletions: [], remarks: [] },
      stored,
      null,
    );
    return [pools.at(-1).exact, pools.at(-1).forecast?.reboot];
  };
  expect(await ask(named(cluster, '50-chrony'))).toEqual([true, undefined]);
  expect(await ask(newChrony)).toEqual([true, true]);
  expect(await ask(kubeletConfig('same', 'worker', { maxPods: 500 }))).toEqual([true, undefined]);
});

test.each([
  [{ version: 2 }, 'a later release'],
  [{ takenAt: undefined }, 'malformed at takenAt'],
])('a snapshot with %j is refused', async (patch, words) => {
  const text = JSON.stringify({ ...JSON.parse(await snapshotOf(clusterOf(cluster))), ...patch });
  expect(() => readBack(text)).toThrow(words);
});

test('a snapshot is not mixed with other objects', async () => {
  const parts = [await snapshotOf(clusterOf(cluster)), JSON.stringify(newChrony)];
  for (const order of [parts, parts.toReversed()])
    expect(() => readBack(order.join('\n---\n'))).toThrow('must be the only input');
});

test('the time of a snapshot may have an offset, as after another tool has saved the file', async () => {
  const takenAt = '2027-01-02T03:04:05+05:30';
  const saved = { ...JSON.parse(await snapshotOf(clusterOf(cluster))), takenAt };
  expect(readBack(JSON.stringify(saved)).snapshot.takenAt).toBe(takenAt);
});
