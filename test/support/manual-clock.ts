import { setImmediate as settle } from 'node:timers/promises';

/** A clock that moves only when a test moves it. */
export class ManualClock {
  #ms = 0;
  timers = new Set();

  now = () => new Date(Date.UTC(2026, 5, 1, 12) + this.#ms);
  elapsedMs = () => this.#ms;
  sleep = async (ms) => this.jump(ms);

  after(ms, work) {
    const timer = { at: this.#ms + ms, work };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Time passes, and no timer fires. */
  jump(ms) {
    this.#ms += ms;
  }

  /** Time passes, and each timer that falls due does its work before the next fires. */
  async advance(ms) {
    const end = this.#ms + ms;
    for (;;) {
      await settle();
      const [next] = [...this.timers].sort((a, b) => a.at - b.at);
      if (!next || next.at > end) break;
      this.timers.delete(next);
      this.#ms = Math.max(this.#ms, next.at);
      next.work();
    }
    this.#ms = end;
  }
}
