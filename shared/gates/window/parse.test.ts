import { expect, test } from 'vitest';
import { parseFreeze, parseInstant, parseWindow } from './parse.ts';

const SATURDAY = { weekdays: [6], start: 22 * 60, end: 28 * 60, zone: 'Europe/Berlin' };

test.each([
  ['Sat 22:00-04:00 Europe/Berlin', [SATURDAY]],
  ['  SATURDAY\u00a0 22:00 \u2013 4:00   europe/berlin ; ', [SATURDAY]],
  ['Mon-Thu 9:00-24:00 UTC', [{ weekdays: [1, 2, 3, 4], start: 540, end: 1440, zone: 'UTC' }]],
  ['fri - mon, Wed 00:00-00:00 UTC', [{ weekdays: [5, 6, 7, 1, 3], start: 0, end: 1440, zone: 'UTC' }]],
  ['Last Tues 01:00-01:30 Etc/GMT-3', [{ weekdays: [2], week: 'last', start: 60, end: 90, zone: 'Etc/GMT-3' }]],
  ['Sat 22:00-04:00 Europe/Berlin;Sat,Sun 22:00-04:00 Europe/Berlin', [SATURDAY, { ...SATURDAY, weekdays: [6, 7] }]],
  [' Manual ', []],
])('%j is a window', (text, slots) => {
  expect(parseWindow(text)).toEqual(slots);
});

test.each([
  [parseWindow, 'Sta 22:00-04:00 UTC', '"Sta" is not a day'],
  [parseWindow, 'fifth Sat 22:00-04:00 UTC', '"fifth Sat" is not a day'],
  [parseWindow, 'first Sat,Sun 22:00-04:00 UTC', '"Sat,Sun" is not a day'],
  [parseWindow, 'Sat 22:00-25:00 UTC', '"25:00" is not a time'],
  [parseWindow, 'Sat 10pm-4am UTC', '"10pm" is not a time'],
  [parseWindow, 'Sat 22:00-22:29 UTC', '"22:00-22:29" is shorter than 30 minutes'],
  [parseWindow, 'Sat 22:00-04:00', 'names no time zone. A right example is Sat 22:00-04:00 Europe/Berlin.'],
  [parseWindow, 'Sat 22:00-04:00 Berlin', '"Berlin" is not the name of a time zone'],
  [parseWindow, 'Sat 22:00-04:00 PST', '"PST" is not the name of a time zone'],
  [parseWindow, '22:00-04:00 UTC', 'names no day'],
  [parseWindow, '0 22 * * 6', '"0 22 * * 6" is not days'],
  [parseWindow, 'manual; Sat 22:00-04:00 UTC', '"manual" is not days'],
  [parseWindow, ' ', 'is empty'],
  [parseWindow, 'Sat 22:00-04:00 UTC;'.repeat(51), 'is longer than 1000 characters'],
  [parseFreeze, '2026-02-30', '"2026-02-30" is not a date'],
  [parseFreeze, '20.12.2026', '"20.12.2026" is not a date'],
  [parseFreeze, '2027-01-04..2026-12-20', 'ends before it begins'],
  [parseInstant, '2026-12-29T18:00:00', 'is not a date and a time with Z'],
])('a mistake names the wrong word, and gives an example (case %#)', (parse, text, words) => {
  expect(() => parse(text)).toThrow(words);
  expect(() => parse(text)).toThrow(/A right example is \S/);
});
