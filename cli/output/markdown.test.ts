import { expect, test } from 'vitest';
import { folded, markdownText } from './markdown.ts';

test.each([
  ['99-worker-realtime', '99-worker-realtime'],
  ['a|b <img src=x> [x](y) *z*', 'a\\|b \\<img src=x\\> \\[x\\](y) \\*z\\*'],
  ['one\n# two', 'one `#` two'],
  ['@team, see https://example.com', '`@team,` see `https://example.com`'],
  ['@a`|<b>', '`@a\\u0060\\u007c<b>`'],
])('%j stays text', (text, escaped) => {
  expect(markdownText(text)).toBe(escaped);
});

test('a summary cannot close its own fold', () => {
  expect(folded('</summary>', []).match(/<\/summary>/g)).toHaveLength(1);
});
