import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { loadFiles } from '../../cli/files/load.ts';
import { rules } from '../../functions/index.ts';
import { condition, kubeletConf, kubeletConfig, machineConfig, pool } from '../../sandbox/objects/machine-config.ts';
import { daemonPod, EVICTED, hostedNode, UPGRADING } from '../../sandbox/stand-ins/hypershift.ts';
import { generatedConfig, nodeConfig } from '../../sandbox/stand-ins/latency-operators.ts';
import {
  exporterConfigMap,
  numaOperator,
  numaStatus,
  RESTRICTED,
  SINGLE_NODE,
} from '../../sandbox/stand-ins/numa-operator.ts';
import { tarOf, zipOf } from '../support/archives.ts';
import { poolwarden, verdicts } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { layeredPool } from '../support/layered-pool.ts';
import { kindsOfRules, merge, planWith } from '../support/memory.ts';

const dumped = (object) =>
  JSON.parse(JSON.stringify(merge(object, { metadata: { uid: `uid-${object.metadata.name}`, resourceVersion: '7' } })));
const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items: items.map(dumped) });
const node = hostedNode('a', UPGRADING);
const pod = daemonPod('a', EVICTED);
const documents = [node, pod].map((object) => dump(dumped(object))).join('---\n');
const RESCUE = ['upgrade-pod a planned PodDead'];
const checked = (results) => verdicts(results.filter(({ reason }) => reason !== 'NotChecked'));

async function planFiles(files) {
  const reader = await loadFiles([folderWith(files)], kindsOfRules);
  return checked((await Promise.all(rules.map((rule) => planWith(reader, rule)))).flat());
}

test.each(
  Object.entries({
    'several documents': documents,
    'a YAML list': dump(list(node, pod)),
    'a JSON list': JSON.stringify(list(node, pod), null, '\t'),
    'a JSON array': JSON.stringify([node, pod]),
    'JSON documents in a row': [node, pod].map((object) => JSON.stringify(object, null, 2)).join('\n'),
    "the API's own lists": [node, pod]
      .map(({ kind, apiVersion, ...item }) => dump({ apiVersion, kind: `${kind}List`, items: [item] }))
      .join('---\n'),
    'CRLF and a byte-order mark': `\ufeff${documents.replaceAll('\n', '\r\n')}`,
    "PowerShell's UTF-16": Buffer.from(`\ufeff${documents.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'big-endian UTF-16 with no mark': Buffer.from(documents, 'utf16le').swap16(),
    'empty documents and unknown kinds': `---\n# nothing\n---\n${documents}---\napiVersion: x/v1\nkind: Node\n---\na: 1\n---\n`,
    'duplicates, of which the newer counts': `${documents}---\n${dump(merge(dumped(pod), { metadata: { resourceVersion: '6' }, status: { phase: 'Running' } }))}`,
  }),
)('reads %s', async (_, content) => expect(await planFiles({ 'dump.yaml': content })).toEqual(RESCUE));

test.each([
  [
    'lists',
    { 'cluster-scoped-resources/core/nodes.yaml': list(node), 'namespaces/blue-upgrade/core/pods.yaml': list(pod) },
  ],
  [
    'folders',
    {
      'cluster-scoped-resources/core/nodes/a.yaml': dumped(node),
      'namespaces/blue-upgrade/pods/p/p.yaml': dumped(pod),
    },
  ],
])('a must-gather of %s is found from any parent, and only what can matter is parsed', async (_, files) => {
  const junk = [
    'cluster-scoped-resources/rbac.authorization.k8s.io/clusterroles/x.yaml',
    'cluster-scoped-resources/core/nodes/._a.yaml',
    'namespaces/other/core/pods.yaml',
    'namespaces/blue-upgrade/core/secrets.yaml',
    'etcd_info/x.json',
  ];
  const all = Object.entries({ ...files, ...Object.fromEntries(junk.map((path) => [path, 'broken: ['])) });
  expect(
    await planFiles(
      Object.fromEntries(all.map(([path, content]) => [`case-1/must-gather.local/image/${path}`, content])),
    ),
  ).toEqual(RESCUE);
});

test('an empty list in a must-gather shows that the pod does not exist, and an empty file does not', async () => {
  const files = {
    'cluster-scoped-resources/core/nodes.yaml': list(node),
    'namespaces/blue-upgrade/core/pods.yaml': 'apiVersion: v1\nkind: PodList\nitems: null\n',
  };
  expect(await planFiles(files)).toEqual(['upgrade-pod a planned PodMissing']);
  expect(await planFiles({ ...files, 'namespaces/blue-upgrade/core/pods.yaml': '' })).toEqual([
    'upgrade-pod a waiting NotCollected',
  ]);
});

const owner = {
  ...kubeletConfig('k', 'worker', {}),
  status: { observedGeneration: 1, conditions: [condition('Success', true)] },
};
const WHOLE = {
  'upgrade-pod': [node, pod],
  'rte-config': [
    numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }),
    pool('cnf', 'old', { paused: true }),
    machineConfig('old', [kubeletConf(SINGLE_NODE)]),
    exporterConfigMap('cnf', dump({ kubelet: RESTRICTED })),
  ],
  'latency-profile': [
    nodeConfig('Default', { 'poolwarden.dev/allow-rollout': 'Default' }),
    pool('worker', 'r'),
    owner,
    ...['01-worker-kubelet', '97-worker-generated-kubelet'].map((name) =>
      generatedConfig(name, { nodeStatusUpdateFrequency: '10s' }),
    ),
    generatedConfig('99-worker-generated-kubelet', { nodeStatusUpdateFrequency: '20s' }, { name: 'k' }),
  ],
  rollout: layeredPool('edge').building,
};

