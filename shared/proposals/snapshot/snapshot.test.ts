import { scryptSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { toManifest } from '../../../cli/what-if/read-files.ts';
import { kubeletConfig, MCO, pool, poolNode } from '../../../sandbox/objects/machine-config.ts';
import { argumentsWith } from '../../../test/support/credentials.ts';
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
  said,
  smallCluster,
  snapshotOf,
  textFile,
  whatIf,
  withFiles,
} from '../../../test/support/what-if.ts';
import { FileReader } from '../../cluster/file-reader.ts';
import { OsConfigs } from '../../openshift/layering.ts';
import { readReport } from '../report/report.ts';
import { readSnapshot } from './take.ts';
import { scryptFor } from './tokens.ts';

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
  config('a', { osImageURL: `https://me:${SECRET}@a.io/os` }),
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
/** Each gives an object that has a kernel argument. */
const CARRIERS = [
  (argument) => config('a', { kernelArguments: ['nosmt', argument] }),
  (argument) => config('a', ignition({ kernelArguments: { shouldExist: [argument], ShouldNotExist: [argument] } })),
  (argument) => object('performance.openshift.io/v2', 'PerformanceProfile', 'p', { additionalKernelArgs: [argument] }),
  (argument) =>
    object('tuned.openshift.io/v1', 'Tuned', 't', {
      profile: [{ name: 'a', data: `[bootloader]\ncmdline_a=+${argument}` }],
    }),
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
  const inArguments = fc
    .tuple(fc.constantFrom(...argumentsWith(SECRET)), fc.constantFrom(...CARRIERS))
    .map(([argument, carry]) => carry(argument));
  const way = fc.tuple(
    fc.oneof(inFile, inArguments, fc.constantFrom(...OBJECTS)),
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
    if (place % 2) planted.metadata.annotations[ANNOTATIONS[1]] = JSON.stringify(given);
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

const idIn = (items, name) => /id=(\w+)/.exec(JSON.stringify(named(items, name)))[1];
const proxyFile = (password) => textFile('/etc/mco/proxy.env', `HTTP_PROXY=http://me:${password}@proxy`);
const annotations = { [`${MCO}/generated-by-controller-version`]: 'v1' };
const template = config('00-other', withFiles(proxyFile('new')), 'other', { annotations });
const oldRendered = config('rendered-other-0', withFiles(proxyFile('old')), '', { annotations });

test('with the same salt, only the hashes come out the same: no guess can be tested against the other tokens', async () => {
  const source = dumpOf([...cluster, secrets, template, oldRendered]);
  const take = async () => (await readSnapshot(source, () => ({ salt: 'a', cost: 2 }))).snapshot.items;
  const [one, other] = [await take(), await take()];
  for (const name of ['40-secrets', '00-other', 'rendered-other-0'])
    expect(idIn(one, name)).not.toBe(idIn(other, name));
  expect(named(one, '40-secrets').spec.config.passwd).not.toEqual(named(other, '40-secrets').spec.config.passwd);
  expect(named(one, '50-chrony')).toEqual(named(other, '50-chrony'));
});

test("a person's file gets a slow hash with a new salt, and no exact length", async () => {
  const [one, other] = await Promise.all([0, 1].map(async () => (await readSnapshot(clusterOf(cluster))).snapshot));
  expect(one).toMatchObject({ version: 2, scrypt: { cost: 16_384 } });
  expect(one.scrypt.salt).not.toBe(other.scrypt.salt);
  const id = scryptSync('["source","/etc/chrony.conf",""]data:,server%20a', one.scrypt.salt, 32).toString('hex');
  expect(JSON.stringify(named(one.items, '50-chrony'))).toContain(`"data:;id=${id};upTo=256;`);
});

test.each([
  [0, 16_384],
  [39, 16_384],
  [40, 8192],
  [312, 2048],
  [313, 1024],
  [5000, 1024],
])('%i texts are hashed at the cost %i', (texts, cost) => {
  expect(scryptFor(texts, 0).cost).toBe(cost);
});

test('a credential keeps the highest cost among many files', async () => {
  const files = Array.from({ length: 400 }, (_, index) => textFile(`/etc/${index}`));
  const own = config('60-own', { ...withFiles(...files), kernelArguments: [`password=${SECRET}`] });
  const { scrypt, items } = (await readSnapshot(dumpOf([...cluster, own]))).snapshot;
  expect(scrypt).toMatchObject({ cost: 1024, credentialCost: 16_384 });
  const hash = scryptSync(SECRET, scrypt.salt, 16).toString('hex');
  expect(named(items, '60-own').spec.kernelArguments).toEqual([`password=(hidden-${hash})`]);
});

test("each file of a person costs one slow hash, and one of the operator's costs none", async () => {
  async function countWith(more) {
    const choose = vi.fn(() => ({ salt: 'a', cost: 2 }));
    await readSnapshot(dumpOf([...cluster, ...more]), choose);
    return choose.mock.lastCall[0];
  }
  const own = config('60-own', withFiles(textFile('/etc/a', 'a'), textFile('/etc/b', 'b')));
  expect(await countWith([own, template, oldRendered])).toBe((await countWith([])) + 2);
});

test("a proposal that writes one of the operator's files is unknown, unless its length shows that it differs", async () => {
  const ask = (text) =>
    whatIf(cluster, [config('99-z', withFiles(textFile('/etc/kubernetes/kubelet.conf', text)))], { viaSnapshot: true });
  const { source } = named(cluster, '98-worker-generated-kubelet').spec.config.storage.files[0].contents;
  const { worker } = await ask('x'.repeat(source.length - 'data:,'.length));
  expect([worker.exact, said(worker, 'UnknownCost')]).toEqual([false, expect.stringContaining("operator's own files")]);
  expect(costs(await ask('x'.repeat(5000)))[1]).toBe('reboot');
});

test("an unchanged copy of one of the operator's configs is unknown: neither a reboot nor nothing", async () => {
  const report = await whatIf(cluster, [named(cluster, '98-master-generated-kubelet')], { viaSnapshot: true });
  expect(costs(report)).toEqual(['unknown?', 'nothing', 'nothing']);
});

test('a changed password is unknown, although it gets the token of the old one', async () => {
  const withPassword = (passwordHash) =>
    config('40-core', ignition({ passwd: { users: [{ name: 'core', passwordHash }] } }));
  const report = await whatIf([...cluster, withPassword('a')], [withPassword('b')], {
    base: [withPassword('a')],
    viaSnapshot: true,
  });
  expect(said(report.worker, 'UnknownCost')).toContain('it writes a password');
});

test.each([
  [1_500_000, false, true],
  [1_572_400, false, false],
  [1_580_000, true, true],
])('a file of %i bytes is refused only where the rounded lengths prove it', async (bytes, fails, exact) => {
  const large = config('60-large', withFiles(textFile('/etc/large', 'x'.repeat(bytes))));
  const report = await whatIf(smallCluster({ release: '4.22.1' }), [large], { viaSnapshot: true });
  expect([report.fails, report.worker.exact]).toEqual([fails, exact]);
});

function dumpOf(objects) {
  const dump = new FileReader();
  for (const each of objects) dump.add({ origin: 'dump.yaml', object: each });
  return dump;
}

test('a kind that the files do not cover is not complete, so an object of it is not taken to be new', async () => {
  const text = await snapshotOf(dumpOf(cluster));
  const kinds = JSON.parse(text).complete.map(({ kind }) => kind);
  expect(kinds).toContain('MachineConfig');
  expect(kinds).not.toContain('PerformanceProfile');
  expect(readBack(text).covers(OsConfigs)).toBe(false);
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
      { context: null },
    );
    return [pools.at(-1).exact, pools.at(-1).forecast?.reboot];
  };
  expect(await ask(named(cluster, '50-chrony'))).toEqual([true, undefined]);
  expect(await ask(newChrony)).toEqual([true, true]);
  expect(await ask(kubeletConfig('same', 'worker', { maxPods: 500 }))).toEqual([true, undefined]);
});

test.each([
  [{ version: 3 }, 'a later release'],
  [{ scrypt: undefined }, 'malformed at scrypt'],
  [{ scrypt: { salt: 'a', cost: 2 ** 30 } }, 'malformed at scrypt.cost'],
  [{ scrypt: { salt: 'a', cost: 1000 } }, 'must be a power of two'],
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
