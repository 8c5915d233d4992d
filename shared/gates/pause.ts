import { isStaged } from './canary/settings.ts';
import type { Facts } from './facts.ts';
import type { Gate } from './gate.ts';
import { hasMarker, isClaimUnproven, isPausedByUs, type Marker, markerOf, whyNeverPaused } from './ownership.ts';
import { isStopped, markerOfStop } from './stop.ts';
import { isGuarded } from './window/settings.ts';

/** What to do about a pool's one pause, and its marker. */
export interface PauseChange {
  /**
   * `retarget` keeps the pause for a new target. `yield` records that someone else has changed the pause, and `forget`
   * removes a marker that no longer means anything.
   */
  action: 'begin' | 'retarget' | 'end' | 'yield' | 'forget';
  marker: Marker | null;
}

/** Why only a person can end a pause that has Poolwarden's marker. */
export type Stranded = 'unproven' | 'bad-marker' | 'new-release' | 'no-target' | 'writes-off' | 'sriov';

/** Why Poolwarden must not end a pause that has its marker. */
export function whyStranded(
  { pool, release }: Pick<Facts, 'pool' | 'release'>,
  mayWrite: boolean,
): Stranded | undefined {
  if (isClaimUnproven(pool)) return 'unproven';
  if (!isPausedByUs(pool)) return undefined;
  if (!mayWrite) return 'writes-off';
  const marker = markerOf(pool);
  if (!marker) return 'bad-marker';
  // A window or a canary holds upgrades like any other change. A window has its own rule for a new minor release.
  if (isGuarded(pool) || isStaged(pool) || release === undefined || !marker.target) return undefined;
  // People often pause pools for an upgrade, and a second pause on top of ours leaves no trace.
  if (release !== null) return release === marker.release ? undefined : 'new-release';
  return marker.target === pool.spec.configuration.name ? undefined : 'no-target';
}

/** The pause begins when any gate asks for it, and ends when none does. Someone else's is never lifted or claimed. */
export function changeOfPause(facts: Facts, gates: Gate[]): PauseChange | undefined {
  return isPausedByUs(facts.pool) ? whileOurs(facts, gates) : whileNotOurs(facts, gates);
}

function whileOurs(facts: Facts, gates: Gate[]): PauseChange | undefined {
  if (!gates.some(({ pause }) => pause)) return { action: 'end', marker: null };
  const marker = gates.some(({ pause }) => pause === 'begin') ? markerFor(facts) : undefined;
  return marker && marker.target !== markerOf(facts.pool)?.target ? { action: 'retarget', marker } : undefined;
}

function whileNotOurs(facts: Facts, gates: Gate[]): PauseChange | undefined {
  const { pool } = facts;
  const stored = markerOf(pool);
  const isOverruled = stored?.target === pool.spec.configuration.name;
  const isAskedFor = gates.some(({ pause, yields }) => pause === 'begin' && !(isOverruled && yields));
  const marker = markerFor(facts);
  if (isAskedFor && marker && !pool.spec.paused && !whyNeverPaused(pool)) return { action: 'begin', marker };
  // The marker records that someone else has changed the pause, so that a later pause of theirs is not taken for ours.
  if (isOverruled && gates.some(({ yields }) => yields))
    return stored.yielded ? undefined : { action: 'yield', marker: { ...stored, yielded: true } };
  return hasMarker(pool) ? { action: 'forget', marker: null } : undefined;
}

/** With a window, the old release stays in the marker until a person has let the pool go on to the new one. */
function markerFor({ pool, release, isNewMinorRelease }: Facts): Marker | undefined {
  if (isStopped(pool)) return markerOfStop(pool);
  if (typeof release !== 'string') return undefined;
  const kept = isGuarded(pool) && isNewMinorRelease ? markerOf(pool)?.release : undefined;
  return { target: pool.spec.configuration.name, release: kept ?? release };
}
