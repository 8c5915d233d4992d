import { expect, test, vi } from 'vitest';
import { printJson } from './json.ts';

test('control and direction characters are escaped, and read back as they were', () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const value = { 'a\u202e': '\u001b\u007f\u009b\u2066\u2028\n\té😀' };
  printJson(value);
  const [[printed]] = log.mock.calls;
  expect(printed).toBe('{\n  "a\\u202e": "\\u001b\\u007f\\u009b\\u2066\\u2028\\n\\té😀"\n}');
  expect(JSON.parse(printed)).toEqual(value);
});
