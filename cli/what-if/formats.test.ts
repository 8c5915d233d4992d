import { expect, test } from 'vitest';
import { cluster, config, textFile, whatIfReport, withFiles } from '../../test/support/what-if.ts';
import { asMarkdown } from './formats.ts';

test('the markdown of a very large change still fits into a comment, and says that it is cut', async () => {
  const files = Array.from({ length: 900 }, (_, n) => textFile(`/etc/${'long-name-'.repeat(8)}${n}`));
  const markdown = asMarkdown(await whatIfReport(cluster, [config('60-many', withFiles(...files))]));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/^\*\*This change reboots.*too long for a comment/s);
});
