import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { MCO } from '../../sandbox/objects/core.ts';
import { folderWith } from '../support/files.ts';
import { gate } from '../support/gate.ts';
import { clusterOf } from '../support/memory.ts';
import { cluster, config, named, newArgument, snapshotOf } from '../support/what-if.ts';

let kubectl;
beforeAll(async () => {
  ({ kubectl } = await findBinaries(process.env, console.log));
});

/** A Git repository with an overlay, whose main branch is what the small cluster runs. The real kubectl builds it. */
function repository(more = {}) {
  const root = folderWith({
    'base/kustomization.yaml': { resources: ['args.yaml'] },
    'base/args.yaml': named(cluster, '50-args'),
    'east/kustomization.yaml': { resources: ['../base'] },
    'plain/args.yaml': named(cluster, '50-args'),
    '.gitattributes': '* export-ignore\n',
    ...more,
  });
  const [bin, scratch] = [folderWith({}), folderWith({})];
  symlinkSync(kubectl, join(bin, 'kubectl'));
  symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), join(bin, 'git'));
  const env = { PATH: bin, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: root,
      env,
      encoding: 'utf8',
    });
  const commit = () => git('add', '-A') + git('commit', '-qm', 'a change');
  git('init', '-qb', 'main');
  commit();
  git('checkout', '-qb', 'change');
  return {
    root,
    git,
    commit,
    write: (path, content) =>
      writeFileSync(join(root, path), typeof content === 'string' ? content : JSON.stringify(content)),
    ask: (path, baseRef = 'main') => gate([join(root, path)], undefined, { env, baseRef }),
  };
}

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

test('a base that cannot be built is named as the one that fails', async () => {
  const { write, ask } = repository({ 'east/kustomization.yaml': { resources: ['gone.yaml'] } });
  write('east/kustomization.yaml', { resources: ['../base'] });
  const { code, said } = await ask('east');
  expect([code, said.includes('poolwarden-base-')]).toEqual([2, false]);
  expect(said).toContain('It is the base that fails.');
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
  expect(await ask('east')).toEqual({ code: 2, said: expect.stringContaining('plugins disabled') });
});
