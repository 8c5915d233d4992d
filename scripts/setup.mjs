// Installs the dependencies unless they are as the lock file has them, then builds. It needs nothing but Node.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

const isInstalled = Object.entries(readJson('package-lock.json').packages).every(
  ([folder, { version, optional }]) => !folder || optional || readJson(`${folder}/package.json`).version === version,
);
if (!isInstalled) {
  console.error('Installing dependencies...');
  // During `npm install --global` from a git URL, that flag is inherited.
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  const { status } = spawnSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import('./build.mjs');
