import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEEDED } from '../../../test/support/property.ts';
import { openingsAfter } from './calendar.ts';
import { parseFreeze, parseWindow } from './parse.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const short = (ms) => new Date(ms).toISOString().slice(0, 16);

test.each([
  ['runs past midnight', 'Sat 22:00-04:00 Europe/Berlin', '', '2027-01-06', '2027-01-09T21:00 2027-01-10T03:00'],
  [
    'is found while it is open',
    'Sat 22:00-04:00 Europe/Berlin',
    '',
    '2027-01-10T01:00',
    '2027-01-10T01:00 2027-01-10T03:00',
  ],
  ['moves forward over a gap', 'Sun 02:30-05:00 Europe/Berlin', '', '2027-03-27', '2027-03-28T01:30 2027-03-28T03:00'],
  [
    'takes the first of two times',
    'Sun 02:30-05:00 Europe/Berlin',
    '',
    '2027-10-30',
    '2027-10-31T00:30 2027-10-31T04:00',
  ],
  [
    'joins one that it touches',
    'Sat 20:00-24:00 UTC; Sun 0:00-2:00 UTC',
    '',
    '2027-01-06',
    '2027-01-09T20:00 2027-01-10T02:00',
  ],
  [
    'is cut by a freeze',
    'Sat 22:00-04:00 Europe/Berlin',
    '2027-01-10',
    '2027-01-06',
    '2027-01-09T21:00 2027-01-09T23:00',
  ],
  [
    'waits out a long freeze',
    'last Fri 1:00-2:00 UTC',
    '2027-01-01..2027-10-29',
    '2027-01-06',
    '2027-11-26T01:00 2027-11-26T02:00',
  ],
  [
    'is open until a freeze',
    'daily 00:00-24:00 Asia/Tokyo',
    '2027-12-20',
    '2027-01-06',
    '2027-01-06T00:00 2027-12-19T15:00',
  ],
  [
    'ends at the horizon if it never closes',
    'daily 00:00-24:00 UTC',
    '',
    '2027-01-06',
    '2027-01-06T00:00 2029-01-01T00:00',
  ],
])('a window %s', (_, window, freeze, now, wanted) => {
  const calendar = { slots: parseWindow(window), freezes: parseFreeze(freeze) };
  const [{ start, end }] = openingsAfter(calendar, Date.parse(now.includes('T') ? `${now}Z` : now), 1);
  expect(`${short(start)} ${short(end)}`).toBe(wanted);
});

// The walk below knows nothing of Temporal. It reads the wall clock from Intl, and tests every minute by itself.

/** Each zone with a day on which its clocks change, if they do. */
const CHANGES = [
  ['Europe/Berlin', '2027-03-28'],
  ['Europe/Berlin', '2027-10-31'],
  ['America/St_Johns', '2027-03-14'],
  ['America/Santiago', '2027-09-05'],
  ['America/Havana', '2027-11-07'],
  ['Australia/Lord_Howe', '2027-04-04'],
  ['Australia/Lord_Howe', '2027-10-03'],
  ['Pacific/Chatham', '2027-09-26'],
  ['Asia/Kathmandu', '2027-02-28'],
  ['Pacific/Kiritimati', '2027-12-31'],
];
const DAYS_WALKED = 8;
const WEEKS = ['first', 'second', 'third', 'fourth', 'last'];
const NAMES = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

const clocks = new Map();
/** The first minute at which the wall clock shows each time. A skipped time is read with the offset before the gap. */
function instantsOf(zone, around) {
  if (clocks.has(zone + around)) return clocks.get(zone + around);
  const format = new Intl.DateTimeFormat('sv', { timeZone: zone, dateStyle: 'short', timeStyle: 'short' });
  const instants = new Map();
  let offset;
  let before;
  for (let at = around - 9 * DAY; at < around + 12 * DAY; at += MINUTE) {
    // Clocks change only on a quarter of an hour.
    if (at % (15 * MINUTE) === 0) offset = Date.parse(`${format.format(at).replace(' ', 'T')}Z`) - at;
    const wall = at + offset;
    for (let skipped = (before ?? wall) + MINUTE; skipped < wall; skipped += MINUTE)
      instants.set(skipped, at + skipped - before - MINUTE);
    if (!instants.has(wall)) instants.set(wall, at);
    before = wall;
  }
  return clocks.set(zone + around, instants).get(zone + around);
}

