import { expect, test } from 'vitest';
import { plainForm } from '../generators/generated-files.ts';
import { generateRuntime } from './runtime-config.ts';

const generate = (containerRuntimeConfig) => generateRuntime({ containerRuntimeConfig });

test.each([
  [{}, {}],
  [{ logSizeMax: 0, overlaySize: '0' }, {}],
  [
    { pidsLimit: 0, logLevel: 'debug' },
    { '01-ctrcfg-pidsLimit': 'pids_limit = 0', '01-ctrcfg-logLevel': 'log_level = "debug"' },
  ],
  [{ logSizeMax: '1024Ki' }, { '01-ctrcfg-logSizeMax': 'log_size_max = 1048576' }],
  [{ defaultRuntime: 'crun' }, { '01-ctrcfg-defaultRuntime': 'default_runtime = "crun"' }],
  [{ overlaySize: '1Gi' }, { 'storage.conf': 'size = "1048576Ki"' }],
])('%j gives %j', (settings, wanted) => {
  const files = Object.entries(generate(settings).files).map(([path, text]) => [
    path.split('/').at(-1),
    plainForm(path, text),
  ]);
  expect(Object.fromEntries(files)).toEqual(wanted);
});

test.each([
  { pidsLimit: -1 },
  { pidsLimit: 19 },
  { logLevel: 'warning' },
  { logSizeMax: '8Ki' },
  { defaultRuntime: 'kata' },
  { overlaySize: '-1G' },
])('%j is refused', (settings) =>
  expect(generate(settings).refusals).toEqual([expect.stringContaining(Object.keys(settings)[0])]),
);

test('a setting that is not known makes the cost unknown', () => {
  expect(generate({ additionalImageStores: [] }).doubt).toContain('additionalImageStores');
});
