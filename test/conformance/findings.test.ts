import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { poolwarden } from '../support/cli.ts';
import { readShared, sharedPath } from '../support/conformance.ts';

// Inputs that releases 0.1 and 0.2 got wrong. Each row of the index has the least that a right answer shows.
const rows = ['findings', 'reports'].flatMap((folder) =>
  readShared('cases', folder, 'index.yaml')[0].map((row) => ({ ...row, folder })),
);

/** The patterns were written for Python: for its inline flag, and for its JSON, which has a space after "," and ":". */
const pattern = (text) => new RegExp(text.replace('(?i)', ''), text.startsWith('(?i)') ? 'i' : '');
const spaced = (value) => JSON.stringify(value, null, 1).replace(/,\n */g, ', ').replace(/\n */g, '');

test.each(rows)('$case', async ({ folder, case: name, run = `plan -f ${name}.yaml`, want }) => {
  const words = run
    .split(' ')
    .map((word) => (existsSync(sharedPath('cases', folder, word)) ? sharedPath('cases', folder, word) : word));
  const { code, stderr, json } = await poolwarden([...words, '-o', 'json']);
  expect(want.exit ?? [0, 1], stderr).toContain(code);
  if (Object.keys(want).join() === 'exit') return;

  const found = (json.results ?? json.pools).filter(
    (result) =>
      [undefined, result.rule].includes(want.rule) && [undefined, result.key ?? result.name].includes(want.key),
  );
  expect(found).not.toEqual([]);
  if (want.outcome)
    expect(
      found.some(({ outcome }) => want.outcome.includes(outcome)),
      spaced(found),
    ).toBe(true);
  if (want.forecast)
    expect(found.map(({ forecast }) => forecast)).toContainEqual(expect.objectContaining(want.forecast));
  if (want.says) expect(spaced(found)).toMatch(pattern(want.says));
  if (want.never) expect(spaced(found)).not.toMatch(pattern(want.never));
  if (want.writes) expect(spaced(found.map(({ writes }) => writes))).toMatch(pattern(want.writes));
});
