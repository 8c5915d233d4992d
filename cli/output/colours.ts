import picocolors from 'picocolors';
import type { Outcome } from '../../shared/ledger/format.ts';

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
const isForced = !!FORCE_COLOR && FORCE_COLOR !== '0';

// picocolors' own test also colours a pipe whenever CI is set.
export const colours = picocolors.createColors(!NO_COLOR && (isForced || (!!process.stdout.isTTY && TERM !== 'dumb')));

export const outcomeColour: Record<Outcome, (text: string) => string> = {
  failed: colours.red,
  blocked: colours.yellow,
  changed: colours.green,
  planned: colours.cyan,
  waiting: colours.blue,
  unchanged: colours.dim,
};
