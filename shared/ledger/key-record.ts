import { isDeepStrictEqual } from 'node:util';
import { DEADLINE_MS, isInFuture } from '../clock.ts';
import { digest } from '../data.ts';
import { type Attempt, confirm, type Refusal, type Reservation, refund, reserve, unexpired } from './budget.ts';
import type { Conclusion } from './findings.ts';
import { isSameFinding, nextFindings } from './findings.ts';
import {
  type EventText,
  type Finding,
  type KeyEntry,
  keyEntry,
  keyEntryName,
  LEDGER_VERSION,
  type Occurrence,
} from './format.ts';
import type { KnownEntry, Ledger, LedgerListing } from './ledger.ts';

const UNSENT_KEPT = 5;

interface News {
  /** Set if the key has just become blocked, or is now blocked for another reason. */
  blocked?: Finding;
  /** Set if the verdict's notice is new. */
  noticeSince?: string;
}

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

  /** Returns why the budget forbids this attempt, or undefined if it allows it. */
  refusalOf(attempt: Attempt, now: Date): Refusal | undefined {
    const reserved = reserve(this.known.value?.reservations ?? [], attempt, now);
    return Array.isArray(reserved) ? undefined : reserved;
  }

  /** Charges the attempt to the budget, or says why the budget forbids it. */
  async reserve(attempt: Attempt, now: Date): Promise<Refusal | undefined> {
    let refusal: Refusal | undefined;
    await this.changeReservations((all) => {
      const reserved = reserve(all, attempt, now);
      refusal = Array.isArray(reserved) ? undefined : reserved;
      return Array.isArray(reserved) ? reserved : all;
    });
    return refusal;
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

  /** Whether a wait has passed its deadline. */
  isOverdue({ about, since }: NonNullable<Conclusion['deadline']>, now: Date): boolean {
    const clock = this.known.value?.clock;
    const starts = [since, clock?.about === about ? clock.since : undefined];
    return starts.some((start) => now.getTime() - Date.parse(start ?? '') >= DEADLINE_MS);
  }

  /** Stores the verdict if it differs from the last. Returns what no earlier run has seen, so that it gets one Event. */
  async remember(verdict: Conclusion, now: Date): Promise<News> {
    const { deadline, notice, outcome } = verdict;
    let news: News = {};
    await this.change((value) => {
      const {
        last: lastBefore,
        failure: _,
        clock: clockBefore,
        announced: announcedBefore,
        ...entry
      } = value ?? this.blank;
      const { last, failure } = nextFindings(value ?? {}, verdict, now);
      // A failure does not show that a wait or a notice has ended.
      const continued = (before: Occurrence | undefined, about: string | undefined): Occurrence | undefined => {
        if (outcome === 'failed' || (before && before.about === about && !isInFuture(before.since, now))) return before;
        return about === undefined ? undefined : { about, since: now.toISOString() };
      };
      const clock = continued(clockBefore, deadline?.about);
      const announced = continued(announcedBefore, notice && digest(notice));
      news = {
        blocked: last?.outcome === 'blocked' && !isSameFinding(last, lastBefore) ? last : undefined,
        noticeSince: announced === announcedBefore ? undefined : announced?.since,
      };
      if (!value && !last && !clock && !announced) return undefined;
      return {
        ...entry,
        ...(last && { last }),
        ...(failure && { failure }),
        ...(clock && { clock }),
        ...(announced && { announced }),
      };
    });
    return news;
  }

  get unsent(): EventText[] {
    return this.known.value?.unsent ?? [];
  }

  /** Keeps an Event for the next run. Only the newest few are kept. */
  keepUnsent(event: EventText): Promise<void> {
    return this.change((value) => ({
      ...(value ?? this.blank),
      unsent: [...(value?.unsent ?? []), event].slice(-UNSENT_KEPT),
    }));
  }

  markSent(event: EventText): Promise<void> {
    return this.change((value) => {
      if (!value) return undefined;
      const { unsent: before = [], ...entry } = value;
      const unsent = before.filter((each) => !isDeepStrictEqual(each, event));
      return unsent.length > 0 ? { ...entry, unsent } : entry;
    });
  }

  /** For a key whose object no longer exists. Its reservations stay until they expire, as the object may come back. */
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
