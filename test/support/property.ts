import fc from 'fast-check';
import { PoolwardenError } from '../../shared/errors.ts';

export const SEEDED = { seed: 20261225, numRuns: 500 };

/** Bad input may be refused, but only with a PoolwardenError. Returns undefined for a refusal. */
export function orRefused(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof PoolwardenError) return undefined;
    throw error;
  }
}

/** Valid text with a piece cut out, or something put in. */
export const damaged = (valid) =>
  fc.tuple(valid, fc.nat(), fc.nat(6), fc.string({ unit: 'binary', maxLength: 3 })).map(([text, at, cut, extra]) => {
    const place = at % (text.length + 1);
    return text.slice(0, place) + extra + text.slice(place + cut);
  });
