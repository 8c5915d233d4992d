import { HOLD } from '../../annotations.ts';
import type { MachineConfig } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { openShiftReleaseOf } from '../../openshift/release-table.ts';
import { isGuarded } from '../window/settings.ts';
import { hasMarker, hasNewMinorRelease, type Marker, markerOf, type PausePatch, pausePatch } from './marker.ts';
import { isPausedByUs, whyNeverPaused } from './ownership.ts';
import { type Stranded, whyStranded } from './stranded.ts';

/** One reason to keep a pool paused. It knows why the pool should wait, and nothing about whose pause it is. */
export interface PauseReason {
  /** With `unknown`, a pause of Poolwarden's stays, but none begins. */
  need: 'needed' | 'unknown' | 'over';
  /** Whether this reason gives way for the pool's present target, if someone else changes Poolwarden's pause. */
  yields: boolean;
  /** Whole sentences: for the start of the pause, for a new target during it, and for why the reason is over. */
  words: Record<'start' | 'newTarget' | 'over', string>;
}

export interface PauseChange {
  reason: 'PoolHeld' | 'HoldReleased' | 'HoldYielded';
  message: string;
  patch: PausePatch;
}

/** If neither field is set, the pause is as it should be. */
export interface PausePlan {
  change?: PauseChange;
  stranded?: Stranded;
}

/**
 * Decides the one pause of a pool. It begins when any reason needs it, and ends when every reason is over. Someone
 * else's pause is never lifted or claimed. `target` is the pool's target config, if that exists.
 *
 * @example
 * const { change, stranded } = planPause(pool, target, [imageHold(snapshot)]);
 */
export function planPause(pool: Pool, target: MachineConfig | undefined, reasons: PauseReason[]): PausePlan {
  const stranded = whyStranded(pool, target);
  if (stranded) return { stranded };
  return { change: (isPausedByUs(pool) ? whileOurs : whileNotOurs)(pool, target, reasons) };
}

function whileOurs(pool: Pool, target: MachineConfig | undefined, reasons: PauseReason[]): PauseChange | undefined {
  if (reasons.every(({ need }) => need === 'over')) {
    const why = reasons.map(({ words }) => words.over);
    const message = [...why, 'Poolwarden had paused the pool, and now unpauses it.'].filter(Boolean).join(' ');
    return { reason: 'HoldReleased', message, patch: pausePatch(null, false) };
  }
  const needed = reasons.filter(({ need }) => need === 'needed');
  if (needed.length === 0 || !target || markerOf(pool)?.target === nameOf(target)) return undefined;
  const why = needed.map(({ words }) => words.newTarget);
  const message = [`The pool has a new target, MachineConfig ${nameOf(target)}.`, ...why].join(' ');
  return { reason: 'PoolHeld', message, patch: pausePatch(markerFor(pool, target)) };
}

function whileNotOurs(pool: Pool, target: MachineConfig | undefined, reasons: PauseReason[]): PauseChange | undefined {
  const marker = markerOf(pool);
  const isOverruled = marker?.target === pool.spec.configuration.name;
  const needed = reasons.filter(({ need, yields }) => need === 'needed' && !(isOverruled && yields));
  if (needed.length > 0 && target && !pool.spec.paused && !whyNeverPaused(pool)) {
    const message = needed.map(({ words }) => words.start).join(' ');
    return { reason: 'PoolHeld', message, patch: pausePatch(markerFor(pool, target), true) };
  }
  // The marker records that someone else has changed the pause, so that a later pause of theirs is not taken for ours.
  if (isOverruled && reasons.some(({ yields }) => yields)) {
    const message = `Someone else has unpaused or paused this pool since Poolwarden paused it. Poolwarden will not pause or unpause the pool while its target is MachineConfig ${marker.target}.`;
    return marker.yielded
      ? undefined
      : { reason: 'HoldYielded', message, patch: pausePatch({ ...marker, yielded: true }) };
  }
  if (!hasMarker(pool)) return undefined;
  const message = `Poolwarden no longer controls this pool's pause. It removes its old annotation ${HOLD} and leaves the pool ${pool.spec.paused ? 'paused' : 'unpaused'}.`;
  return { reason: 'HoldYielded', message, patch: pausePatch(null) };
}

/** With a window, the old release stays in the marker until a person has let the pool go on to the new one. */
function markerFor(pool: Pool, target: MachineConfig): Marker {
  const kept = isGuarded(pool) && hasNewMinorRelease(pool, target) ? markerOf(pool)?.release : undefined;
  return { target: nameOf(target), release: kept ?? openShiftReleaseOf(target) };
}
