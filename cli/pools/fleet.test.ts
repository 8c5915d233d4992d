import { expect, test } from 'vitest';
import { cordoned } from '../../sandbox/objects/machine-config.ts';
import { readPools } from '../../shared/pools/read-pools.ts';
import { clusterOf } from '../../test/support/memory.ts';
import { doneNode, node, nodes, rollingPool, settledPool, updatingNode } from '../../test/support/rolling-pool.ts';
import { fleetAsMarkdown, fleetAsText } from './fleet.ts';
import { asMarkdown } from './markdown.ts';
import { changesBetween } from './watch.ts';

const read = async (objects, context = 'c') => (await readPools(clusterOf(objects), { context }))[0];
const stalled = rollingPool([cordoned(node('x')), ...nodes(1)]);

test('forty clusters give a total, a row for each that needs attention, a count, and each note once', async () => {
  const note = { severity: 'note', message: 'You may not read nodes.' };
  const calm = await Promise.all(Array.from({ length: 36 }, (_, n) => read(settledPool(nodes(1)), `calm-${n}`)));
  const pools = [
    ...calm.map((pool) => ({ ...pool, remarks: [note] })),
    await read(rollingPool(nodes(1)), 'busy'),
    await read(rollingPool(nodes(1), { spec: { paused: true } }), 'held'),
    await read(stalled, 'east'),
  ];
  const report = { pools, errors: [{ context: 'west', message: 'Nothing answers.' }] };
  expect(fleetAsText(report).split('\n').slice(0, 10)).toEqual([
    'Of 40 clusters, 2 need attention, and 1 could not be read.',
    '',
    'CONTEXT  STATE    WHAT NEEDS ATTENTION',
    'west     error    Nothing answers.',
    'east     stalled  worker: x is cordoned',
    'held     paused   worker: a change is pending (reboot)',
    '',
    '37 other clusters need no attention: 1 updating, 36 updated.',
    '',
    'Note      calm-0, calm-1, calm-2 and 33 more: You may not read nodes.',
  ]);
  expect(fleetAsText(report).split('You may not')).toHaveLength(2);
  expect(fleetAsText(report, 'reboot')).toContain('busy     updating  worker: a change is pending (reboot)');
});

test.each([
  [fleetAsMarkdown, 3000],
  [asMarkdown, 3000],
  [asMarkdown, 200],
])('markdown fits into a comment, and closes what it opens (case %#)', async (format, count) => {
  const pool = await read(stalled);
  const text = format({ pools: Array.from({ length: count }, (_, n) => ({ ...pool, context: `c-${n}` })), errors: [] });
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/^\*\*.*too long for a comment/s);
  expect(text.split('<details>').length).toBe(text.split('</details>').length);
});

test('a watch prints one line for each change', async () => {
  const report = async (...given) => ({ pools: [await read(rollingPool(given))], errors: [] });
  const first = await report(updatingNode('w-0'), node('w-1'));
  expect(changesBetween(first, first, false)).toEqual([]);
  expect(changesBetween(first, await report(doneNode('w-0'), updatingNode('w-1')), true)).toEqual([
    'c/worker: w-0 finished',
    'c/worker: w-1 applying',
    'c/worker: updating, 1 of 2 nodes done',
  ]);
});
