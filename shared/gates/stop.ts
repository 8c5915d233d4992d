import { STOPPED } from '../annotations.ts';
import { type KubeObject, managersOfAnnotation } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { OWN_STOP } from '../rollouts/signs/sign.ts';
import { quoted } from '../text.ts';
import type { Gate } from './gate.ts';
import { isPausedByOthers, type Marker, markerOf } from './ownership.ts';

/** Public, as the field `stopped` of a pool in `-o json`. */
export interface Stop {
  reason: string;
  /** Null if the pool does not record it. Any later write of the same tool moves this time, so the stop may be older. */
  since: string | null;
}

/** Any value stops the pool, even an empty one or "false". */
export function isStopped({ metadata }: KubeObject): boolean {
  return STOPPED in metadata.annotations;
}

export function stopOf(pool: Pool): Stop | undefined {
  const reason = pool.metadata.annotations[STOPPED];
  if (reason === undefined) return undefined;
  const times = managersOfAnnotation(pool, STOPPED).map(({ time }) => time);
  return { reason: quoted(reason, 700), since: times.filter((time) => Date.parse(time)).sort()[0] ?? null };
}

/** The pause begins even with nothing pending, because it is all that holds a pool which has no guard. */
export function stopGate(pool: Pool): Gate {
  return isStopped(pool) ? { name: 'stop', state: 'closed', pause: 'begin' } : { name: 'stop', state: 'open' };
}

/**
 * The marker of a stop's pause. It names no target and no release, so an upgrade during the stop does not strand the pause.
 * The marker of an earlier pause stays as it is, because that pause may already be waiting for a person.
 */
export function markerOfStop(pool: KubeObject): Marker {
  const stored = markerOf(pool);
  return stored && !stored.yielded ? stored : { target: '', release: '' };
}

/** What only a person can end. Poolwarden's other pauses end by themselves. */
export function heldByPerson(pool: Pool): 'stopped' | 'paused' | undefined {
  if (isStopped(pool)) return 'stopped';
  return isPausedByOthers(pool) ? 'paused' : undefined;
}

/** Whether Poolwarden stopped the pool, for a sign that lasted. */
export function isOwnStop({ reason }: Stop): boolean {
  return reason.startsWith(OWN_STOP);
}
