import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sharedPath } from '../support/conformance.ts';
import { verdictOf, whatIf } from '../support/what-if.ts';

const read = (file) => readFileSync(sharedPath('cases/releases', file), 'utf8');
const objects = JSON.parse(read('objects.json'));
const cases = read('generated.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function costOf({ forecast, blockers }, fails) {
  if (blockers.some(({ reason }) => reason === 'RenderFails')) return 'stuck';
  if (!forecast) return fails ? 'refused' : 'nothing';
  return forecast.reboot ? 'reboot' : forecast.reboot === null ? 'unknown' : forecast.drain ? 'drain' : 'no reboot';
}

test.each(cases)('$id: $what, also through a snapshot', async ({ cluster, put, remove, cost }) => {
  const given = cluster.map((key) => objects[key]).filter(({ kind }) => !kind.endsWith('List'));
  const report = await whatIf(given, put, { deleted: remove });
  expect(Object.fromEntries(report.pools.map((pool) => [pool.name, costOf(pool, report.fails)]))).toEqual(cost);
  expect(verdictOf(await whatIf(given, put, { deleted: remove, viaSnapshot: true }))).toEqual(verdictOf(report));
});