function isOnDay({ days, week }, midnight) {
  const monthOf = (weeks) => new Date(midnight + weeks * 7 * DAY).getUTCMonth();
  const earlier = [1, 2, 3, 4].filter((weeks) => monthOf(-weeks) === monthOf(0)).length;
  const isItsWeek = week === 'last' ? monthOf(1) !== monthOf(0) : WEEKS.indexOf(week) === earlier;
  const weekday = new Date(midnight).getUTCDay();
  return week ? weekday === days[0] && isItsWeek : days.includes(weekday);
}

function walk({ slots, frozenDay, extraMinutes }, around, now) {
  const spans = slots.flatMap((slot) => {
    const at = (midnight, minutes) => instantsOf(slot.zone, around).get(midnight + minutes * MINUTE);
    const midnights = Array.from({ length: 16 }, (_, n) => around + (n - 7) * DAY).filter((each) =>
      isOnDay(slot, each),
    );
    return midnights.map((midnight) => [at(midnight, slot.start), at(midnight, slot.start + slot.length)]);
  });
  const [from, to] = [0, 1].map((days) => instantsOf(slots[0].zone, around).get(around + (frozenDay + days) * DAY));
  const isOpen = (at) =>
    at < now + extraMinutes * MINUTE ||
    (!(from <= at && at < to) && spans.some(([start, end]) => start <= at && at < end));
  const edges = [];
  for (let at = now; at < now + DAYS_WALKED * DAY; at += MINUTE)
    if (isOpen(at) !== (edges.length % 2 === 1)) edges.push(at);
  return edges;
}

const clock = (minutes) => `${Math.floor((minutes % 1440) / 60)}:${String(minutes % 60).padStart(2, '0')}`;
const slot = fc.record({
  days: fc.uniqueArray(fc.nat(6), { minLength: 1, maxLength: 7 }),
  week: fc.option(fc.constantFrom(...WEEKS), { freq: 2, nil: undefined }),
  start: fc.oneof(
    fc.nat(1439),
    fc.nat(16).map((quarters) => quarters * 15),
  ),
  length: fc.oneof(fc.integer({ min: 30, max: 1440 }), fc.constantFrom(30, 60, 120, 1440)),
  otherZone: fc.option(fc.constantFrom('UTC', 'Asia/Kathmandu'), { freq: 2, nil: undefined }),
});
const example = fc.record({
  change: fc.constantFrom(...CHANGES),
  slots: fc.array(slot, { minLength: 1, maxLength: 3 }),
  frozenDay: fc.integer({ min: -6, max: 6 }),
  minutesBefore: fc.nat(3 * 1440),
  extraMinutes: fc.oneof(fc.constant(0), fc.nat(3000)),
});

test('the openings agree with a walk through every minute', () => {
  const property = fc.property(example, ({ change: [zone, date], minutesBefore, ...drawn }) => {
    const around = Date.parse(date);
    const now = around - minutesBefore * MINUTE;
    const slots = drawn.slots.map((each) => ({ ...each, zone: each.otherZone ?? zone }));
    const window = slots.map(({ days, week, start, length, zone }) => {
      const onDays = week ? `${week} ${NAMES[days[0]]}` : days.map((day) => NAMES[day]);
      return `${onDays} ${clock(start)}-${clock(start + length)} ${zone}`;
    });
    const calendar = {
      slots: parseWindow(window.join('; ')),
      freezes: parseFreeze(short(around + drawn.frozenDay * DAY).slice(0, 10)),
      openUntil: now + drawn.extraMinutes * MINUTE,
    };
    const walked = walk({ ...drawn, slots }, around, now);
    const edges = openingsAfter(calendar, now, Math.floor(walked.length / 2) + 1).flatMap(({ start, end }) => [
      start,
      end,
    ]);
    expect(edges.filter((at) => at < now + DAYS_WALKED * DAY).map(short), window.join('; ')).toEqual(walked.map(short));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
}, 120_000);
