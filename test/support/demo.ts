import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { launcher } from '../../sandbox/package-files.ts';
import { Child, temporaryFolder, waitFor } from '../../sandbox/processes.ts';

const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([pid, , state]) => pid && !state.startsWith('Z'));

export function startDemo(...flags) {
  const folder = temporaryFolder();
  const demo = new Child(process.execPath, [launcher(), 'demo', ...flags], { ...process.env, TMPDIR: folder.path });
  const children = () => processes().filter(([, parent]) => Number(parent) === demo.process.pid);

  async function expectCleanEnd(signal, code) {
    const pids = children().map(([pid]) => pid);
    expect(pids.length).toBeGreaterThan(3);
    expect(await demo.stop(signal)).toBe(code);
    await waitFor('its processes to end', () => !processes().some(([pid]) => pids.includes(pid)));
    expect(readdirSync(folder.path)).toEqual([]);
  }
  return { demo, children, expectCleanEnd, end: () => demo.stop().then(folder.remove) };
}
