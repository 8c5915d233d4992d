import type { Log } from '../../shared/engine/runtime.ts';
import { printable } from '../../shared/text.ts';

export function warn(message: string): void {
  console.error(`warning: ${printable(message)}`);
}

/** The report says all that a function's log would, except what went wrong beside the work. */
export const terminalLog: Log = {
  info: () => {},
  warn: (fields, message) => {
    if ('error' in fields) warn(`${message}: ${fields.error}`);
  },
  error: (fields) => {
    if ('err' in fields) console.error(fields.err);
  },
};
