import { printable } from '../../shared/text.ts';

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
