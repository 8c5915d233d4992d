import pLimit from 'p-limit';
import { notCollected } from '../cluster/reader.ts';
import { SharedReads } from '../cluster/shared-reads.ts';
import { distinct } from '../data.ts';
import { messageOf, PoolwardenError } from '../errors.ts';
import {
  decodeEntry,
  keyEntry,
  LEDGER_VERSION,
  type SweepEntry,
  sweepEntry,
  sweepEntryName,
} from '../ledger/format.ts';
import { isObjectName } from '../openshift/meta.ts';
import { Coalescer } from './coalescer.ts';
import { verdictOfError } from './conclude.ts';
import type { Hint, Route } from './function.ts';
import { type FirstReads, KeyRun } from './key-run.ts';
import { EVERY_KEY, type Report, type Result, toResult } from './report.ts';
import type { Rule } from './rule.ts';
import type { RunOptions, Runtime } from './runtime.ts';
import { commonVerdict } from './verdict.ts';

const KEYS_AT_ONCE = 6;
const MAX_OBJECTS_IN_FLIGHT = 256;

/** A key to run, or the result of failing to find any. */
type Task = { rule: Rule; key: string } | Result;

/** `enforced` is false when the result's writes were only planned. */
type Observer = (result: Result, enforced: boolean) => void;

/** Turns an event, a sweep or a manual call into runs, and their results into a report. */
export class Engine {
  private readonly runtime: Runtime;
  private readonly routes: Route[];
  private readonly onResult: Observer;
  private readonly jobs = new Coalescer<Report>();
  private readonly keyRuns = new Coalescer<Result>();

  constructor(runtime: Runtime, routes: Route[], onResult: Observer = () => {}) {
    this.runtime = runtime;
    this.routes = routes.filter(({ rule }) => !runtime.settings.skipRules.includes(rule.name));
    this.onResult = onResult;
  }

  /** Events for one object share their work, including the reads that find its keys. */
  handleEvent(hint: Hint): Promise<Report> {
    const id = [hint.trigger?.kind, hint.namespace, hint.name].join('/');
    if (this.jobs.size >= MAX_OBJECTS_IN_FLIGHT && !this.jobs.has(id)) {
      throw new PoolwardenError('TooBusy', `Already working on ${MAX_OBJECTS_IN_FLIGHT} objects. Try again.`);
    }
    return this.jobs.run(id, () => this.run(hint, { trigger: `${hint.trigger?.kind} ${hint.name}` }));
  }

  /** A timed sweep. Only these are recorded, so that a manual call cannot hide a dead timer. */
  sweep(functionName: string): Promise<Report> {
    return this.jobs.run('sweep', async () => {
      const report = await this.run(undefined, { trigger: 'sweep' });
      await this.recordSweep(functionName, report).catch((error: unknown) => {
        this.runtime.log.warn({ error: messageOf(error) }, 'could not record the sweep');
      });
      return report;
    });
  }

  /** The keys of `hint`, or without one every key. */
  async run(hint: Hint | undefined, options: RunOptions): Promise<Report> {
    const first: FirstReads = { reads: new SharedReads(this.runtime.reader, !hint) };
    // If this fails, each key reads its own entry and reports the cause.
    if (!hint) first.ledger = await this.runtime.cluster?.ledger?.list().catch(() => undefined);
    const tasks = (await Promise.all(this.routes.map((route) => this.tasksOf(route, hint, first)))).flat();
    // The rules of one pool run side by side, while its rendered configs are still at hand.
    tasks.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));

    const sameOptions = `${!!options.dryRun} ${!!options.force}`;
    const results = await pLimit(KEYS_AT_ONCE).map(tasks, (task) => {
      if ('outcome' in task) return task;
      const work = async (waited: boolean): Promise<Result> => {
        const result = await new KeyRun(this.runtime, task.rule, task.key, options).run(waited ? undefined : first);
        this.onResult(result, !options.dryRun && this.runtime.settings.mode === 'enforce');
        return result;
      };
      return this.keyRuns.run(`${task.rule.name}/${task.key}`, work, sameOptions);
    });
    const order = this.routes.map(({ rule }) => rule.name);
    return { results: results.sort((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule)) };
  }

  private async tasksOf({ rule, keysFor }: Route, hint: Hint | undefined, first: FirstReads): Promise<Task[]> {
    const scope = { reader: first.reads, numaNamespace: this.runtime.settings.numaNamespace };
    try {
      const found = hint ? await keysFor(hint, scope) : [...(await rule.keys(scope)), ...recordedKeys(rule, first)];
      const keys = distinct(found).filter((key) => isObjectName(key));
      if (keys.length > 0) return keys.map((key) => ({ rule, key }));
      if (!first.reads.covers(rule.requiredKind)) {
        if (hint) notCollected(rule.requiredKind);
        const message = `not checked, as the files hold no ${rule.requiredKind.kind} of ${rule.requiredKind.apiVersion}.`;
        return [toResult(rule.name, EVERY_KEY, commonVerdict('NotChecked', message))];
      }
      if (!hint || hint.trigger) return [];
      return [
        toResult(rule.name, hint.name, commonVerdict('NotFound', `Rule ${rule.name} has no key for ${hint.name}.`)),
      ];
    } catch (error) {
      const result = toResult(rule.name, EVERY_KEY, verdictOfError(error));
      this.runtime.log.error(result, 'could not find the keys');
      this.onResult(result, false);
      return [result];
    }
  }

  private async recordSweep(name: string, { results }: Report): Promise<void> {
    const ledger = this.runtime.cluster?.ledger;
    // A key that failed has an entry of its own.
    const problem = results.find(({ key }) => key === EVERY_KEY);
    await ledger?.update<SweepEntry>(await ledger.read(sweepEntryName(name), sweepEntry), () => ({
      version: LEDGER_VERSION,
      function: name,
      at: new Date().toISOString(),
      mode: this.runtime.settings.mode,
      ...(problem && { failure: `${problem.rule}: ${problem.message}` }),
    }));
  }
}

/** A key that has gone must be visited once more, or its last finding would stand for ever. */
function recordedKeys(rule: Rule, { ledger }: FirstReads): string[] {
  return [...(ledger?.values() ?? [])].flatMap((configMap) => {
    const entry = decodeEntry(keyEntry, configMap);
    return entry?.rule === rule.name ? [entry.key] : [];
  });
}
