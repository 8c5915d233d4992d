import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { rules } from '../../functions/index.ts';
import { launcher } from '../../sandbox/package-files.ts';
import { cleanupReasons } from '../../shared/engine/cleanup.ts';
import { commonReasons, outcomeOf } from '../../shared/engine/verdict.ts';
import * as otherReasons from '../../shared/reasons.ts';
import { poolwarden } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';

const { reasons: all } = (await poolwarden(['explain', '-o', 'json'])).json;

test.each([...rules, { name: null, reasons: { ...commonReasons, ...cleanupReasons } }])(
  'every reason of the rule $name is explained, with its outcome',
  ({ name, reasons }) => {
    // The rule `canary` also makes the writes of a pool's window.
    const pages = name === 'canary' ? [name, 'window'] : [name];
    const explained = all
      .filter(({ rule }) => pages.includes(rule))
      .map(({ reason, outcome }) => `${reason} ${outcome}`);
    const given = Object.entries(reasons).map(([reason, level]) => `${reason} ${outcomeOf(level)}`);
    expect(given.filter((each) => !explained.includes(each))).toEqual([]);
  },
);

test('the manual explains every reason of the code, and no other', () => {
  const ofRules = [...rules.map(({ reasons }) => reasons), commonReasons, cleanupReasons].flatMap(Object.keys);
  const inCode = new Set([...ofRules, ...Object.values(otherReasons).flat()]);
  expect(new Set(all.map(({ reason }) => reason))).toEqual(inCode);
});

test('no explanation has a Markdown link, or leans on the row above it', () => {
  expect(all.filter(({ meaning }) => /\]\(|^The same\b|\bthe above\b/.test(meaning))).toEqual([]);
});

test('a reason has several definitions only where it means different things', () => {
  const differing = all.filter((a) => all.some((b) => a.reason === b.reason && a.meaning !== b.meaning));
  expect(new Set(differing.map(({ reason }) => reason))).toEqual(
    new Set(['ActionProhibited', 'NoCapacity', 'PoolDegraded', 'PoolStopped']),
  );
});

test('a reason of several rules is explained once, in any letter case', async () => {
  const { code, stdout } = await poolwarden(['explain', 'bUILDfailed']);
  expect(code).toBe(0);
  const { meaning } = all.find(({ reason }) => reason === 'BuildFailed');
  expect(meaning).toContain('layered image failed');
  expect(stdout.trimEnd()).toBe(
    `BuildFailed (blocked), in the rules pool-health, rollout\n  ${meaning}\n  Manual: docs/rules/pool-health.md#reasons`,
  );
  const { json } = await poolwarden(['explain', 'buildfailed', '-o', 'json']);
  expect(json.reasons).toEqual(all.filter(({ reason }) => reason === 'BuildFailed'));
});

test.each([
  ['nodedegarded', 'no reason "nodedegarded". The nearest is NodeDegraded.'],
  ['', 'no reason "".'],
  ['\u001b[2J', 'no reason "\\u001b[2J".'],
])('the unknown reason %j is an error', async (word, message) => {
  const answer = await poolwarden(['explain', word]);
  expect(answer).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('without an argument it lists each reason once, and needs only dist/, as in the image', () => {
  const folder = folderWith({});
  cpSync(dirname(launcher()), folder, { recursive: true });
  const options = { cwd: folder, env: {}, encoding: 'utf8' };
  const list = execFileSync(process.execPath, [join(folder, 'poolwarden.cjs'), 'explain'], options);
  expect(list).toMatch(/^BuildFailed +pool-health, rollout$/m);
  expect(list.match(/^[A-Z][a-z]\w*(?= {2})/gm)).toEqual([...new Set(all.map(({ reason }) => reason))]);
});
