import { Temporal } from 'temporal-polyfill';
import { DAY_MS, MINUTE_MS } from '../../clock.ts';
import type { Freeze, Slot } from './parse.ts';

export interface Calendar {
  /** With `always`, only the freezes close it. */
  slots: Slot[] | 'always';
  freezes: Freeze[];
  /** It is open until then, whatever the slots and the freezes say. */
  openUntil?: number;
}

/** In milliseconds. It includes its start, but not its end. */
export interface Span {
  start: number;
  end: number;
}

/** Most calendars open within days, so the search begins with a short reach. */
const REACHES_IN_DAYS = [9, 100];

/** The zone of the freezes, and of the times that are shown. */
export function zoneOf({ slots }: Calendar): string {
  return (slots !== 'always' && slots[0]?.zone) || 'UTC';
}

/** How far the calendar looks: at least a year. It moves only once a year, so a stored copy rarely needs a new write. */
export function horizonAfter(now: number): number {
  return Date.UTC(new Date(now).getUTCFullYear() + 2, 0);
}

/**
 * The next openings, up to `count`. The first starts at `now` if the calendar is open. One that lasts beyond the
 * horizon ends there.
 *
 * @example
 * const [next] = openingsAfter({ slots: parseWindow('Sat 22:00-04:00 UTC'), freezes: [] }, Date.now(), 1);
 */
export function openingsAfter(calendar: Calendar, now: number, count: number): Span[] {
  for (const days of REACHES_IN_DAYS) {
    const limit = now + days * DAY_MS;
    const whole = openingsWithin(calendar, { start: now, end: limit }).filter(({ end }) => end < limit);
    if (whole.length >= count) return whole.slice(0, count);
  }
  return openingsWithin(calendar, { start: now, end: horizonAfter(now) }).slice(0, count);
}

export function isFrozen(calendar: Calendar, now: number): boolean {
  return frozenSpans(calendar).some(({ start, end }) => start <= now && now < end);
}

function openingsWithin(calendar: Calendar, range: Span): Span[] {
  const unfrozen = calendar.slots === 'always' ? [range] : spansOfSlots(calendar.slots, range);
  const regular = frozenSpans(calendar).reduce(without, unfrozen);
  const extra = calendar.openUntil === undefined ? [] : [{ start: range.start, end: calendar.openUntil }];
  const inRange = [...regular, ...extra].map(({ start, end }) => ({
    start: Math.max(start, range.start),
    end: Math.min(end, range.end),
  }));
  return joined(inRange.filter(({ start, end }) => start < end));
}

function spansOfSlots(slots: Slot[], range: Span): Span[] {
  const spans: Span[] = [];
  // A slot lasts for up to two days after its midnight, and a zone is less than a day from UTC.
  for (let day = Math.floor(range.start / DAY_MS) - 3; day * DAY_MS < range.end + 2 * DAY_MS; day++) {
    for (const slot of slots.filter((each) => isOn(each, day)))
      spans.push({ start: instantOf(day, slot.start, slot.zone), end: instantOf(day, slot.end, slot.zone) });
  }
  return spans;
}

// A `day` is a date, as the number of days since 1 January 1970.

function isOn({ weekdays, week }: Slot, day: number): boolean {
  const date = new Date(day * DAY_MS);
  if (!weekdays.includes(date.getUTCDay() || 7)) return false;
  const place = ['first', 'second', 'third', 'fourth'][Math.floor((date.getUTCDate() - 1) / 7)];
  const isLast = new Date((day + 7) * DAY_MS).getUTCMonth() !== date.getUTCMonth();
  return !week || week === place || (week === 'last' && isLast);
}

/** By Temporal's default, a time that the clocks skip moves forward by the gap, and one that they repeat is the first. */
function instantOf(day: number, minutes: number, zone: string): number {
  const onWall = day * DAY_MS + minutes * MINUTE_MS;
  const offset = offsetOn(day - 1, zone);
  // Temporal is slow, and is needed only near a change of the clocks.
  if (offset === offsetOn(day + 3, zone)) return onWall - offset;
  return new Temporal.PlainDateTime(1970, 1, 1).add({ days: day, minutes }).toZonedDateTime(zone).epochMilliseconds;
}

const offsets = new Map<string, number>();
const MOST_OFFSETS = 20_000;

function offsetOn(day: number, zone: string): number {
  const key = `${zone} ${day}`;
  const known = offsets.get(key);
  if (known !== undefined) return known;
  if (offsets.size >= MOST_OFFSETS) offsets.clear();
  const offset = Temporal.Instant.fromEpochMilliseconds(day * DAY_MS).toZonedDateTimeISO(zone).offsetNanoseconds / 1e6;
  offsets.set(key, offset);
  return offset;
}

function frozenSpans(calendar: Calendar): Span[] {
  const zone = zoneOf(calendar);
  const dayOf = (date: Temporal.PlainDate): number => Date.parse(date.toString()) / DAY_MS;
  return calendar.freezes.map(({ first, last }) => ({
    start: instantOf(dayOf(first), 0, zone),
    end: instantOf(dayOf(last), 24 * 60, zone),
  }));
}

function without(spans: Span[], hole: Span): Span[] {
  return spans
    .flatMap(({ start, end }) => [
      { start, end: Math.min(end, hole.start) },
      { start: Math.max(start, hole.end), end },
    ])
    .filter(({ start, end }) => start < end);
}

/** Spans that touch are one. */
function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}
