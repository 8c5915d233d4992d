import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { MCO } from '../../sandbox/objects/machine-config.ts';
import { launcher } from '../../sandbox/package-files.ts';
import { fileWith, folderWith } from '../support/files.ts';
import { gate } from '../support/gate.ts';
import { clusterOf } from '../support/memory.ts';
import { repositoryWith } from '../support/repository.ts';
import { cluster, config, named, newArgument, object, snapshotOf } from '../support/what-if.ts';

let kubectl;
beforeAll(async () => {
  ({ kubectl } = await findBinaries(process.env, console.log));
});

const repository = (more?) => repositoryWith(kubectl, more);

const patching = (value) => ({
  resources: ['../base'],
  patches: [
    { target: { name: '50-args' }, patch: JSON.stringify([{ op: 'add', path: '/spec/kernelArguments/-', value }]) },
  ],
});
const REBOOTS = { code: 1, said: expect.stringContaining('This change reboots the nodes of pools cnf, worker.') };
const UNSEEN = { code: 1, said: expect.stringContaining('also deletes or moves main:/') };
const PASSES = { code: 0, said: expect.stringContaining('This change touches no node.') };

test.each([
  ['nothing', () => {}, 'east', PASSES],
  ['a patch in the overlay', ({ write }) => write('east/kustomization.yaml', patching('quiet')), 'east', REBOOTS],
  ['the base outside the overlay', ({ write }) => write('base/args.yaml', config('50-args', {})), 'east', REBOOTS],
  ['a file that the overlay does not list', ({ write }) => write('east/unused.yaml', newArgument), 'east', PASSES],
  [
    'a build that now gives nothing',
    ({ write }) => write('east/kustomization.yaml', { resources: [] }),
    'east',
    REBOOTS,
  ],
  ['a deleted folder', ({ root }) => rmSync(join(root, 'plain'), { recursive: true }), 'plain', REBOOTS],
  ['a new folder', ({ root }) => cpSync(join(root, 'plain'), join(root, 'new'), { recursive: true }), 'new', PASSES],
  ['the name of a folder', ({ root }) => renameSync(join(root, 'plain'), join(root, 'new')), 'new', UNSEEN],
  [
    'a file beside the one that is named',
    ({ root }) => rmSync(join(root, 'base/args.yaml')),
    'base/kustomization.yaml',
    UNSEEN,
  ],
  ['a folder beside a plain one', ({ root }) => rmSync(join(root, 'base'), { recursive: true }), 'plain', UNSEEN],
  ['a folder beside an overlay', ({ root }) => rmSync(join(root, 'plain'), { recursive: true }), 'east', PASSES],
  ['a file in another folder', ({ root }) => rmSync(join(root, 'base/args.yaml')), 'plain/args.yaml', PASSES],
  [
    'a build that fails',
    ({ write }) => write('east/kustomization.yaml', { resources: ['gone.yaml'] }),
    'east',
    { code: 2, said: expect.stringMatching(/^Cannot build .*gone\.yaml/s) },
  ],
  ['a path that neither side has', () => {}, 'typo', { code: 2, said: expect.stringContaining('Cannot read') }],
])('a pull request that changes %s', async (_, change, path, answer) => {
  const repo = repository();
  change(repo);
  expect(await repo.ask(path)).toEqual(answer);
});

test('what main gained after the branch is no deletion, and the checkout is not touched', async () => {
  const { root, git, commit, write, ask } = repository();
  git('checkout', '-q', 'main');
  write('plain/chrony.yaml', named(cluster, '50-chrony'));
  commit();
  git('checkout', '-q', 'change');
  const state = () => [readFileSync(join(root, '.git/index')), readdirSync(root, { recursive: true }).sort()];
  const before = state();
  expect(await ask('plain')).toEqual(PASSES);
  expect(state()).toEqual(before);
  expect(await ask('plain', '--no-such')).toEqual({
    code: 2,
    said: expect.stringContaining('Cannot find where HEAD branched off'),
  });
});

const butane = (name) =>
  `variant: openshift\nversion: 4.20.0\nmetadata: {name: 50-args, labels: {${MCO}/role: worker}}\nfile: {local: ${name}}\n`;

