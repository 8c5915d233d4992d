/** Public, in `gate.heldBy`. */
export type GateName = 'stop' | 'window' | 'after' | 'canary' | 'image' | 'release' | 'sriov' | 'pause';

/**
 * One reason for which a pool's next node may have to wait. A gate is a pure function of the facts and the time. It
 * knows why the pool should wait, and nothing about whose pause it is, or how to say it.
 *
 * @example
 * function sriovGate({ pool }: Facts): Gate {
 *   return isSriovAtWork(pool) ? { name: 'sriov', state: 'closed', pause: 'keep' } : { name: 'sriov', state: 'open' };
 * }
 */
export interface Gate {
  name: GateName;
  state: 'open' | 'closed' | 'unknown';
  /** When a closed gate opens by itself, if that is known. */
  until?: string;
  /** What it asks of Poolwarden's pause. `keep` keeps a pause that is there, and begins none. */
  pause?: 'begin' | 'keep';
  /** Whether it gives way for the pool's present target, if someone else changes Poolwarden's pause. */
  yields?: boolean;
  /** Set if it is closed for every node but the first. */
  admitsFirst?: boolean;
}

/** A gate whose state is unknown holds the next node only through a pause. */
export function holdsNextNode({ state, pause, admitsFirst }: Gate): boolean {
  return (state === 'closed' && !admitsFirst) || pause === 'begin';
}
