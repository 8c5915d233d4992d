import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { trim } from './trim.mjs';

const bundlePino = (stubs) =>
  build({
    entryPoints: ['pino'],
    bundle: true,
    platform: 'node',
    write: false,
    metafile: true,
    logLevel: 'silent',
    plugins: [trim({ pino: stubs })],
  });

test('a stub keeps its import out of the bundle', async () => {
  const { metafile } = await bundlePino(['thread-stream']);
  expect(Object.keys(metafile.inputs).filter((path) => path.includes('thread-stream'))).toEqual([
    'stub:pino thread-stream',
  ]);
});

test('a stub that matches nothing fails the build', async () => {
  await expect(bundlePino(['thread-streams'])).rejects.toThrow('pino no longer imports thread-streams');
});