test.each(Object.entries(WHOLE))(
  '%s: a dump that lacks any one input is NotCollected, never an alarm or all clear',
  async (rule, objects) => {
    const ofRule = async (items) =>
      (await planFiles({ 'dump.yaml': list(...items) })).filter((verdict) => verdict.startsWith(rule));
    expect(await ofRule(objects)).toEqual([expect.stringContaining(' planned ')]);
    for (const lacking of objects) {
      expect(
        await ofRule(objects.filter((object) => object !== lacking)),
        `${lacking.kind} ${lacking.metadata.name}`,
      ).toEqual([expect.stringContaining('waiting NotCollected')]);
    }
  },
);

test("numa-status needs the pools; one ConfigMap dumped by name says nothing of another's", async () => {
  const resource = numaOperator({ nodeGroups: [{ poolName: 'cnf' }] }, numaStatus('4.22', ['cnf']));
  expect(await planFiles({ 'a.yaml': dumped(resource) })).toContain(
    'numa-status numaresourcesoperator waiting NotCollected',
  );
  expect(
    await planFiles({
      'a.yaml': list(...WHOLE['rte-config'].slice(0, 3)),
      'b.yaml': dumped(exporterConfigMap('other')),
    }),
  ).toContain('rte-config cnf waiting NotCollected');
});

