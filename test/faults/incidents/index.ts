import { Draws } from '../draws.ts';
import { degradedPool } from './degraded-pool.ts';
import { killedWhileWaiting } from './killed-while-waiting.ts';
import { rotatedCa } from './rotated-ca.ts';
import { writeWithoutEffect } from './write-without-effect.ts';

/**
 * An incident is a fault that lasts longer than one request, and has checks of its own. Each function here draws the
 * details, and returns:
 *
 * - `phase`: the index of the story's phase in which it happens;
 * - `changeEvents(events, index)`, optional: adds or removes events, and is called for every phase;
 * - `begin()`, optional: runs before the events of its phase;
 * - `duringEvents()`, optional: runs while they are delivered;
 * - `finish()`: runs after the phase's sweep. It checks that the fault happened and was handled, and then ends it.
 *
 * Incidents of the same phase finish in the order of this list.
 */
export const INCIDENTS = {
  'CA rotated': rotatedCa,
  'write without effect': writeWithoutEffect,
  'pool degraded': degradedPool,
  'killed while waiting': killedWhileWaiting,
};

const SHARE_OF_SEEDS = 0.4;

/** Each incident has draws of its own, so a seed always has the same incidents, in whatever order requests arrive. */
export function drawIncidents(seed, world) {
  return Object.entries(INCIDENTS).flatMap(([name, incident]) => {
    const draws = new Draws(`${seed} ${name}`);
    return draws.random() < SHARE_OF_SEEDS ? [{ name, ...incident(draws, world) }] : [];
  });
}
