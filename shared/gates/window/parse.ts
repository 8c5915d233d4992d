import { Temporal } from 'temporal-polyfill';
import { DAY_MS } from '../../clock.ts';
import { distinct } from '../../data.ts';
import { PoolwardenError } from '../../errors.ts';
import { quoted } from '../../text.ts';

// Each function here throws a `BadData` error that names the wrong word, and gives a right example.

export const MAX_LENGTH = 1000;
const DAY_MINUTES = 24 * 60;
const SHORTEST_MINUTES = 30;
const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const WEEKS = ['first', 'second', 'third', 'fourth', 'last'] as const;
const EXAMPLES = {
  window: 'Sat 22:00-04:00 Europe/Berlin',
  days: '"Sat", "Mon-Thu", "Sat,Sun", "daily" or "first Sun"',
  freeze: '2026-12-20..2027-01-04; 2027-03-01',
};

/** One recurring window. It belongs to the day on which it starts. */
export interface Slot {
  /** Monday is 1. */
  weekdays: number[];
  /** Set if the window is only on that one of the month's weekdays. */
  week?: (typeof WEEKS)[number];
  /** In minutes from that day's midnight, by the wall clock. `end` may be more than a day. */
  start: number;
  end: number;
  zone: string;
}

export interface Freeze {
  first: Temporal.PlainDate;
  last: Temporal.PlainDate;
}

function mistake(word: string, problem: string, example: string): PoolwardenError {
  return new PoolwardenError('BadData', `"${word && quoted(word, 60)}" ${problem}. A right example is ${example}.`);
}

/** The parts between semicolons, with every sort of dash and space made plain. */
function partsOf(text: string, example: string): string[] {
  if (text.length > MAX_LENGTH) throw mistake(text, `is longer than ${MAX_LENGTH} characters`, example);
  const plain = text
    .normalize('NFKC')
    .replace(/[\p{Pd}\u2212]/gu, '-')
    .replace(/\s+/g, ' ');
  return plain
    .split(';')
    .map((part) => part.trim())
    .filter(Boolean);
}

/** `manual` has no slots. */
export function parseWindow(text: string): Slot[] {
  const parts = partsOf(text, EXAMPLES.window);
  if (parts.length === 0) throw mistake(text, 'is empty', EXAMPLES.window);
  return parts.length === 1 && parts[0]?.toLowerCase() === 'manual' ? [] : parts.map(parseSlot);
}

function parseSlot(text: string): Slot {
  const [, days, from, to, zone] = /^(\D*?) ?(\d[^ -]*) ?- ?(\d\S*) ?(.*)$/.exec(text) ?? [];
  if (from === undefined || to === undefined)
    throw mistake(text, 'is not days, a start and an end joined by a dash, and a time zone', EXAMPLES.window);
  if (!days) throw mistake(text, 'names no day', `daily ${from}-${to} Europe/Berlin`);
  const onDays = parseDays(days);
  const [start, clockEnd] = [parseTime(from), parseTime(to)];
  const end = clockEnd > start ? clockEnd : clockEnd + DAY_MINUTES;
  if (end - start < SHORTEST_MINUTES)
    throw mistake(`${from}-${to}`, `is shorter than ${SHORTEST_MINUTES} minutes`, EXAMPLES.window);
  if (!zone) throw mistake(text, 'names no time zone', `${days} ${from}-${to} Europe/Berlin`);
  return { ...onDays, start, end, zone: parseZone(zone) };
}

function parseDays(text: string): Pick<Slot, 'weekdays' | 'week'> {
  if (text.toLowerCase() === 'daily') return { weekdays: [1, 2, 3, 4, 5, 6, 7] };
  const [first = '', ...rest] = text.split(' ');
  const week = WEEKS.find((word) => word === first.toLowerCase());
  if (week && rest.length > 0) return { week, weekdays: [parseWeekday(rest.join(' '))] };
  const weekdays = text.split(',').flatMap((range) => {
    const [from = 0, to = from, ...more] = range.split('-').map((name) => parseWeekday(name.trim()));
    if (more.length > 0) throw mistake(range, 'is not a range of days', EXAMPLES.days);
    return Array.from({ length: ((to - from + 7) % 7) + 1 }, (_, step) => ((from + step - 1) % 7) + 1);
  });
  return { weekdays };
}

function parseWeekday(word: string): number {
  const index = WEEKDAYS.findIndex((name) => word.length >= 3 && name.startsWith(word.toLowerCase()));
  if (index < 0) throw mistake(word, 'is not a day of the week', EXAMPLES.days);
  return index + 1;
}

function parseTime(word: string): number {
  const [, hours, minutes] = /^(\d\d?):([0-5]\d)$/.exec(word) ?? [];
  const time = Number(hours) * 60 + Number(minutes);
  if (!(time <= DAY_MINUTES)) throw mistake(word, 'is not a time from 00:00 to 24:00', '22:00-04:00');
  return time;
}

function parseZone(word: string): string {
  try {
    return new Temporal.ZonedDateTime(0n, word).timeZoneId;
  } catch {
    throw mistake(word, 'is not the name of a time zone', 'Europe/Berlin, America/New_York or UTC');
  }
}

export function parseFreeze(text: string): Freeze[] {
  return partsOf(text, EXAMPLES.freeze).map((part) => {
    const [first, last = first, ...more] = part.split('..').map((word) => parseDate(word.trim()));
    if (!first || !last || more.length > 0) throw mistake(part, 'is not a range of dates', EXAMPLES.freeze);
    if (Temporal.PlainDate.compare(first, last) > 0) throw mistake(part, 'ends before it begins', EXAMPLES.freeze);
    return { first, last };
  });
}

/** A pool's freezes with more dates. Those that ended over a day ago are dropped, so that the annotation stays short. */
export function withFreeze(stored: string, dates: string, now: Date): string {
  const yesterday = new Date(now.getTime() - DAY_MS).toISOString().slice(0, 10);
  const spell = ({ first, last }: Freeze): string => (first.equals(last) ? `${first}` : `${first}..${last}`);
  const isAhead = ({ last }: Freeze): boolean => last.toString() >= yesterday;
  const added = parseFreeze(dates);
  const past = added.find((freeze) => !isAhead(freeze));
  if (past) throw mistake(spell(past), 'is in the past', EXAMPLES.freeze);
  const text = distinct([...parseFreeze(stored).filter(isAhead), ...added].map(spell))
    .sort()
    .join('; ');
  if (text.length > MAX_LENGTH) throw mistake(text, `is longer than ${MAX_LENGTH} characters`, EXAMPLES.freeze);
  return text;
}

function parseDate(word: string): Temporal.PlainDate {
  try {
    return Temporal.PlainDate.from(/^\d{4}-\d\d-\d\d$/.test(word) ? word : '');
  } catch {
    throw mistake(word, 'is not a date', EXAMPLES.freeze);
  }
}

/** In milliseconds. */
export function parseInstant(text: string): number {
  try {
    return Temporal.Instant.from(text.trim().replace(/^(?!\d{4}-).*/s, '')).epochMilliseconds;
  } catch {
    throw mistake(text, 'is not a date and a time with Z or an offset', '2026-12-29T18:00:00Z');
  }
}

/** Whether harmless changes wait for the window too. */
export function parseHolds(text: string): boolean {
  const word = text.trim().toLowerCase();
  if (word !== 'all' && word !== 'disruptions') throw mistake(text, 'is neither all nor disruptions', 'all');
  return word === 'all';
}
