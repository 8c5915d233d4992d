import { setTimeout as sleep } from 'node:timers/promises';
import { LEDGER_PATH } from './cluster-state.ts';
import { Draws } from './draws.ts';

const READ_FAULTS = ['429', '500', 'reset', 'slow'];
const WRITE_FAULTS = [
  ...READ_FAULTS,
  '409',
  'answer lost',
  'answer lost',
  'lands late',
  'killed before',
  'killed after',
];

/**
 * The faults that hit single events and requests. The seed fixes the sequence of random numbers. Requests arrive in
 * another order each time, so the same seed does not always hit the same request.
 */
export class Disturbance {
  /** Requests meet faults only while events are being delivered. The sweep that follows meets none. */
  isOn = false;
  isLedgerIntact = true;
  /** Runs just before a write reaches the API server, so that a test can change the object first. */
  beforeWrite = async (_request) => {};
  /** Stands in for a mutating webhook. It returns another body for the request, or undefined to leave it alone. */
  mutate = (_request) => undefined;
  #late = [];

  constructor(seed, copies, tally) {
    const { random, pick } = new Draws(seed);
    Object.assign(this, { random, pick, copies, tally });
    // A hang lasts for a request's whole time limit of ten seconds, so only one seed in ten has one.
    this.hangsLeft = seed % 10 === 3 ? 1 : 0;
    this.crdAbsentFor = seed % 3 === 0 ? 4 : 0;
  }

  count(fault) {
    this.tally[fault] = (this.tally[fault] ?? 0) + 1;
    return fault;
  }

  intercept = async (request, send) => {
    const forward = () => send(this.mutate(request));
    const { method, path, headers } = request;
    if (this.copies.revoked.has(headers.authorization)) return { status: 401 };
    if (!this.isOn) return forward();
    if (path.includes('numaresourcesoperators') && this.crdAbsentFor-- > 0)
      return this.count('absent CRD') && { status: 404 };
    if (method !== 'GET') await this.beforeWrite(request);
    if (!this.isOn || this.random() > (method === 'GET' ? 0.03 : 0.15)) return forward();
    if (this.hangsLeft-- > 0) return this.count('hang') && new Promise(() => {});

    const fault = this.count(this.pick(method === 'GET' ? READ_FAULTS : WRITE_FAULTS));
    if (/^\d+$/.test(fault)) return { status: Number(fault) };
    if (fault === 'slow') return sleep(100).then(() => forward());
    if (fault === 'lands late') this.#late.push(sleep(100).then(() => forward()));
    const forwarded = Promise.resolve(['answer lost', 'killed after'].includes(fault) && forward());
    const done = forwarded.then(() => fault.startsWith('killed') && this.copies.kill(headers.authorization));
    // A function's own timer can write after its event was answered. That kill must not hit the sweep which follows.
    this.#late.push(done.catch(() => {}));
    return done.then(() => 'reset');
  };

  /** Drops, repeats and reorders the events, and sends them all at once to either copy. */
  async deliver(events) {
    const every = Object.entries(events).flatMap(([name, objects]) => objects.map((object) => ({ name, object })));
    const sent = every.flatMap((event) => {
      const times = this.pick([0, 1, 1, 2, 3]);
      if (times !== 1) this.count(times === 0 ? 'event dropped' : 'event repeated');
      return Array.from({ length: times }, () => ({
        ...event,
        copy: this.pick([0, 1]),
        delay: this.random() * 30,
        rotates: this.random() < 0.04,
      }));
    });
    this.isOn = true;
    await Promise.all(
      sent.map(async ({ name, object, copy, delay, rotates }) => {
        const [fn] = await Promise.all([this.copies.get(name, copy), sleep(delay)]);
        if (rotates && this.count('token rotated')) await this.copies.rotateToken(fn);
        await fn.notify(object).catch(() => {});
      }),
    );
    this.isOn = false;
    await Promise.all(this.#late.splice(0));
  }

  /** Now and then, replaces one ledger entry with text that cannot be read. */
  async maybeDamageLedger(admin) {
    if (this.random() > 0.08) return;
    const entry = this.pick((await admin.api.call('GET', LEDGER_PATH)).items);
    if (!entry) return;
    this.isLedgerIntact = !this.count('ledger damaged');
    await admin.patch(
      { apiVersion: 'v1', kind: 'ConfigMap', ...entry },
      { data: { 'entry.json': this.pick(['', '{"version":1', '{"version":1,"reservations":7}']) } },
    );
  }
}
