import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../test/support/files.ts';
import { listening } from '../test/support/loopback.ts';
import { findBinaries } from './binaries.ts';

/** Scripts stand in for the binaries, in an archive laid out as envtest's. */
async function servedRelease() {
  const root = folderWith({});
  const assets = join(root, 'controller-tools', 'envtest');
  mkdirSync(assets, { recursive: true });
  for (const name of ['etcd', 'kube-apiserver', 'kubectl'])
    writeFileSync(join(assets, name), `#!/bin/sh\necho ${name}`, { mode: 0o755 });
  const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'controller-tools']);
  const served = { downloads: 0 };
  const { url } = await listening(createServer((_, response) => ++served.downloads && response.end(archive)));
  const release = { url, sha512: createHash('sha512').update(archive).digest('hex') };
  return { assets, served, release, env: { PATH: '', XDG_CACHE_HOME: join(root, 'cache') } };
}

test('the release is downloaded once, then found in the cache', async () => {
  const { env, release, served } = await servedRelease();
  const binaries = await findBinaries(env, () => {}, release);
  expect(readFileSync(binaries['kube-apiserver'], 'utf8')).toContain('echo kube-apiserver');
  expect(await findBinaries(env, () => {}, release)).toEqual(binaries);
  expect(served.downloads).toBe(1);
});

test('a wrong checksum leaves nothing behind, and the error says how to get the binaries', async () => {
  const { env, release } = await servedRelease();
  await expect(findBinaries(env, () => {}, { ...release, sha512: '00' })).rejects.toThrow(
    /wrong checksum\n.*KUBEBUILDER_ASSETS/,
  );
  expect(readdirSync(join(env.XDG_CACHE_HOME, 'poolwarden'))).toEqual([]);
});

test.each(['KUBEBUILDER_ASSETS', 'PATH'])('%s comes before any download', async (variable) => {
  const { env, release, assets, served } = await servedRelease();
  expect((await findBinaries({ ...env, [variable]: assets }, () => {}, release)).etcd).toBe(join(assets, 'etcd'));
  expect(served.downloads).toBe(0);
});
