import type { Log } from '../../shared/engine/runtime.ts';
import { printable } from '../../shared/text.ts';

export function warn(message: string): void {
  console.error(`warning: ${printable(message)}`);
}

/** The log of a command. The report already shows each result, so this prints only errors that the report lacks. */
export const terminalLog: Log = {
  info: () => {},
  warn: (fields, message) => {
    if ('error' in fields) warn(`${message}: ${fields.error}`);
  },
  error: (fields) => {
    if ('err' in fields) console.error(fields.err);
  },
};
