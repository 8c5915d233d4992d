import { DEADLINE_MS, isInFuture, MINUTE_MS } from '../clock.ts';
import type { Finding, KeyEntry } from './format.ts';

/** For this long, the finding of a write is not replaced by a quieter one. The events that the write causes then store nothing. */
export const WRITE_IS_NEWS_MS = MINUTE_MS;

/** What the ledger needs to know of a run's verdict. */
export interface Conclusion extends Pick<Finding, 'outcome' | 'reason' | 'message'> {
  notable: boolean;
  deadline?: { about: string; since?: string };
  notice?: object;
}

type Findings = Pick<KeyEntry, 'last' | 'failure'>;

/**
 * What to store after a verdict. An alert goes by the age of a finding, so a failure is kept beside one that needs
 * attention, and not in its place.
 */
export function nextFindings({ last, failure }: Findings, verdict: Conclusion, now: Date): Findings {
  if (verdict.outcome !== 'failed' || !last || !needsAttention(last) || isSameFinding(last, verdict))
    return { last: nextFinding(last, verdict, now) };
  const next = nextFinding(failure, verdict, now);
  // A failure that has lasted has its own alert by now, so it may replace an earlier failure.
  const takesOver = last.outcome === 'failed' && next && now.getTime() - Date.parse(next.since) >= DEADLINE_MS;
  return takesOver ? { last: next } : { last, failure: next };
}

function nextFinding(stored: Finding | undefined, verdict: Conclusion, now: Date): Finding | undefined {
  const { outcome, reason, message, notable } = verdict;
  const last = stored && isInFuture(stored.since, now) ? undefined : stored;
  const isCalm = outcome === 'waiting' || outcome === 'unchanged';
  if (last?.outcome === 'changed' && isCalm) {
    if (!notable || now.getTime() - Date.parse(last.since) < WRITE_IS_NEWS_MS) return last;
  }
  if (!notable) return undefined;
  const goesOn = last && isSameFinding(last, verdict) && outcome !== 'changed';
  return { outcome, reason, message, since: goesOn ? last.since : now.toISOString() };
}

export function isSameFinding(finding: Finding, other: Pick<Finding, 'outcome' | 'reason'> | undefined): boolean {
  return finding.outcome === other?.outcome && finding.reason === other.reason;
}

export function needsAttention({ outcome }: Finding): boolean {
  return outcome === 'blocked' || outcome === 'failed';
}
