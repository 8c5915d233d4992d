import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { file, kubeletConfig, MCO, renderedConfig } from '../../sandbox/objects/machine-config.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { pathOf } from '../../shared/cluster/api.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import { watchAudit } from '../support/audit.ts';
import { poolwarden } from '../support/cli.ts';
import { fileWith, folderWithJson } from '../support/files.ts';
import { startProxy } from '../support/proxy.ts';
import { useSandbox } from '../support/sandbox.ts';
import {
  config,
  edited,
  ignition,
  named,
  object,
  smallCluster,
  textFile,
  verdictOf,
  withFiles,
} from '../support/what-if.ts';

const examples = join(packageRoot(), 'docs/examples');
const cluster = smallCluster();
const newArgument = config('60-new', { kernelArguments: ['quiet'] });
const free = config('60-free', withFiles(textFile('/etc/free')));

function fromDump(dump, proposal, ...words) {
  const args = ['what-if', '-', '-f', folderWithJson({ 'dump.json': dump }), ...words];
  return poolwarden(args, {}, typeof proposal === 'string' ? proposal : JSON.stringify(proposal));
}

describe('from files', () => {
  const paused = edited(cluster, 'master', ({ spec, status }) => {
    spec.paused = true;
    spec.configuration.name = 'rendered-worker-1';
    status.updatedMachineCount = 0;
  });
  const unpaused = edited([named(paused, 'master')], 'master', ({ spec }) => Object.assign(spec, { paused: false }));
  const withMode = (mode) =>
    JSON.stringify(config('60', ignition({ storage: { files: [textFile('/a', 'x', { mode: 1 })] } }, '3.4.0'))).replace(
      '"mode":1',
      `"mode": ${mode}`,
    );

  test.each([
    ['a reboot', cluster, [newArgument], [], 0],
    ['a reboot with --fail-on', cluster, [newArgument], ['--fail-on', 'reboot'], 1],
    ['a spared reboot with --fail-on', cluster, [free], ['--fail-on', 'drain'], 0],
    [
      'an unknown cost with --fail-on',
      cluster,
      [object('config.openshift.io/v1', 'Proxy', 'cluster')],
      ['--fail-on', 'reboot'],
      1,
    ],
    ['a reboot that was pending anyway', paused, [free], ['--fail-on', 'reboot'], 0],
    ['unpausing into a pending reboot', paused, unpaused, ['--fail-on', 'reboot'], 1],
    ['the mode 644', cluster, withMode('644'), [], 1],
    ['the mode 0644', cluster, withMode('0644'), [], 0],
    ['a dump with no pool', [newArgument], [newArgument], [], 2],
    ['an empty proposal', cluster, '', [], 2],
    ['a misspelt kind', cluster, [{ ...newArgument, kind: 'machineconfig' }], [], 2],
    ['--delete without a kind', cluster, [free], ['--delete', '50-args'], 2],
    ['standard input twice', cluster, [free], ['--base', '-'], 2],
  ])('%s exits as documented', async (_, dump, proposal, words, code) => {
    expect((await fromDump(dump, proposal, ...words)).code).toBe(code);
  });

  describe('a GitOps folder', () => {
    const before = {
      'args.yaml': {
        ...named(cluster, '50-args'),
        metadata: { ...named(cluster, '50-args').metadata, namespace: 'a' },
      },
      'proxy.yaml': object('config.openshift.io/v1', 'Proxy', 'cluster'),
      'motd.bu': 'variant: openshift\nversion: 4.20.0\n',
      'kustomization.yaml': 'resources: [args.yaml, proxy.yaml, motd.bu]\n',
    };
    const compare = async (more, common = {}) => {
      const folders = [
        { ...before, ...common, ...more },
        { ...before, ...common },
      ].map(folderWithJson);
      const dump = folderWithJson({ 'dump.json': cluster });
      return (await poolwarden(['what-if', folders[0], '--base', folders[1], '-f', dump, '-o', 'json'])).json;
    };

    test('costs nothing while it is unchanged', async () => {
      expect((await compare({})).verdict).toBe('This change touches no node.');
    });

    test('has an unknown cost for a changed Butane file, or under a kustomization that rewrites it', async () => {
      const butane = await compare({ 'motd.bu': 'variant: openshift\nversion: 4.21.0\n' });
      const rewritten = await compare({ 'free.yaml': free }, { 'kustomization.yaml': 'namePrefix: a\n' });
      expect(
        [butane, rewritten].map(({ pools: [master] }) => [master.forecast.reboot, master.warnings[0].message]),
      ).toEqual([
        [null, expect.stringContaining('butane <file>')],
        [null, expect.stringContaining('oc kustomize')],
      ]);
    });

    test('meets --fail-on if a manifest was skipped', async () => {
      const [proposal, dump] = [{ ...before, 'new.yaml.j2': newArgument }, { 'dump.json': cluster }].map(
        folderWithJson,
      );
      const words = ['what-if', proposal, '--base', folderWithJson(before), '-f', dump];
      expect([(await poolwarden(words)).code, (await poolwarden([...words, '--fail-on', 'reboot'])).code]).toEqual([
        0, 1,
      ]);
    });

    test('says in its verdict that a file was skipped', async () => {
      const { verdict } = await compare({ 'new.yaml.j2': newArgument });
      expect(verdict).toBe(
        'Nothing that was checked touches a node. Some of the input was skipped, so its cost is unknown.',
      );
    });
  });

  test.each(['text', 'json', 'markdown'])('no planted secret appears in %s', async (format) => {
    const SECRET = 'hunter2hunter2';
    const headers = { staticPodURLHeader: { Authorization: [SECRET] } };
    const pullSecret = (data) => ({
      ...object('v1', 'Secret', 'pull-secret', {}, { namespace: 'openshift-config' }),
      stringData: { data },
    });
    const dump = [...smallCluster({ chrony: SECRET, tuning: { ...headers, maxPods: 9 } }), pullSecret(SECRET)];
    const secrets = ignition({
      storage: {
        files: [
          textFile('/etc/chrony.conf', `${SECRET}2`),
          {
            path: '/b',
            contents: { source: `https://u:${SECRET}@example.com`, httpHeaders: [{ name: 'a', value: SECRET }] },
          },
        ],
      },
      systemd: { units: [{ name: 'a.service', contents: `[Unit]\nA=${SECRET}` }] },
      passwd: { users: [{ name: 'core', sshAuthorizedKeys: [SECRET], passwordHash: SECRET }] },
    });
    const proposals = {
      'a.service': [
        config('10', secrets),
        config('60', secrets),
        pullSecret(`${SECRET}2`),
        { variant: 'a', version: SECRET },
      ],
      'maxPods=9': [kubeletConfig('new', 'worker', { maxOpenFiles: 1 })],
      'percent-encoded': [config('60', withFiles({ path: '/a', contents: { source: `data:,${SECRET} ` } }))],
      'wrong type': [config('60', withFiles({ path: '/a', contents: SECRET }))],
      malformed: [config('60', { kernelArguments: SECRET })],
      'not valid YAML': `kind: Secret\ndata: *${SECRET}\n`,
    };
    for (const [expected, proposal] of Object.entries(proposals)) {
      const { stdout, stderr } = await fromDump(dump, proposal, '-o', format);
      const shown = (stdout + stderr).replace(/\s+/g, ' ');
      expect(shown).toContain(expected);
      for (const leak of [SECRET, btoa(SECRET).slice(0, 12)]) expect(shown).not.toContain(leak);
    }
  });

  test('text from files stays text', async () => {
    const path = '/a|b/<img src=x>/```\n# big/@someone/\u001b[2J\u202e';
    const proposal = [config('60', withFiles(textFile(path))), object('v1', '</details>', 'a')];
    for (const format of ['text', 'json', 'markdown']) {
      const { stdout } = await fromDump(cluster, proposal, '-o', format);
      expect(stdout).toContain('someone');
      for (const raw of ['\u001b', '\u202e', '\n# big']) expect(stdout).not.toContain(raw);
    }
    const { stdout } = await fromDump(cluster, proposal, '-o', 'markdown');
    const prose = stdout.replace(/^```yaml\n( .*\n|spec:\n)+```$/gm, '').replace(/(?<!\\)`[^`\n]*`/g, '');
    expect(prose).toMatch(/^\*\*This change reboots/);
    expect(prose.replace(/^<details><summary><code>\w+<\/code><\/summary>$|^<\/details>$/gm, '')).not.toMatch(
      /(?<!\\)[<@`]/,
    );
  });
});

