import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { asInImage, launcher, packageRoot } from '../../sandbox/package-files.ts';
import { folderWith } from '../support/files.ts';

test('an edit of the bundle counts even if it keeps the length, for which V8 would take the old code cache', () => {
  const path = folderWith({});
  cpSync(dirname(launcher()), path, { recursive: true });
  const bundle = join(path, 'serve.cjs');
  writeFileSync(bundle, readFileSync(bundle, 'utf8').replace('has no function named', 'HAS NO FUNCTION NAMED'));
  const { stderr } = spawnSync(process.execPath, [join(path, 'poolwarden.cjs'), 'serve', 'typo'], {
    encoding: 'utf8',
    env: {},
  });
  expect(stderr).toContain('HAS NO FUNCTION NAMED "typo"');
});

const node = (...args) => spawnSync(process.execPath, args, { cwd: packageRoot(), encoding: 'utf8', env: {} });

test("V8 accepts the code cache under the image's command line", () => {
  const [, entryPoint] = /^ENTRYPOINT (.*)/m.exec(readFileSync(join(packageRoot(), 'Containerfile'), 'utf8'));
  const flags = JSON.parse(entryPoint).slice(1, -1);
  expect(flags).toEqual(asInImage().slice(0, -1));
  const check =
    "import('./cli/code-cache.ts').then(({ compile }) => console.log(compile('dist/serve.cjs').cachedDataRejected))";
  expect(node(...flags, '--import', 'tsx', '-e', check).stdout).toBe('false\n');
});

test('with source maps on, a stack trace of a function names the source', () => {
  // The error for an unknown function quotes its name, so this makes that line throw.
  const crash = `data:text/javascript,const { stringify } = JSON;
    JSON.stringify = (value) => { if (value === 'typo') throw new Error().stack; return stringify(value); }`;
  const { stderr } = node('--enable-source-maps', '--import', crash, launcher(), 'serve', 'typo');
  expect(stderr).toMatch(/at findFunction .*functions\/index\.ts:\d+/);
});

test.each(['pools -f docs/examples/cluster.yaml', 'explain NoCluster'])('the source runs under tsx: %s', (words) => {
  const built = node(launcher(), ...words.split(' '));
  expect(built.status).toBe(0);
  expect(node('--import', 'tsx', 'cli/main.ts', ...words.split(' '))).toMatchObject({
    status: 0,
    stdout: built.stdout,
  });
});