test.each([
  ['args.bu', 'args.bu', butane('other.conf')],
  ['args.bu.yaml', 'args.bu.yaml', butane('other.conf')],
  ['args.bu', 'site.conf', 'b'],
])('with the Butane file %s in a built folder, a change of %s alone is unknown', async (source, changed, text) => {
  const { write, ask } = repository({ [`base/${source}`]: butane('site.conf'), 'base/site.conf': 'a' });
  expect(await ask('east')).toEqual(PASSES);
  write(`base/${changed}`, text);
  for (const path of ['base', 'east'])
    expect(await ask(path)).toEqual({ code: 1, said: expect.stringContaining('its output has not changed') });
});

const unknown = (words) => ({ code: 1, said: expect.stringContaining(words) });
const passes = (words) => ({ code: 0, said: expect.stringContaining(words) });

test.each([
  ['adds the missing file', { 'east/gone.yaml': newArgument }, REBOOTS],
  [
    'drops an entry that never had a file',
    { 'east/kustomization.yaml': { resources: ['../base'] } },
    passes('does not build'),
  ],
  ['also drops a config', { 'east/kustomization.yaml': { resources: [] } }, unknown('MachineConfig 50-args, which')],
])('a base that does not build, and a repair that %s', async (_, files, answer) => {
  const { write, ask } = repository({ 'east/kustomization.yaml': { resources: ['../base', 'gone.yaml'] } });
  expect(await ask('east')).toEqual(passes('No file that'));
  for (const [path, content] of Object.entries(files)) write(path, content);
  const got = await ask('east');
  expect([got, got.said.includes('poolwarden-base-')]).toEqual([answer, false]);
});

test('a repair that drops the entry of a config which was deleted earlier is unknown', async () => {
  const { git, commit, write, ask } = repository();
  git('rm', '-q', 'base/args.yaml');
  commit();
  git('branch', '-f', 'main');
  write('base/kustomization.yaml', { resources: [] });
  commit();
  expect(await ask('east')).toEqual(unknown('such as MachineConfig 50-args'));
});

test('an untouched overlay is not compared with the cluster, unless both sides share its files', async () => {
  const { root, env, ask } = repository({ 'base/args.yaml': newArgument });
  expect(await ask('east')).toEqual(PASSES);
  cpSync(join(root, 'east'), join(root, 'old'), { recursive: true });
  expect(await gate([join(root, 'east')], [join(root, 'old')], { env })).toEqual(REBOOTS);
});

test('an ignored file that the build needs is copied, and its objects are still judged', async () => {
  const { write, ask } = repository({
    '.gitignore': 'made.*\n',
    'east/kustomization.yaml': {
      resources: ['../base', 'made.yaml'],
      secretGenerator: [{ name: 's', envs: ['made.env'] }],
    },
    'east/made.env': 'a=b',
    'east/made.yaml': object('v1', 'Namespace', 'shop'),
  });
  expect(await ask('east')).toEqual(passes('Git ignores made.'));
  write('east/made.yaml', object('config.openshift.io/v1', 'FeatureGate', 'cluster'));
  expect(await ask('east')).toEqual(unknown('FeatureGate'));
  write('east/made.yaml', object('v1', 'Namespace', 'shop'));
  write('base/kustomization.yaml', { resources: [] });
  expect(await ask('east')).toEqual(REBOOTS);
});

test('a sparse checkout deletes nothing, and hides nothing', async () => {
  const { git, commit, write, ask } = repository();
  git('sparse-checkout', 'set', 'east');
  expect([await ask('east'), await ask('plain')]).toEqual([PASSES, PASSES]);
  git('sparse-checkout', 'disable');
  write('base/args.yaml', config('50-args', {}));
  commit();
  git('sparse-checkout', 'set', 'east');
  expect(await ask('east')).toEqual(REBOOTS);
});

test('a new folder passes beside a deleted one that had nothing for the nodes', async () => {
  const app = (name) => ({
    [`${name}/kustomization.yaml`]: { resources: ['a.yaml'] },
    [`${name}/a.yaml`]: object('v1', 'Namespace', name),
  });
  const { root, ask } = repository(app('wiki'));
  renameSync(join(root, 'wiki'), join(root, 'shop'));
  expect((await ask('shop')).code).toBe(0);
  rmSync(join(root, 'east'), { recursive: true });
  expect(await ask('shop')).toEqual(UNSEEN);
});