test('the exit code is 1 if no rule could be checked, and for a write or a missing input', async () => {
  const planOf = (objects, env?) => poolwarden(['plan', '-f', '-'], env, dump(list(...objects)));
  expect(await planOf([])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${rules.length} rules not checked`),
    stderr: expect.stringContaining('No rule could be checked'),
  });
  // An empty list of nodes is enough to check one rule, which then has nothing to report.
  const noNodes = dump({ apiVersion: 'v1', kind: 'NodeList', items: [] });
  expect(await poolwarden(['plan', '-f', '-'], {}, noNodes)).toMatchObject({ code: 0, stderr: '' });
  expect(await planOf([node])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('oc get pods -n blue-upgrade -o yaml'),
  });
  const coloured = await planOf(WHOLE['latency-profile'], { FORCE_COLOR: '1' });
  expect(coloured).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('\u001b[32m+nodeStatusUpdateFrequency: 10s'),
  });
  expect((await planOf(WHOLE['latency-profile'], { FORCE_COLOR: '1', NO_COLOR: '1' })).stdout).not.toContain('\u001b');
});

test.each([
  ['broken.yaml', 'a: 1\nb: 2\n  password: hunter2\n', /broken\.yaml.*line 3/],
  ['broken.json', '{\n"a": 1,\n"password": "hunter2"\n"b": 2}', /broken\.json.*line 4/],
  ['table.yaml', 'NAME   STATUS\nworker Ready\n', /plain text/],
  ['nameless.yaml', 'apiVersion: v1\nkind: Node\nmetadata: {}\n', /nameless\.yaml has a Node.*metadata\.name/],
  ['cut.yaml', dump({ apiVersion: 'v1', items: [node] }), /cut\.yaml is cut off/],
  ['gather.tar.gz', gzipSync(documents).subarray(0, 50), /gather\.tar\.gz is cut off or damaged/],
])('%s is refused with the cause, and not quoted', async (name, content, cause) => {
  const { code, stdout, stderr } = await poolwarden([
    'plan',
    '-o',
    'json',
    '-f',
    join(folderWith({ [name]: content }), name),
  ]);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(cause)]);
  expect(stderr).not.toContain('hunter2');
});

test('a path with nothing to read is an error, not all clear', async () => {
  const folder = folderWith({ 'notes.txt': '' });
  for (const path of [folder, join(folder, 'absent')])
    expect(await poolwarden(['plan', '-f', path])).toMatchObject({ code: 2, stderr: expect.stringContaining(path) });
});

test("a command's error, saved in place of its output, gets a warning", async () => {
  const { code, stderr } = await poolwarden(['plan', '-f', '-'], {}, 'error: You must be logged in to the server\n');
  expect([code, stderr]).toEqual([1, expect.stringContaining('standard input holds no Kubernetes object')]);
});

test('NotCollected says how to show that there are none', async () => {
  const messageOf = async (...objects) =>
    (await poolwarden(['plan', '-o', 'json', '-f', '-'], {}, dump(list(...objects)))).results.find(
      ({ reason }) => reason === 'NotCollected',
    ).message;
  expect(await messageOf(node)).toContain('If there are none, the output of `oc adm inspect ns/blue-upgrade`');
  expect(await messageOf(...WHOLE.rollout.filter(({ kind }) => kind !== 'MachineOSBuild'))).toContain(
    'oc get --raw /apis/machineconfiguration.openshift.io/v1/machineosbuilds',
  );
});

test("settings that are meant for other programs in a person's shell do not stop plan -f", async () => {
  const env = { LOG_LEVEL: 'INFO', MODE: 'production', PORT: 'http', POOLWARDEN_NAMESPACE: '?' };
  const { code, stderr, results } = await poolwarden(['plan', '-o', 'json', '-f', '-'], env, documents);
  expect([code, stderr, checked(results)]).toEqual([1, '', RESCUE]);
});

const NODES = 'cluster-scoped-resources/core/nodes';

test.each([
  ['tar.gz', async (files) => gzipSync(await tarOf(files))],
  ['zip', zipOf],
])('a %s archive is read from standard input', async (_, pack) => {
  const archive = await pack({
    [`${NODES}/a.yaml`]: dumped(node),
    'namespaces/blue-upgrade/core/pods.yaml': list(pod),
  });
  const { stderr, results } = await poolwarden(['plan', '-o', 'json', '-f', '-'], {}, archive);
  expect([stderr, checked(results)]).toEqual(['', RESCUE]);
});

test('an unreadable file among readable ones is not all clear, even if it is the one asked for', async () => {
  const folder = folderWith({
    [`${NODES}/a.yaml`]: dumped(hostedNode('a', {})),
    [`${NODES}/b.yaml.redacted`]: 'removed',
  });
  const every = await poolwarden(['plan', '-o', 'json', '-f', folder]);
  expect([every.code, every.stderr]).toEqual([1, expect.stringContaining('b.yaml.redacted')]);
  expect(verdicts(every.results)).toContain('upgrade-pod * waiting NotCollected');
  const one = await poolwarden(['plan', 'mcd-pod', 'b', '-o', 'json', '-f', folder]);
  expect([one.code, verdicts(one.results)]).toEqual([1, ['upgrade-pod b waiting NotCollected']]);
});

test('a name that matches nothing keeps its exit code, and the nearest is offered', async () => {
  const input = dump(
    list(pool('worker', 'r'), pool('master', 'r'), hostedNode('blue-0', {}), hostedNode('green-0', {})),
  );
  const planOf = (...args) => poolwarden(['plan', ...args, '-f', '-'], {}, input);
  expect(await planOf('os-build', 'wroker')).toMatchObject({
    code: 0,
    stderr: 'warning: No MachineConfigPool named wroker was found. The nearest name is worker.\n',
  });
  expect((await planOf('mcd-pod', 'gren-0')).stderr).toContain('The nearest name is green-0.');
  expect((await planOf('pool-paused', 'mastr')).stderr).toContain('The nearest name is master.');
  expect((await planOf('pool-paused', 'worker')).stderr).toBe('');
});
