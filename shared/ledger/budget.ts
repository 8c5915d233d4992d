import * as z from 'zod';
import { HOUR_MS, MINUTE_MS } from '../clock.ts';
import type { Write } from '../cluster/planned-writes.ts';
import { digest, distinct } from '../data.ts';

const DEFAULT_LIMIT = 5;
const FOLLOW_UP_WITHIN_MS = 10 * MINUTE_MS;
const HOLDERS_KEPT = 8;
const RESERVATIONS_KEPT = 200;
/** A fight that goes round more states than this could not be counted within the reservations that are kept. */
const WANTED_STATES_KEPT = RESERVATIONS_KEPT / DEFAULT_LIMIT;
const ACCEPTED = 'accepted/';

/**
 * How a write counts against the budget of its key. The budget stops a fight with another controller: by default, a rule
 * may write the same wanted state 5 times in an hour.
 */
export interface Allowance {
  /** Any JSON value that describes the state which the write asks for. Writes with the same value share one count. */
  wanted: unknown;
  limit?: number;
  windowMs?: number;
  /** Marks the second write of a repair. It is not counted if it comes soon after the first. */
  followUp?: boolean;
  /** The least time between two such writes. */
  spacing?: { ms: number };
}

export const reservation = z.looseObject({
  wanted: z.string(),
  /** The target's UID and version, so that two copies making the same write count once. */
  target: z.string(),
  at: z.iso.datetime(),
  expires: z.iso.datetime(),
  followUp: z.boolean(),
  /** The ids of the attempts that may have made this write. An attempt that is refused removes only its own id. */
  holders: z.array(z.string()),
});
export type Reservation = z.output<typeof reservation>;

/** One try at one write. */
export interface Attempt {
  id: string;
  write: Write;
  charge: Allowance;
}

export function unexpired(reservations: Reservation[], now: Date): Reservation[] {
  return reservations.filter(({ expires }) => Date.parse(expires) > now.getTime());
}

export type Refusal = 'spent' | 'too-soon';

/** Adds the attempt to the reservations and returns them, or returns why the budget forbids the attempt. */
export function reserve(all: Reservation[], { id, write, charge }: Attempt, now: Date): Reservation[] | Refusal {
  const held = unexpired(all, now);
  const wanted = digest(charge.wanted);
  const target = write.verb === 'create' ? 'absent' : `${write.uid}/${write.resourceVersion}`;

  const twin = held.find((entry) => entry.wanted === wanted && entry.target === target);
  if (twin) {
    const holders = [...twin.holders, id].slice(-HOLDERS_KEPT);
    return held.map((entry) => (entry === twin ? { ...twin, holders } : entry));
  }
  // A write that is not confirmed counts for an hour at most. If it never arrived, it must not block a key for a month.
  const expires = new Date(now.getTime() + HOUR_MS).toISOString();
  const next = [
    ...held,
    { wanted, target, at: now.toISOString(), expires, followUp: !!charge.followUp, holders: [id] },
  ];
  const spent = countRepairs(next.filter((entry) => entry.wanted === wanted));
  if (spent > (charge.limit ?? DEFAULT_LIMIT)) return 'spent';
  const previous = held.findLast((entry) => entry.wanted === wanted);
  const isTooSoon = charge.spacing && previous && now.getTime() - Date.parse(previous.at) < charge.spacing.ms;
  return isTooSoon ? 'too-soon' : withoutOldest(next);
}

/** The whole entry is sent before every write, so it is kept small. The states that were wanted longest ago go first. */
function withoutOldest(all: Reservation[]): Reservation[] {
  const newestFirst = distinct(all.toReversed().map(({ wanted }) => wanted));
  const kept = new Set(newestFirst.slice(0, WANTED_STATES_KEPT));
  return all.filter(({ wanted }) => kept.has(wanted)).slice(-RESERVATIONS_KEPT);
}

function countRepairs(entries: Reservation[]): number {
  return entries.filter((entry, index) => {
    const before = entries[index - 1];
    const soonAfter = before && Date.parse(entry.at) - Date.parse(before.at) < FOLLOW_UP_WITHIN_MS;
    return !(entry.followUp && soonAfter && !before.followUp);
  }).length;
}

export function refund(all: Reservation[], { id }: Attempt): Reservation[] {
  return all
    .map((entry) => ({ ...entry, holders: entry.holders.filter((holder) => holder !== id) }))
    .filter((entry) => entry.holders.length > 0);
}

/**
 * Records that the API server accepted the write. The reservation now lasts for the charge's whole window.
 *
 * It also gets a `target` that no later attempt can have. Before, an attempt with the same target was another copy of the
 * function making the same write. After, it would mean that the write changed nothing, and that must count again.
 */
export function confirm(all: Reservation[], attempt: Attempt): Reservation[] {
  const { id, charge } = attempt;
  return all.flatMap((entry) => {
    if (!entry.holders.includes(id)) return [entry];
    const expires = new Date(Date.parse(entry.at) + (charge.windowMs ?? HOUR_MS)).toISOString();
    const confirmed = { ...entry, expires, target: ACCEPTED + id };
    // If another holder's write was accepted as well, there were two writes.
    const wasAlsoAccepted = entry.target.startsWith(ACCEPTED) && entry.target !== confirmed.target;
    return wasAlsoAccepted ? [...refund([entry], attempt), { ...confirmed, holders: [id] }] : [confirmed];
  });
}
