import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findBinaries } from '../../sandbox/binaries.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { poolwarden } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';

const CONTEXT = 'default/api-lab:6443/kube:admin';
const { bin, version } = JSON.parse(readFileSync(join(packageRoot(), 'package.json'), 'utf8'));
const has = (shell) => !spawnSync(shell, ['--version']).error;

/** A home with the package's programs on PATH, as npm links them, and a kubeconfig. */
function installed() {
  const contexts = [CONTEXT, 'odd $(name)', 'two\nlines'].map((name) => ({
    name,
    context: { cluster: 'c', user: 'u' },
  }));
  const home = folderWith({ 'config.yaml': { contexts }, 'broken.yaml': '{' });
  for (const [name, path] of Object.entries(bin)) symlinkSync(join(packageRoot(), path), join(home, name));
  const PATH = [home, dirname(process.execPath), process.env.PATH].join(delimiter);
  const options = { cwd: home, env: { PATH, HOME: home, KUBECONFIG: join(home, 'config.yaml') }, encoding: 'utf8' };
  return (program, ...args) =>
    execFileSync(program, args, { ...options, stdio: 'pipe' })
      .split('\n')
      .filter(Boolean);
}

test.each([
  ['expl', ['explain', ':4']],
  ['plan pool-', ['pool-paused', 'pool-health', ':4']],
  ['retry pool-', ['pool-paused', 'pool-health', ':4']],
  ['explain nodedeg', ['NodeDegraded', ':4']],
  ['pools --fail-on ', ['reboot', 'drain', ':4']],
  ['completion ', ['bash', 'zsh', 'fish', ':4']],
  ['status --context ', [CONTEXT, 'odd $(name)', ':4']],
  ['--kubeconfig ~/config.yaml --context def', [CONTEXT, ':4']],
  ['--kubeconfig broken.yaml --context ', [':4']],
  ['--kubeconfig ', [':0']],
  ['what-if a.yaml ', [':0']],
  ['plan -f ', [':0']],
])('"poolwarden %s" is completed with %j', (line, expected) => {
  const lines = installed()('poolwarden', '__complete', ...line.split(' '));
  expect(lines.map((each) => each.split('\t')[0])).toEqual(expected);
});

// The words are split as bash splits them, and the last is what it replaces.
test.each([
  ['poolwarden pools -o j', ['pools', '-o', 'j'], 'json'],
  ['poolwarden pools --output=m', ['pools', '--output', '=', 'm'], 'markdown'],
  ['poolwarden --context default/api-lab:64', ['--context', 'default/api-lab', ':', '64'], '6443/kube:admin'],
  ['poolwarden --context a:b expl', ['--context', 'a', ':', 'b', 'expl'], 'explain'],
  ['poolwarden --context od', ['--context', 'od'], 'odd\\ \\$\\(name\\)'],
])('bash completes "%s"', (line, words, expected) => {
  const script = `eval "$(poolwarden completion bash)"
    COMP_LINE=$0 COMP_POINT=\${#0} COMP_WORDS=(poolwarden "$@") COMP_CWORD=$#
    _poolwarden poolwarden "\${COMP_WORDS[COMP_CWORD]}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
  expect(installed()('bash', '--norc', '-c', script, line, ...words)).toEqual([expected]);
});

test.runIf(has('fish')).each([
  ['poolwarden pools --output=m', '--output=markdown'],
  ['poolwarden --context def', CONTEXT],
  ['poolwarden plan -f conf', 'config.yaml'],
])('fish completes "%s"', (line, expected) => {
  const script = 'poolwarden completion fish | source; complete -C $argv[1]';
  expect(installed()('fish', '--no-config', '-c', script, line)).toEqual([expected]);
});

// zsh completes only on a terminal, so a stand-in takes the place of its `_describe`.
test.runIf(has('zsh'))('zsh is given a name with colons as one word', () => {
  const script = `compdef() {}; _describe() { print -rl -- "\${(@P)2}" }; source <(poolwarden completion zsh)
    words=(poolwarden --context def) CURRENT=3 PREFIX=def; _poolwarden`;
  expect(installed()('zsh', '-f', '-c', script)).toEqual([CONTEXT.replaceAll(':', '\\:')]);
});

test('a shell that has no script is an error that names those that have one', async () => {
  const answer = await poolwarden(['completion', 'csh']);
  expect(answer).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('bash, zsh, fish') });
});

test('kubectl runs the plugin, and completes its arguments', async () => {
  const { kubectl } = await findBinaries(process.env, () => {});
  const run = installed();
  expect(run(kubectl, 'poolwarden', '--version')).toEqual([version]);
  expect(run(kubectl, '__complete', 'poolwarden', 'explain', 'NodeDeg')).toEqual(['NodeDegraded', ':4']);
});
