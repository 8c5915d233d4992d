import { expect, onTestFinished, test, vi } from 'vitest';
import { Progress, printJson } from './terminal.ts';

test('control and direction characters are escaped, and read back as they were', () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  const value = { 'a\u202e': '\u001b\u007f\u009b\u2066\u2028\n\té😀' };
  printJson(value);
  const [[printed]] = log.mock.calls;
  expect(printed).toBe('{\n  "a\\u202e": "\\u001b\\u007f\\u009b\\u2066\\u2028\\n\\té😀"\n}');
  expect(JSON.parse(printed)).toEqual(value);
});

test.each([
  [true, ['\r\u001b[KReading a\\u001b.tar: 50%', '\r\u001b[K']],
  [false, []],
])('progress is shown after a moment and then cleared, but only on a terminal (isTTY: %s)', (isTTY, expected) => {
  vi.useFakeTimers().stubEnv('TERM', 'xterm');
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const written = [];
  const progress = new Progress('a\u001b.tar', { isTTY, columns: 80, write: (text) => written.push(text) });
  progress.update(1, 4);
  vi.advanceTimersByTime(1000);
  progress.update(2, 4);
  progress.update(3, 4);
  progress.clear();
  expect(written).toEqual(expected);
});
