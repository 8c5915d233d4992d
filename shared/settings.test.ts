import { expect, test } from 'vitest';
import {
  HOST,
  LOG_LEVEL,
  MODE,
  namespaceSetting,
  OWN_NAMESPACE,
  PORT,
  Settings,
  skipRulesSetting,
} from './settings.ts';

const all = [
  PORT,
  HOST,
  MODE,
  skipRulesSetting(['a', 'b']),
  LOG_LEVEL,
  OWN_NAMESPACE,
  namespaceSetting('THEIRS', 'usual'),
];

function readAll(env) {
  const settings = new Settings(env);
  return all.map((setting) => settings.get(setting));
}

test('empty variables take the defaults, and lists may have spaces', () => {
  expect(readAll({ PORT: '', SKIP_RULES: 'a, b,', POOLWARDEN_NAMESPACE: 'ours' })).toEqual([
    8080,
    '',
    'enforce',
    ['a', 'b'],
    'info',
    'ours',
    'usual',
  ]);
});

test.each(
  Object.entries({
    PORT: '70000',
    MODE: 'obsrve',
    LOG_LEVEL: 'loud',
    SKIP_RULES: 'c',
    POOLWARDEN_NAMESPACE: 'a/b',
    THEIRS: 'A',
  }),
)('a bad %s is named', (name, value) => expect(() => readAll({ [name]: value })).toThrow(`Bad setting ${name}: `));
