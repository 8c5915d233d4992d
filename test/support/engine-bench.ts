import { isDeepStrictEqual } from 'node:util';
import { Engine } from '../../shared/engine/engine.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Ledger } from '../../shared/ledger/ledger.ts';
import { Settings } from '../../shared/settings.ts';
import { ManualClock } from './manual-clock.ts';
import { clusterOf, merge, patched, withManager } from './memory.ts';

export const refusal = (status) => new PoolwardenError('ApiError', `answered with ${status}`, { status });

/** A stand-in for the API server. Like the real one, it checks a precondition only if the patch itself carries it. */
class MemoryCluster {
  source = 'cluster';
  objects = [];
  events = [];
  /** Every write that arrived, whether or not it landed. Events are not among them. */
  received = [];
  /** Runs before each write, and may throw or change the cluster. */
  beforeWrite = (_write) => {};
  /** Like a mutating webhook. */
  admit = (object) => object;
  #version = 0;

  covers = () => true;
  coversAnywhere = () => true;
  get = (...args) => clusterOf(this.objects).get(...args);
  list = (...args) => clusterOf(this.objects).list(...args);

  find = (kind, name, namespace?) =>
    this.objects.find(
      (object) => object.kind === kind && object.metadata.name === name && object.metadata.namespace === namespace,
    );

  /** Stores an object, or lays its fields over the one that exists. */
  put(object) {
    const existing = this.find(object.kind, object.metadata.name, object.metadata.namespace);
    return this.#store(existing, merge(existing, object));
  }

  async send(write) {
    if (write.resource.kind === 'Event') return this.events.push(write.object);
    this.received.push(write);
    await this.beforeWrite(write);
    const existing = this.find(write.resource.kind, write.name, write.namespace);
    if (write.verb === 'create' && existing) throw refusal(409);
    if (write.verb === 'create') return this.#store(undefined, write.object);
    if (!existing) throw refusal(404);
    if (write.verb === 'delete') return this.objects.splice(this.objects.indexOf(existing), 1)[0];
    const next = this.admit(withManager(patched(existing, write.patch), write.patch));
    if (next.metadata.resourceVersion !== existing.metadata.resourceVersion) throw refusal(409);
    return isDeepStrictEqual(next, existing) ? existing : this.#store(existing, next);
  }

  #store(existing, object) {
    const resourceVersion = String(++this.#version);
    const stored = merge(object, {
      metadata: { uid: existing?.metadata.uid ?? `uid-${resourceVersion}`, resourceVersion },
    });
    this.objects = [...this.objects.filter((other) => other !== existing), stored];
    return stored;
  }
}

class MemoryStore {
  entries = new Map();
  #version = 0;

  list = async () => [...this.entries.values()];
  get = async (name) => this.entries.get(name);

  async swap(name, expected, text) {
    if (this.entries.get(name)?.version !== expected?.version) return { state: 'conflict' };
    if (text === undefined) this.entries.delete(name);
    else this.entries.set(name, { name, location: name, text, uid: name, version: String(++this.#version) });
    return { state: 'stored', entry: this.entries.get(name) };
  }

  values = () => [...this.entries.values()].map(({ text }) => JSON.parse(text));
}

/** The real engine and ledger, on a cluster, a store and a clock that are all in memory. */
export function engineBench(rule, objects, overrides = {}) {
  const cluster = new MemoryCluster();
  const store = new MemoryStore();
  const records = new MemoryStore();
  const clock = new ManualClock();
  cluster.now = clock.now;
  const logged = [];
  for (const object of objects) cluster.put(JSON.parse(JSON.stringify(object)));
  const logLine = (fields, message) => logged.push({ ...fields, msg: message });
  const runtime = {
    objects: cluster,
    writer: cluster,
    ledger: new Ledger(store, clock),
    records: () => records,
    clock,
    log: { info: logLine, warn: logLine, error: logLine },
    mode: 'enforce',
    skippedRules: [],
    settings: new Settings({}),
    ...overrides,
  };
  const engine = new Engine(runtime, [{ rule }], { looksAgain: true });
  /** The outcome and reason of each key. */
  const run = async (request = {}) =>
    (await engine.runByHand(request)).results.map(({ outcome, reason }) => `${outcome} ${reason}`).join(', ');
  return { cluster, store, records, clock, logged, runtime, engine, run };
}
