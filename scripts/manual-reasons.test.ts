import { expect, test } from 'vitest';
import { folderWith } from '../test/support/files.ts';
import { reasonsInManual, reasonsInPage } from './manual-reasons.mjs';

const page = (...lines) => ['# A title', '', '## What `it` says?', '', ...lines, ''].join('\n');

test('a row gives its reason, its outcome, and its other cells as plain text', () => {
  const markdown = page(
    '| Reason | Meaning | Outcome | Cure |',
    '| :-- | --- | --- | --- |',
    '| `Stuck` | It is **very** _stuck_ in `_a_ \\| b`. | blocked | Read [`this`](../a.md#b) and [that](#c). |',
  );
  expect(reasonsInPage('docs/rules/mine.md', markdown)).toEqual([
    {
      reason: 'Stuck',
      outcome: 'blocked',
      meaning: 'It is very stuck in `_a_ | b`. Read `this` and that.',
      rule: 'mine',
      title: 'A title',
      manual: 'docs/rules/mine.md#what-it-says',
      links: ['docs/a.md#b', 'docs/rules/mine.md#c'],
    },
  ]);
});

test('a new page counts, in any folder and with either line ending, and a row may have several reasons', () => {
  const markdown = page('| Warning | Means |', '|-|-|', '| `One`, `Two` | Both. |').replaceAll('\n', '\r\n');
  expect(reasonsInManual(folderWith({ 'docs/new/page.md': markdown }))).toMatchObject([
    { reason: 'One', meaning: 'Both.', rule: null, outcome: null },
    { reason: 'Two', meaning: 'Both.' },
  ]);
});

test('other tables and examples are passed over, and a manual without reasons stops the build', () => {
  const table = (head) => [`| ${head} | Means |`, '|-|-|', '| `Default` | Something. |'];
  const markdown = page(...table('Profile'), '', '```', ...table('Reason'), '```');
  expect(() => reasonsInManual(folderWith({ 'docs/a.md': markdown }))).toThrow('No page in docs/');
});

test('a reason without a meaning stops the build', () => {
  expect(() => reasonsInPage('docs/a.md', page('| Reason | Means |', '|-|-|', '| `Bare` | |'))).toThrow(
    'what Bare means',
  );
});

test('a row that refers to another table gets the meaning from there, or stops the build', () => {
  const table = (row) => page('| Reason | Outcome | Means |', '|-|-|-|', row);
  const manualWith = (row) =>
    folderWith({
      'docs/rules/a.md': table('| `Stuck` | waiting | See [`b`](b.md#what-it-says). |'),
      'docs/rules/b.md': table(row),
    });
  const definition = { reason: 'Stuck', meaning: 'It is stuck.', manual: 'docs/rules/b.md#what-it-says' };
  expect(reasonsInManual(manualWith('| `Stuck` | blocked | It is stuck. |'))).toMatchObject([
    { ...definition, rule: 'a', outcome: 'waiting' },
    { ...definition, rule: 'b', outcome: 'blocked' },
  ]);
  for (const row of ['| `Other` | blocked | It differs. |', '| `Stuck` | blocked | See [`a`](a.md#what-it-says). |']) {
    expect(() => reasonsInManual(manualWith(row))).toThrow('does not say what Stuck means');
  }
});
