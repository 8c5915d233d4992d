import manifest from '../../package.json' with { type: 'json' };
import { LEDGER_VERSION, type SweepEntry, sweepEntry, sweepEntryName } from './format.ts';
import type { Ledger } from './ledger.ts';

/** Replaces what the ledger knows about a function's last timed sweep. */
export async function recordSweep(
  ledger: Ledger,
  sweep: Pick<SweepEntry, 'function' | 'at' | 'mode' | 'skippedRules' | 'failure'>,
): Promise<void> {
  const known = await ledger.read(sweepEntryName(sweep.function), sweepEntry);
  await ledger.update<SweepEntry>(known, () => ({ version: LEDGER_VERSION, release: manifest.version, ...sweep }));
}
