import picocolors from 'picocolors';
import type { Log } from '../../shared/engine/runtime.ts';
import type { Outcome } from '../../shared/ledger/format.ts';
import { printable } from '../../shared/text.ts';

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

export function printJson(value: unknown): void {
  printEscaped(JSON.stringify(value, null, 2));
}

/** For a stream of values, which a program reads line by line. */
export function printJsonLine(value: unknown): void {
  printEscaped(JSON.stringify(value));
}

/**
 * `JSON.stringify` does not escape direction characters and some control characters, which could drive a terminal. This
 * escapes them too. A JSON parser reads the same value either way.
 */
function printEscaped(json: string): void {
  console.log(json.replace(/[^\n -~]+/g, printable));
}

const REDRAW_MS = 200;
const CLEAR_LINE = '\r\u001b[K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>;

/** One line on a terminal that shows how far a long read or wait has come. A quick one shows nothing. */
export class Progress {
  private readonly name: string;
  private readonly terminal: Terminal;
  private drawnAtMs = Date.now();
  private isShown = false;

  constructor(name: string, terminal: Terminal = process.stderr) {
    this.name = printable(name);
    this.terminal = terminal;
  }

  /** Without a total, `done` is a number of bytes. */
  update(done: number, total?: number): void {
    this.draw('Reading', total ? `${Math.floor((100 * done) / total)}%` : `${Math.floor(done / 2 ** 20)} MiB`);
  }

  waiting(ready: number, total: number): void {
    this.draw('Waiting for', `${ready}/${total}`);
  }

  private draw(verb: string, amount: string): void {
    if (!this.terminal.isTTY || process.env.TERM === 'dumb' || Date.now() - this.drawnAtMs < REDRAW_MS) return;
    // A line that wraps cannot be cleared.
    const name = this.name.slice(-Math.max((this.terminal.columns || 80) - 24, 1));
    this.terminal.write(`${CLEAR_LINE}${verb} ${name}: ${amount}`);
    this.drawnAtMs = Date.now();
    this.isShown = true;
  }

  clear(): void {
    if (this.isShown) this.terminal.write(CLEAR_LINE);
    this.isShown = false;
  }
}
