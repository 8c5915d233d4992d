import { expect, test } from 'vitest';
import { terminalSvg } from './picture.ts';

test('a colour takes up no column and ends at its reset, and markup stays text', () => {
  const svg = terminalSvg('a & b', 'a  \u001b[31m<b>\u001b[39m c\n\u001b[1md\u001b[22m\n');
  expect(svg).toContain('<title>a &amp; b</title>');
  expect(svg.match(/<text.*/g)).toEqual([
    '<text x="18.0" y="32" textLength="8.4">a</text>',
    '<text x="43.2" y="32" textLength="25.2" fill="#ff7b72">&lt;b&gt;</text>',
    '<text x="76.8" y="32" textLength="8.4">c</text>',
    '<text x="18.0" y="51" textLength="8.4" font-weight="bold">d</text>',
  ]);
});

test('a code that it cannot draw is an error', () => {
  expect(() => terminalSvg('', '\u001b[45mx')).toThrow('no style for the ANSI code "45"');
});
