import { expect, test } from 'vitest';
import { readSettings } from './settings.ts';

test('empty variables take the defaults, and lists may have spaces', () => {
  expect(readSettings({ PORT: '', SKIP_RULES: 'a, b,', POOLWARDEN_NAMESPACE: 'ours' }, ['a', 'b'])).toEqual({
    port: 8080,
    host: '',
    mode: 'enforce',
    skipRules: ['a', 'b'],
    logLevel: 'info',
    namespace: 'ours',
    numaNamespace: 'openshift-numaresources',
  });
});

test.each(
  Object.entries({
    PORT: '70000',
    MODE: 'obsrve',
    LOG_LEVEL: 'loud',
    SKIP_RULES: 'c',
    POOLWARDEN_NAMESPACE: 'a/b',
    NUMA_NAMESPACE: 'A',
  }),
)('a bad %s is named', (name, value) =>
  expect(() => readSettings({ [name]: value }, ['a'])).toThrow(`Bad setting ${name}`),
);