describe('on a cluster', () => {
  const context = useSandbox({ overlays: ['standalone'] });

  test("under the manual's role the answer is that of a dump, and nothing is written", async () => {
    const { admin, sandbox } = context;
    const objects = smallCluster({ tuning: { maxPods: 500 } });
    const [role] = parseDocuments(readFileSync(join(examples, 'what-if-role.yaml'), 'utf8'), 'the role');
    const binding = {
      ...role,
      kind: 'ClusterRoleBinding',
      rules: undefined,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role.metadata.name },
      subjects: [{ kind: 'ServiceAccount', name: 'ci', namespace: 'poolwarden' }],
    };
    const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'ci', namespace: 'poolwarden' } };
    for (const each of [role, binding, account, ...objects]) await admin.apply(each);

    const types = [...objects, object(`${MCO}/v1`, 'MachineOSConfig', '')];
    const paths = new Set(await Promise.all(types.map(async (each) => pathOf(await admin.resourceOf(each)))));
    const dump = await Promise.all([...paths].map((path) => admin.api.call('GET', path)));
    const proposals = [
      [
        config('50-chrony', withFiles(textFile('/etc/chrony.conf'))),
        kubeletConfig('new', 'worker', { podPidsLimit: 9 }),
      ],
      [free],
      [object('v1', 'Secret', 'pull-secret', {}, { namespace: 'openshift-config' })],
      [object('config.openshift.io/v1', 'Node', 'cluster', { workerLatencyProfile: 'MediumUpdateAverageReaction' })],
      // A snapshot cannot compare the operator's own files.
      objects.filter(
        ({ kind, apiVersion, metadata }) =>
          (kind !== 'Node' || apiVersion !== 'v1') && !/^rendered-|-generated-/.test(metadata.name),
      ),
    ];

    const KUBECONFIG = await sandbox.kubeconfigOf('ci');
    const audit = watchAudit(sandbox);
    const answers = [];
    const taken = await poolwarden(['snapshot'], { KUBECONFIG });
    expect([taken.code, taken.stderr]).toEqual([0, '']);
    const snapshot = fileWith('east.json', taken.stdout);
    for (const proposal of proposals) {
      const live = await poolwarden(['what-if', '-', '-o', 'json'], { KUBECONFIG }, JSON.stringify(proposal));
      const offline = await fromDump(dump, proposal, '-o', 'json');
      expect({ ...live.json, pools: live.json.pools.map((pool) => ({ ...pool, context: null })) }).toEqual(
        offline.json,
      );
      const hashed = await poolwarden(['what-if', '-', '-f', snapshot, '-o', 'json'], {}, JSON.stringify(proposal));
      expect(verdictOf(hashed.json)).toEqual(verdictOf(live.json));
      expect(hashed.json.verdict).toMatch(/The snapshot of the cluster is \d+ min old\.$/);
      answers.push(live.json.pools.at(-1).forecast?.reboot);
    }
    expect(answers).toEqual([true, false, null, true, undefined]);
    const requests = await audit.requests();
    expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
    // The role need not allow the history, which only gives the pace of a rollout.
    const needed = requests.filter(({ objectRef }) => !objectRef.name?.startsWith('poolwarden-rollouts-'));
    expect(
      needed.filter(({ objectRef, responseStatus }) => objectRef.resource === 'secrets' || responseStatus.code === 403),
    ).toEqual([]);
  });

  test('no rendered config is read whole unless something still refers to it', async () => {
    const { admin, sandbox } = context;
    await admin.apply(...cluster, renderedConfig('rendered-worker-old', [file('/etc/old', 'x')]));
    const proxy = await startProxy(sandbox);
    onTestFinished(proxy.close);
    const answers = [];
    proxy.intercept = async ({ headers }, forward) => {
      const answer = await forward();
      if (!headers.accept.includes('PartialObjectMetadata')) answers.push(answer.text);
      return answer;
    };
    const KUBECONFIG = await sandbox.kubeconfigOf('ci', 'poolwarden', proxy.url);
    const { json } = await poolwarden(['what-if', '-', '-o', 'json'], { KUBECONFIG }, JSON.stringify(newArgument));
    expect(json.pools.at(-1)).toMatchObject({ exact: true, forecast: { reboot: true } });
    expect(answers.filter((text) => text.includes('/etc/old'))).toEqual([]);
  });
});