test('a large file is parsed only if it has changed, or a build names it', async () => {
  const padded = (text) => `${'# padding\n'.repeat(500_000)}${text}`;
  const { write, ask } = repository({
    'plain/big.yaml': padded('[broken'),
    'base/args.yaml': padded(JSON.stringify(named(cluster, '50-args'))),
  });
  expect([await ask('plain'), await ask('east')]).toEqual([PASSES, PASSES]);
  write('east/kustomization.yaml', { resources: [] });
  write('plain/big.yaml', padded(JSON.stringify(newArgument)));
  expect([(await ask('plain')).code, await ask('east')]).toEqual([1, REBOOTS]);
});

test('a snapshot among the manifests is named as one', async () => {
  const { write, ask } = repository();
  write('plain/east.json', await snapshotOf(clusterOf(cluster)));
  expect(await ask('plain')).toEqual({ code: 2, said: expect.stringContaining('east.json is a snapshot') });
});

test('a plugin is not run', async () => {
  const plugin = {
    apiVersion: 'a.io/v1',
    kind: 'A',
    metadata: { name: 'a', annotations: { 'config.kubernetes.io/function': 'exec: {path: ./a.sh}' } },
  };
  const { write, ask } = repository();
  write('east/plugin.yaml', plugin);
  write('east/kustomization.yaml', { generators: ['plugin.yaml'] });
  expect(await ask('east')).toEqual(unknown('Generator plugin.yaml'));
});

/** A repository whose main branch has the config `50-args` in the submodule `site/shared`. */
function withSubmodule() {
  const inner = repository();
  const outer = repository({
    'site/app.yaml': object('apps/v1', 'Deployment', 'shop'),
    'west/kustomization.yaml': { resources: ['../site/shared/base'] },
  });
  outer.git('submodule', 'add', inner.root, 'site/shared');
  const inside = (...args) => outer.git('-C', 'site/shared', ...args);
  inside('rm', '-qr', 'plain', 'east');
  inside('commit', '-qm', 'keep one copy');
  mkdirSync(join(outer.root, 'linked'));
  symlinkSync('../site/shared', join(outer.root, 'linked/shared'));
  outer.commit();
  outer.git('branch', '-f', 'main');
  outer.git('commit', '--allow-empty', '-qm', 'the branch begins');
  const bump = () => {
    inside('rm', '-q', 'base/args.yaml');
    outer.write('site/shared/base/kustomization.yaml', { resources: [] });
    inside('commit', '-qam', 'drop the arguments');
    outer.commit();
  };
  return { ...outer, inside, bump, empty: () => outer.git('submodule', 'deinit', '-f', 'site/shared') };
}

test('a submodule is compared with the commit that the base records', async () => {
  const { ask, bump } = withSubmodule();
  const paths = ['site', 'west', 'linked', 'site/shared/base'];
  for (const path of paths) expect(await ask(path), path).toEqual(PASSES);
  bump();
  for (const path of paths) expect(await ask(path), path).toEqual(REBOOTS);
});

test('a submodule that is not checked out is unknown, if it has changed and the paths reach it', async () => {
  const [same, changed] = [withSubmodule(), withSubmodule()];
  changed.bump();
  for (const { empty } of [same, changed]) empty();
  expect([await same.ask('site'), await changed.ask('plain')]).toEqual([PASSES, PASSES]);
  expect(await same.ask('west')).toEqual(PASSES);
  for (const path of ['site', 'linked', 'site/shared', 'west'])
    expect(await changed.ask(path), path).toEqual(unknown('is not checked out'));
  expect(await gate([join(same.root, 'site')])).toEqual(unknown('is not checked out'));
});

test('a submodule that was not updated with the checkout is unknown', async () => {
  const { ask, bump, inside } = withSubmodule();
  bump();
  inside('checkout', '-q', 'HEAD~1');
  expect(await ask('site')).toEqual(unknown('at another commit'));
  expect(await ask('west')).toEqual(unknown('at another commit'));
});

