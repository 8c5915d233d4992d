import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { rules } from '../../functions/index.ts';
import { windowInThreeDays } from '../../sandbox/objects/window.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { temporaryFolder, waitFor } from '../../sandbox/processes.ts';
import { startDemo } from '../support/demo.ts';

// Runs `demo --keep`, pastes the lines that it prints into a shell, and follows three guides there.

const PATIENCE = { timeout: 90_000, interval: 1000 };
const LONG = { timeout: 480_000 };
const example = (path) => join(packageRoot(), 'docs/examples', path);
const folder = temporaryFolder();
let kept;
let printed = '';

beforeAll(async () => {
  kept = startDemo('--keep');
  kept.demo.process.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await waitFor('the rehearsal', () => kept.demo.hasExited || printed.includes('breaks-nodes'), 460_000);
  expect(kept.demo.hasExited, kept.demo.tail).toBe(false);
  cpSync(example('guides/more-hugepages.yaml'), join(folder.path, 'changes/more-hugepages.yaml'));
}, LONG.timeout);

afterAll(() => kept.end().then(folder.remove));

/** The exit code, and then all that the command printed, on one line. */
function shell(command) {
  const pasted = printed.match(/^ +(export|alias|TOKEN=).*/gm).join('\n');
  const options = { cwd: folder.path, env: { PATH: process.env.PATH, HOME: folder.path } };
  return new Promise((resolve) =>
    execFile('bash', ['-O', 'expand_aliases', '-c', `${pasted}\n${command}`], options, (error, stdout, stderr) =>
      resolve(`${error?.code ?? 0}: ${stdout} ${stderr}`.replace(/\s+/g, ' ')),
    ),
  );
}

const run = async (command, answer = /^0: /) => expect(await shell(command), command).toMatch(answer);
const until = (command, answer) => expect.poll(() => shell(command), PATIENCE).toMatch(answer);

/** Each call of `next` runs the guide's next command, which must begin with `start`. */
function follow(guide) {
  const page = readFileSync(join(packageRoot(), 'docs/guides', `${guide}.md`), 'utf8');
  const left = [...page.matchAll(/^```sh\n(.*?)\n```/gms)].flatMap(([, block]) => block.split('\n'));
  const next = async (start, answer) => {
    // On a Saturday night the guide's own window would be open.
    const command = left.shift().replace('Sat 22:00-04:00 Europe/Berlin', windowInThreeDays());
    expect(command.slice(0, start.length)).toBe(start);
    await run(command, answer);
  };
  return { next, left };
}

test('the demo tells of every rule in few words, and passes its checks', () => {
  const [told] = printed.split('Starting a fresh cluster');
  expect(told).toMatch(/Every check passed.*poolwarden what-if .*This change reboots/s);
  expect(rules.filter(({ name }) => !told.includes(`rule ${name}`))).toEqual([]);
  expect(told.split(/\s+/).length).toBeLessThan(740);
});

