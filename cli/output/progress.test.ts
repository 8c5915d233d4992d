import { expect, onTestFinished, test, vi } from 'vitest';
import { Progress } from './progress.ts';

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
