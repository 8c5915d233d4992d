import { MINUTE_MS } from '../clock.ts';
import type { Verdict } from '../engine/verdict.ts';
import { type Attempt, confirm, type Reservation, refund, reserve, unexpired } from './budget.ts';
import { type Finding, type KeyEntry, keyEntry, keyEntryName, LEDGER_VERSION } from './format.ts';
import type { KnownEntry, Ledger, LedgerListing } from './ledger.ts';

/** For this long a write stays the news, so that the events it causes, and a replay, store nothing. */
export const WRITE_IS_NEWS_MS = MINUTE_MS;

/** What the ledger knows about one key, for the length of one run. Without a ledger, only this run counts. */
export class KeyRecord {
  readonly about: { rule: string; key: string };
  private readonly ledger: Ledger | undefined;
  private readonly blank: KeyEntry;
  private known: KnownEntry<KeyEntry>;

  constructor(ledger: Ledger | undefined, rule: string, key: string) {
    this.about = { rule, key };
    this.ledger = ledger;
    this.blank = { version: LEDGER_VERSION, rule, key, reservations: [] };
    this.known = { name: keyEntryName(rule, key), schema: keyEntry, value: undefined, stored: undefined };
  }

  get exists(): boolean {
    return this.known.value !== undefined;
  }

  get isStored(): boolean {
    return this.known.stored !== undefined;
  }

  async load(listing?: LedgerListing): Promise<void> {
    if (this.ledger) this.known = await this.ledger.read(this.known.name, keyEntry, listing);
  }

  canAfford(attempt: Attempt, now: Date): boolean {
    return reserve(this.known.value?.reservations ?? [], attempt, now) !== undefined;
  }

  /** False if the budget is spent. */
  async reserve(attempt: Attempt, now: Date): Promise<boolean> {
    await this.changeReservations((all) => reserve(all, attempt, now) ?? all);
    return this.known.value?.reservations.some(({ holders }) => holders.includes(attempt.id)) ?? false;
  }

  refund(attempt: Attempt): Promise<void> {
    return this.changeReservations((all) => refund(all, attempt));
  }

  confirm(attempt: Attempt): Promise<void> {
    return this.changeReservations((all) => confirm(all, attempt));
  }

  resetBudget(): Promise<void> {
    return this.changeReservations(() => []);
  }

  /** The verdict, or what it has become if its wait has lasted too long. */
  afterDeadline(verdict: Verdict, now: Date): Verdict {
    const { deadline } = verdict;
    const clock = this.known.value?.clock;
    const isOverdue =
      deadline && clock?.about === deadline.about && now.getTime() - Date.parse(clock.since) >= deadline.afterMs;
    return isOverdue ? { ...deadline.overdue, deadline } : verdict;
  }

  /** Stores the verdict if it is news. Returns what was stored if this run is the first to see it blocked so. */
  async remember(verdict: Verdict, now: Date): Promise<Finding | undefined> {
    let newlyBlocked: Finding | undefined;
    await this.change((value) => {
      const { last, clock, ...entry } = value ?? this.blank;
      const next = nextFinding(last, verdict, now);
      newlyBlocked = next?.outcome === 'blocked' && next.since !== last?.since ? next : undefined;
      const nextClock = verdict.outcome === 'failed' ? clock : clockFor(clock, verdict, now);
      if (!value && !next) return undefined;
      return { ...entry, ...(next && { last: next }), ...(nextClock && { clock: nextClock }) };
    });
    return newlyBlocked;
  }

  /** For a key that names nothing any more. Its counts stay until they expire, as the object may come back. */
  forget(now: Date): Promise<void> {
    return this.change((value) => {
      const reservations = unexpired(value?.reservations ?? [], now);
      return reservations.length > 0 ? { ...this.blank, reservations } : undefined;
    });
  }

  private changeReservations(change: (all: Reservation[]) => Reservation[]): Promise<void> {
    return this.change((value) => {
      const reservations = change(value?.reservations ?? []);
      return value || reservations.length > 0 ? { ...(value ?? this.blank), reservations } : undefined;
    });
  }

  private async change(change: (value: KeyEntry | undefined) => KeyEntry | undefined): Promise<void> {
    this.known = (await this.ledger?.update(this.known, change)) ?? { ...this.known, value: change(this.known.value) };
  }
}

function nextFinding(last: Finding | undefined, verdict: Verdict, now: Date): Finding | undefined {
  const { outcome, reason, message, notable } = verdict;
  const isCalm = outcome === 'waiting' || outcome === 'unchanged';
  if (last?.outcome === 'changed' && isCalm) {
    if (!notable || now.getTime() - Date.parse(last.since) < WRITE_IS_NEWS_MS) return last;
  }
  if (!notable) return undefined;
  const goesOn = last?.outcome === outcome && last.reason === reason && outcome !== 'changed';
  return { outcome, reason, message, since: goesOn ? last.since : now.toISOString() };
}

function clockFor(clock: KeyEntry['clock'], { deadline }: Verdict, now: Date): KeyEntry['clock'] {
  if (!deadline) return undefined;
  return clock?.about === deadline.about ? clock : { about: deadline.about, since: now.toISOString() };
}
