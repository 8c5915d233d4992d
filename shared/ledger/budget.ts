import * as z from 'zod';
import { HOUR_MS, MINUTE_MS } from '../clock.ts';
import type { Write } from '../cluster/planned-writes.ts';
import { digest } from '../data.ts';
import type { Verdict } from '../engine/verdict.ts';

const DEFAULT_LIMIT = 5;
const FOLLOW_UP_WITHIN_MS = 10 * MINUTE_MS;
const HOLDERS_KEPT = 8;
const RESERVATIONS_KEPT = 200;
const ACCEPTED = 'accepted/';

/** How a write counts against its key's budget. By default, 5 times an hour for one wanted state. */
export interface Charge {
  wanted: unknown;
  limit?: number;
  windowMs?: number;
  /** Free when it comes straight after a write that is no follow-up: the two are one repair. */
  followUp?: boolean;
  /** The least time between two such writes, and what to say until it has passed. */
  spacing?: { ms: number; whenTooSoon: Verdict };
  /** Said in place of the general `BudgetSpent`. */
  whenSpent?: Verdict;
}

export const reservation = z.looseObject({
  wanted: z.string(),
  /** The target's UID and version, so that two copies making the same write count once. */
  target: z.string(),
  at: z.iso.datetime(),
  expires: z.iso.datetime(),
  followUp: z.boolean(),
  /** The attempts that may have landed. The loser of a race takes back its own, and leaves the winner's. */
  holders: z.array(z.string()),
});
export type Reservation = z.output<typeof reservation>;

/** One try at one write. */
export interface Attempt {
  id: string;
  write: Write;
  charge: Charge;
}

export function unexpired(reservations: Reservation[], now: Date): Reservation[] {
  return reservations.filter(({ expires }) => Date.parse(expires) > now.getTime());
}

export type Refusal = 'spent' | 'too-soon';

/** The reservations with this attempt among them, or why the budget forbids it. */
export function reserve(all: Reservation[], { id, write, charge }: Attempt, now: Date): Reservation[] | Refusal {
  const held = unexpired(all, now);
  const wanted = digest(charge.wanted);
  const target = write.verb === 'create' ? 'absent' : `${write.uid}/${write.resourceVersion}`;

  const twin = held.find((entry) => entry.wanted === wanted && entry.target === target);
  if (twin) {
    const holders = [...twin.holders, id].slice(-HOLDERS_KEPT);
    return held.map((entry) => (entry === twin ? { ...twin, holders } : entry));
  }
  // Until it is confirmed it counts for an hour at most: a write that never landed must not block a key for a month.
  const expires = new Date(now.getTime() + HOUR_MS).toISOString();
  const next = [
    ...held,
    { wanted, target, at: now.toISOString(), expires, followUp: !!charge.followUp, holders: [id] },
  ];
  const spent = countRepairs(next.filter((entry) => entry.wanted === wanted));
  if (spent > (charge.limit ?? DEFAULT_LIMIT)) return 'spent';
  const previous = held.findLast((entry) => entry.wanted === wanted);
  const isTooSoon = charge.spacing && previous && now.getTime() - Date.parse(previous.at) < charge.spacing.ms;
  return isTooSoon ? 'too-soon' : next.slice(-RESERVATIONS_KEPT);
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
 * Gives an accepted write its whole window, and a target of its own. Until now, the same target meant that another
 * copy was making the same write. From now on it would mean that this write changed nothing, so the next one counts.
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
