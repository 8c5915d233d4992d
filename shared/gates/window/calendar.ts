import { Temporal } from 'temporal-polyfill';
import { DAY_MS } from '../../clock.ts';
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
  for (let time = range.start - 3 * DAY_MS; time < range.end + 2 * DAY_MS; time += DAY_MS) {
    const day = Temporal.PlainDate.from(new Date(time).toISOString().slice(0, 10));
    for (const slot of slots.filter((each) => isOn(each, day)))
      spans.push({ start: instantOf(day, slot.start, slot.zone), end: instantOf(day, slot.end, slot.zone) });
  }
  return spans;
}

function isOn({ weekdays, week }: Slot, { dayOfWeek, day, daysInMonth }: Temporal.PlainDate): boolean {
  const place = ['first', 'second', 'third', 'fourth'][Math.floor((day - 1) / 7)];
  return weekdays.includes(dayOfWeek) && (!week || week === place || (week === 'last' && day + 7 > daysInMonth));
}

/** By Temporal's default, a time that the clocks skip moves forward by the gap, and one that they repeat is the first. */
function instantOf(day: Temporal.PlainDate, minutes: number, zone: string): number {
  return day.toPlainDateTime().add({ minutes }).toZonedDateTime(zone).epochMilliseconds;
}

function frozenSpans(calendar: Calendar): Span[] {
  const zone = zoneOf(calendar);
  return calendar.freezes.map(({ first, last }) => ({
    start: instantOf(first, 0, zone),
    end: instantOf(last, 24 * 60, zone),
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
