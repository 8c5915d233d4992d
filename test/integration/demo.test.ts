import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { rules } from '../../functions/index.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { launcher } from '../../sandbox/package-files.ts';
import { Child, temporaryFolder, waitFor } from '../../sandbox/processes.ts';
import { poolwarden } from '../support/cli.ts';

const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([pid, , state]) => pid && !state.startsWith('Z'));

function startDemo(...flags) {
  const folder = temporaryFolder();
  const demo = new Child(process.execPath, [launcher(), 'demo', ...flags], { ...process.env, TMPDIR: folder.path });
  onTestFinished(() => demo.stop().then(folder.remove));
  const children = () => processes().filter(([, parent]) => Number(parent) === demo.process.pid);

  async function expectCleanEnd(signal, code) {
    const pids = children().map(([pid]) => pid);
    expect(pids.length).toBeGreaterThan(3);
    expect(await demo.stop(signal)).toBe(code);
    await waitFor('its processes to end', () => !processes().some(([pid]) => pids.includes(pid)));
    expect(readdirSync(folder.path)).toEqual([]);
  }
  return { demo, children, expectCleanEnd };
}

test('the demo passes its checks, can be called as it prints, and ends cleanly on Ctrl-C', {
  timeout: 300_000,
}, async () => {
  const { demo, expectCleanEnd } = startDemo('--keep');
  const lines = [];
  demo.process.stdout.on('data', (chunk) => lines.push(String(chunk)));
  await waitFor('the demo', () => demo.hasExited || demo.tail.includes('try a window'), 280_000);
  expect(demo.tail).toContain('Every check passed.');
  const told = lines.join('').split('The sandbox stays up')[0];
  expect(rules.filter(({ name }) => !told.includes(`rule ${name}`))).toEqual([]);
  expect(told).toMatch(/poolwarden what-if .*This change reboots/s);
  expect(told.split(/\s+/).length).toBeLessThan(740);

  // The README's steps lead to a pool that waits for its window.
  const env = { KUBECONFIG: /KUBECONFIG=(\S+)/.exec(demo.tail)[1] };
  expect((await poolwarden(['window', 'set', 'edge', windowInThreeDays()], env)).code).toBe(0);
  await waitFor('pool edge to wait', async () =>
    /^Pool edge waits for its maintenance window/.test((await poolwarden(['pools', 'edge'], env)).stdout),
  );
  const [, token] = /TOKEN=(\S+)/.exec(demo.tail);
  const [url] = /http:\S+\/retry/.exec(demo.tail);
  expect((await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  await expectCleanEnd('SIGINT', 0);
});

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('%s while it starts leaves nothing behind', async (signal, code) => {
  const { children, expectCleanEnd } = startDemo();
  await waitFor('etcd, the API server and their three guards', () => children().length >= 5);
  await expectCleanEnd(signal, code);
});
