import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tokenFileOf, tokenOf } from '../support/tokens.ts';

/** Two copies of each function behind the proxy. One that was killed is started again when it is next needed. */
export class Copies {
  running = new Map();
  revoked = new Set();

  constructor(sandbox, proxy) {
    Object.assign(this, { sandbox, proxy });
  }

  async get(name, copy) {
    const id = `${name} ${copy}`;
    const known = this.running.get(id);
    if ((await known)?.child.process.killed !== false && this.running.get(id) === known) {
      this.running.set(id, this.sandbox.startFunction(name, { server: this.proxy.url }));
    }
    return this.running.get(id);
  }

  async kill(authorization) {
    const all = await Promise.all(this.running.values());
    await all.find((fn) => authorization === `Bearer ${tokenOf(fn)}`)?.child.stop();
  }

  async rotateToken(fn) {
    const fresh = await this.sandbox.admin.mintToken('poolwarden', `poolwarden-${fn.name}`);
    this.revoked.add(`Bearer ${tokenOf(fn)}`);
    writeFileSync(tokenFileOf(fn), fresh);
  }
}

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

/** The faults of one seed. The seed fixes the draws; which request meets which draw is up to the scheduler. */
export class Disturbance {
  isOn = false;
  isLedgerIntact = true;
  /** Runs just before a write reaches the API server, to change the world under it. */
  beforeWrite = async (_request) => {};
  #draws = 0;
  #late = [];

  constructor(seed, copies, tally) {
    Object.assign(this, {
      seed,
      copies,
      tally,
      hangsLeft: seed % 10 === 3 ? 1 : 0,
      crdAbsentFor: seed % 3 === 0 ? 4 : 0,
    });
  }

  random = () =>
    createHash('sha256')
      .update(`${this.seed} ${this.#draws++}`)
      .digest()
      .readUInt32BE() /
    2 ** 32;
  pick = (items) => items[Math.floor(this.random() * items.length)];

  count(fault) {
    this.tally[fault] = (this.tally[fault] ?? 0) + 1;
    return fault;
  }

  intercept = async (request, forward) => {
    const { method, path, headers } = request;
    if (this.copies.revoked.has(headers.authorization)) return { status: 401 };
    if (!this.isOn) return forward();
    if (path.includes('numaresourcesoperators') && this.crdAbsentFor-- > 0)
      return this.count('absent CRD') && { status: 404 };
    if (method !== 'GET') await this.beforeWrite(request);
    if (this.random() > (method === 'GET' ? 0.03 : 0.15)) return forward();
    if (this.hangsLeft-- > 0) return this.count('hang') && new Promise(() => {});

    const fault = this.count(this.pick(method === 'GET' ? READ_FAULTS : WRITE_FAULTS));
    if (/^\d+$/.test(fault)) return { status: Number(fault) };
    if (fault === 'slow') return sleep(100).then(() => forward());
    if (fault === 'lands late') this.#late.push(sleep(100).then(() => forward()));
    if (fault === 'answer lost' || fault === 'killed after') await forward();
    if (fault.startsWith('killed')) await this.copies.kill(headers.authorization);
    return 'reset';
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

  async maybeDamageLedger(admin) {
    if (this.random() > 0.08) return;
    const entry = this.pick((await admin.api.call('GET', '/api/v1/namespaces/poolwarden/configmaps')).items);
    if (!entry) return;
    this.isLedgerIntact = !this.count('ledger damaged');
    await admin.patch(
      { apiVersion: 'v1', kind: 'ConfigMap', ...entry },
      { data: { 'entry.json': this.pick(['', '{"version":1', '{"version":1,"reservations":7}']) } },
    );
  }
}