test('a function can be called as the demo prints it', async () => {
  const [url] = /http:\S+\/retry/.exec(printed);
  const [, token] = /TOKEN=(\S+)/.exec(printed);
  expect((await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
});

test('the guide on windows leads to a change that waits, and rolls out when the window is opened', LONG, async () => {
  const { next, left } = follow('plan-a-maintenance-window');
  await next('poolwarden window set cnf', /^0: .*next opens at these times/);
  await next('poolwarden window list', /^0: .* cnf \w+ 22:00-04:00 Europe\/Berlin/);
  await next('poolwarden window freeze cnf', /^0: Pool cnf is frozen/);
  await next('poolwarden what-if', /^0: .* cnf reboot \w+ \d+ \w+ 22:00 2\/2 1 yes/);
  await next('oc apply');
  await until('poolwarden pools cnf', /^0: Pool cnf waits for its maintenance window. Then 2 nodes/);
  await next('poolwarden window open cnf --for 2h --dry-run', /^0: This is a dry run.*50-cnf-hugepages/);
  await run('poolwarden pools', /cnf paused \S+ 0\/2/);
  await next('poolwarden window open cnf', /^0: .*2 nodes/);
  await next('poolwarden pools cnf --watch', /^0: .*cnf(:| is) updated/);
  await next('poolwarden window close cnf', /^0: .*is closed/);
  expect(left).toEqual([]);
  await run('poolwarden window remove cnf', /^0: Pool cnf has no maintenance window/);
});

test('the guide on stopping holds a change until the pool is resumed', LONG, async () => {
  const { next, left } = follow('stop-or-roll-back');
  await next('poolwarden stop cnf', /^0: Pool cnf is stopped/);
  await next('poolwarden stop --all', /^0: 4 pools are stopped/);
  await next('oc annotate');
  await run('oc delete -R -f changes/');
  await until('poolwarden pools cnf', /Pool cnf is stopped. When you resume it, 2 nodes/);
  await next('poolwarden resume cnf --dry-run', /^0: .*2 nodes/);
  await run('poolwarden pools', /cnf paused \S+ 0\/2/);
  await next('poolwarden resume cnf', /^0: .*2 nodes/);
  await next('poolwarden pools cnf --watch', /^0: .*cnf(:| is) updated/);
  expect(left).toEqual([]);
  await run('poolwarden history cnf', /INC42: reverted/);
  await run('poolwarden resume --all');
});

test('the guide on canaries stops a bad change after one node, and lets a good one go', LONG, async () => {
  const { next, left } = follow('roll-out-with-a-canary');
  await next('oc annotate machineconfigpool worker');
  await next('oc annotate machineconfigpool cnf');
  await next('poolwarden plan canary', /^[01]: (?!.*blocked)/);
  await run(`oc apply -f ${example('guides/breaks-nodes.yaml')}`);
  await until('poolwarden pools worker', /^1: .*storage is not ready on node worker-0.*poolwarden resume worker/);
  await until('poolwarden pools cnf', /^1: Pool cnf is stopped.*storage is not ready on node lab-0/);
  await run('poolwarden pools', /cnf \w+ \S+ 0\/2 .* worker stalled \S+ 1\/3/);

  await run(`oc delete -f ${example('guides/breaks-nodes.yaml')}`);
  await until('poolwarden resume worker --dry-run', /^0: .* 1 node /);
  await run('poolwarden resume --all');
  await until('poolwarden pools', /^0: .*cnf updated .* lab updated .* worker updated/);

  await run(`oc apply -f ${example('after/chrony.yaml')}`);
  await until('poolwarden pools worker', /worker-0 has the change, and has been healthy/);
  await next('poolwarden resume worker --skip-soak');
  await run('poolwarden pools worker --watch', /^0: .*worker(:| is) updated/);
  expect(left).toEqual([]);
});

test('the guide on rehearsing breaks one node, and repairs it', LONG, async () => {
  await run('oc annotate machineconfigpool worker cnf poolwarden.dev/{canary,after}-');
  await run(`ln -s ${join(packageRoot(), 'docs')} docs`);
  const { next, left } = follow('rehearse');
  left.splice(
    0,
    left.findIndex((command) => command.startsWith('oc annotate')),
  );
  await next('oc annotate');
  await next('oc apply');
  await until('poolwarden pools worker', /50-worker-bad-kernel/);
  await next('poolwarden pools worker --watch', /^1: .*worker-0.*poolwarden resume worker/);
  await next('oc delete');
  await next('poolwarden resume worker');
  await until('poolwarden pools worker', /^0: Pool worker is updated/);
  expect(left).toEqual([]);
});

test('Ctrl-C leaves nothing behind', () => kept.expectCleanEnd('SIGINT', 0));

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('%s while it starts leaves nothing behind', async (signal, code) => {
  const { children, expectCleanEnd, end } = startDemo();
  onTestFinished(end);
  await waitFor('etcd, the API server and their three guards', () => children().length >= 5);
  await expectCleanEnd(signal, code);
});