test('a submodule that lacks the commit of the base is unknown', async () => {
  const { ask, git, commit } = withSubmodule();
  git('update-index', '--cacheinfo', `160000,${'1'.repeat(40)},site/shared`);
  git('commit', '-qm', 'a commit that was not fetched');
  git('branch', '-f', 'main');
  commit();
  expect(await ask('site')).toEqual(unknown('lacks the commit'));
  expect(await ask('west')).toEqual(unknown('lacks the commit'));
});

test('a base that turns out to be HEAD passes only manifests that are not committed yet', async () => {
  const { ask, git, commit, write } = repository({
    'README.md': 'a',
    'plain/chrony.yaml': named(cluster, '50-chrony'),
  });
  git('rm', '-q', 'plain/args.yaml');
  commit();
  git('branch', '-f', 'main');
  write('plain/comment.md', '');
  for (const ref of ['main', 'HEAD']) expect(await ask('plain', ref)).toEqual(unknown('is HEAD itself'));
  expect(await ask('plain', 'HEAD~1')).toEqual(REBOOTS);
  write('README.md', 'b');
  expect([await ask('plain'), await ask('plain', 'HEAD')]).toEqual([unknown('is HEAD itself'), PASSES]);
  write('plain/app.yaml', object('apps/v1', 'Deployment', 'shop'));
  expect(await ask('plain')).toEqual({ code: 0, said: expect.stringContaining('is HEAD itself') });
});

test.each([
  ['lib/args.json', unknown('args.json, which has changed')],
  ['jsonnetfile.lock.json', unknown('jsonnetfile.lock.json, which has changed')],
  ['lib/unused.libsonnet', PASSES],
  ['base/config.libsonnet', unknown('config.libsonnet, which has changed')],
])('a Jsonnet file is followed out of the folder, when %s changes', async (path, answer) => {
  const { ask, write } = repository({
    'plain/main.jsonnet': "(import 'config.libsonnet') + (import 'installed/k.libsonnet')",
    'lib/config.libsonnet': 'import "./args.json"',
    ...Object.fromEntries(
      ['lib/args.json', 'lib/unused.libsonnet', 'jsonnetfile.lock.json'].map((name) => [name, '[]']),
    ),
  });
  write(path, '["quiet"]');
  expect(await ask('plain')).toEqual(answer);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s ends the builder, and leaves no copy of the base', async (signal) => {
  const { root, env } = repository();
  const scratch = folderWith({});
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  // This stand-in for kustomize never finishes, and holds a connection for as long as it lives.
  const script = `require("net").connect(${server.address().port}, "127.0.0.1").setTimeout(200000, process.exit)`;
  writeFileSync(join(env.PATH, 'kustomize'), `#!/bin/sh\nexec '${process.execPath}' -e '${script}'\n`, { mode: 0o755 });
  const args = ['what-if', 'east', '--base-ref', 'main', '-f', fileWith('cluster.json', cluster)];
  const child = spawn(process.execPath, [launcher(), ...args], { cwd: root, env: { ...env, TMPDIR: scratch } });
  const copies = () => readdirSync(scratch).filter((name) => name.startsWith('poolwarden-base-'));
  const [builder] = await once(server, 'connection');
  const builderEnds = once(builder.resume(), 'close');
  expect(copies()).toHaveLength(1);
  child.kill(signal);
  expect([await once(child, 'exit'), copies()]).toEqual([[null, signal], []]);
  await builderEnds;
});

test('a program that is deleted beside a named file is unknown', async () => {
  const { root, commit, ask } = repository({ 'plain/more.jsonnet': '{}' });
  rmSync(join(root, 'plain/more.jsonnet'));
  commit();
  expect(await ask('plain/args.yaml')).toMatchObject(UNSEEN);
});

test('what-if ends well with too little address space for WebAssembly', () => {
  const words = ['what-if', fileWith('a.yaml', newArgument), '-f', fileWith('cluster.json', cluster)];
  const limited = ['-c', 'ulimit -v 4000000; exec "$@"', 'sh', process.execPath, launcher(), ...words];
  expect(spawnSync('sh', limited).status).toBe(0);
});
