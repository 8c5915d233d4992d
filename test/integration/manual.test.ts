import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { rules } from '../../functions/index.ts';
import { packageRoot } from '../../sandbox/package-files.ts';
import { withRuleTable } from '../../scripts/pages.ts';
import * as annotations from '../../shared/annotations.ts';
import { LATENCY_STEP } from '../../shared/annotations.ts';
import { cleanupReasons } from '../../shared/engine/cleanup.ts';
import { commonReasons, outcomeOf } from '../../shared/engine/verdict.ts';
import { codeBlocks } from '../support/manual.ts';

const root = packageRoot();
const read = (page) => readFileSync(join(root, page), 'utf8');
const documented = (page) =>
  Object.fromEntries(
    [...read(page).matchAll(/^\| (`[A-Z][a-z][\w`, ]+)\| ([a-z]+) +\| \S/gm)].flatMap(([, reasons, outcome]) =>
      reasons.match(/\w+/g).map((reason) => [reason, outcome]),
    ),
  );
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const outcomes = (reasons) =>
  Object.fromEntries(Object.entries(reasons).map(([reason, level]) => [reason, outcomeOf(level)]));

test.each(rules)('the page of $name has exactly its reasons', ({ name, reasons }) => {
  const own = documented(`docs/rules/${name}.md`);
  const { NoWindow: _, ...ofWindows } = documented('docs/rules/window.md');
  // The rule `canary` also makes the writes of a pool's window, and its page links to those reasons.
  expect({ ...(name === 'canary' && ofWindows), ...own }).toEqual(outcomes(reasons));
});

test("the README's table of rules is what `npm run generate` writes", () => {
  expect(read('README.md')).toContain('<!-- generated: rules -->');
  expect(read('README.md')).toBe(withRuleTable(read('README.md')));
});

test('the reference has the common reasons and every annotation', () => {
  expect(documented('docs/reference.md')).toEqual(outcomes({ ...commonReasons, ...cleanupReasons }));
  for (const name of Object.values(annotations).filter((value) => typeof value === 'string')) {
    expect(read('docs/reference.md')).toMatch(new RegExp(`^\\| [^|]*\`${name.split('/')[1]}[\`:]`, 'm'));
  }
});

test('every link leads to a file and a heading that exist', () => {
  const pages = [
    'README.md',
    ...readdirSync(join(root, 'docs'), { recursive: true }).map((path) => join('docs', path)),
  ].filter((path) => path.endsWith('.md'));
  for (const page of pages) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(join(root, target)), `${page}: ${link}`).toBe(true);
      if (anchor) expect(anchorsOf(target), `${page}: ${link}`).toContain(anchor);
    }
  }
});

test('the Argo CD settings depend only on annotations that Poolwarden sets, because one in Git would delete the field', () => {
  const settings = codeBlocks('docs/install.md', 'yaml', 'Argo CD').join();
  expect(settings.match(/poolwarden\.dev\/[\w-]+/g)).toEqual([LATENCY_STEP]);
});
