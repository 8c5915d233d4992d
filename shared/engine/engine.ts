import pLimit from 'p-limit';
import { Reader } from '../cluster/reader.ts';
import { distinct } from '../data.ts';
import { PoolwardenError } from '../errors.ts';
import { recordSweep } from '../ledger/ledger.ts';
import { keysOfRecords } from '../ledger/records.ts';
import { isSameVersion, onlyMetadataOf } from '../openshift/meta.ts';
import { Coalescer } from './coalescer.ts';
import { verdictOfError } from './conclude.ts';
import { explainNoKeys, findKeys } from './find-keys.ts';
import type { Route } from './function.ts';
import type { KeyTask, SharedReads } from './key-observer.ts';
import { type FinishedRun, runKey } from './key-run.ts';
import { LookAgainTimers } from './look-again-timers.ts';
import { EVERY_KEY, type Report, type Result, toResult } from './report.ts';
import type { Rule } from './rule.ts';
import {
  type ChangedObject,
  coversEveryKey,
  logRun,
  type ManualRequest,
  optionsOf,
  type RunRequest,
} from './run-request.ts';
import { logOnFailure, type Runtime } from './runtime.ts';
import type { Awaiting } from './verdict.ts';

const KEYS_AT_ONCE = 6;
const MAX_OBJECTS_IN_FLIGHT = 256;

interface EngineOptions {
  onRunFinished?(run: FinishedRun): void;
  /** Set this for a process that stays up. A command ends with its report, so it ignores `lookAgainIn`. */
  looksAgain?: boolean;
}

/**
 * Turns an event, a sweep or a manual call into runs of keys, and their results into a report.
 *
 * @example
 * const { results } = await new Engine(runtime, [{ rule: rollout }]).runByHand({ name: 'worker', dryRun: true });
 */
export class Engine {
  private readonly runtime: Runtime;
  private readonly routes: Route[];
  private readonly skippedRules: string[];
  private readonly options: EngineOptions;
  private readonly requests = new Coalescer<Report>();
  private readonly keyRuns = new Coalescer<Result>();
  private readonly timers: LookAgainTimers | undefined;

  constructor(runtime: Runtime, routes: Route[], options: EngineOptions = {}) {
    this.runtime = runtime;
    this.skippedRules = routes.map(({ rule }) => rule.name).filter((name) => runtime.skippedRules.includes(name));
    this.routes = routes.filter(({ rule }) => !this.skippedRules.includes(rule.name));
    this.options = options;
    this.timers = options.looksAgain ? new LookAgainTimers(runtime.clock) : undefined;
    // A bad setting must stop the start, not fail each run.
    for (const setting of this.routes.flatMap(({ rule }) => rule.settings)) runtime.settings.get(setting);
  }

  /** Events for one object share their work, including the reads that find its keys. */
  handleEvent(object: ChangedObject): Promise<Report> {
    const id = [object.resource.kind, object.namespace, object.name].join('/');
    if (this.requests.size >= MAX_OBJECTS_IN_FLIGHT && !this.requests.has(id)) {
      throw new PoolwardenError(
        'TooBusy',
        `The function is already working on ${MAX_OBJECTS_IN_FLIGHT} objects, which is its limit. Try again.`,
      );
    }
    return this.requests.run(id, () => this.run({ kind: 'event', object }));
  }

  /**
   * Runs every key, for a tick of the timer. Only these runs are recorded, so a manual call cannot hide a dead timer.
   */
  sweep(functionName: string): Promise<Report> {
    return this.requests.run('sweep', async () => {
      const report = await this.run({ kind: 'sweep' });
      const { ledger, clock, mode, log } = this.runtime;
      // A key that failed has an entry of its own.
      const problem = report.results.find(({ key }) => key === EVERY_KEY);
      const failure = problem && `${problem.rule}: ${problem.message}`;
      const sweep = {
        function: functionName,
        at: clock.now().toISOString(),
        mode,
        skippedRules: this.skippedRules,
        failure,
      };
      if (ledger)
        await logOnFailure(
          log,
          {},
          recordSweep(ledger, sweep),
          'could not record the sweep (timed check) for `poolwarden status`',
        );
      return report;
    });
  }

  runByHand(request: ManualRequest): Promise<Report> {
    return this.run({ kind: 'manual', ...request });
  }

  /** Cancels the repeated runs that `lookAgainIn` asked for. Runs that have begun still finish. */
  stopLookingAgain(): void {
    this.timers?.stop();
  }

  private async run(request: RunRequest): Promise<Report> {
    const shared = await this.startReading(request);
    const tasks = (await Promise.all(this.routes.map((route) => this.tasksOf(route, request, shared)))).flat();
    // Sorting by key makes the rules of one pool run together, while its rendered configs are still in the cache.
    tasks.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
    const results = await pLimit(KEYS_AT_ONCE).map(tasks, (task) => ('outcome' in task ? task : this.runTask(task)));
    const order = this.routes.map(({ rule }) => rule.name);
    return { results: results.sort((a, b) => order.indexOf(a.rule) - order.indexOf(b.rule)) };
  }

  private async startReading(request: RunRequest): Promise<SharedReads> {
    const { objects, clock, ledger, isCommand } = this.runtime;
    const listsWhole = coversEveryKey(request);
    return {
      startedAtMs: clock.elapsedMs(),
      reader: new Reader(objects, { listsWhole, isCommand }),
      // If this fails, each key reads its own entry and reports the cause.
      ledger: listsWhole ? await ledger?.list().catch(() => undefined) : undefined,
    };
  }

  /** The keys to run, or a result that says why there are none. */
  private async tasksOf(route: Route, request: RunRequest, shared: SharedReads): Promise<(KeyTask | Result)[]> {
    const { rule } = route;
    const { objects, settings, log } = this.runtime;
    const scope = { reader: shared.reader, settings };
    try {
      const found = [findKeys(route, request, scope, shared.ledger), this.keysWithRecords(rule, request)];
      const keys = distinct((await Promise.all(found)).flat());
      return keys.length > 0
        ? keys.map((key) => ({ rule, key, request, shared }))
        : explainNoKeys(rule, request, objects);
    } catch (error) {
      const result = toResult(rule, EVERY_KEY, verdictOfError(error, log));
      log.error(result, 'could not list the objects that this rule looks after');
      this.options.onRunFinished?.({ result, wasEnforced: false });
      return [result];
    }
  }

  /** The object of such a key may be gone, and its rule then decides what becomes of the record. */
  private async keysWithRecords({ record }: Rule, request: RunRequest): Promise<string[]> {
    const store = record && coversEveryKey(request) && this.runtime.records?.(record);
    return store ? keysOfRecords(record, await store.list()) : [];
  }

  private runTask(task: KeyTask): Promise<Result> {
    const { dryRun, force } = optionsOf(task.request);
    const work = async (hadToWait: boolean): Promise<Result> => {
      const run = await runKey(this.runtime, hadToWait ? { ...task, shared: undefined } : task);
      logRun(this.runtime.log, run.result, task.request);
      this.options.onRunFinished?.(run);
      if (!dryRun) this.planNextLook(task, run);
      return run.result;
    };
    // An event must not share the run of a timer: only an event's own run restarts the 45 seconds of `lookAgainIn`.
    const sharedWith = JSON.stringify([task.request.kind === 'look-again', !!dryRun, !!force]);
    return this.keyRuns.run(idOf(task), work, sharedWith);
  }

  /** The request does not wait for the look: an event source sends its next event only once this one is answered. */
  private planNextLook({ rule, key, request }: KeyTask, { result, lookAgain }: FinishedRun): void {
    const next: KeyTask = { rule, key, request: { kind: 'look-again' } };
    const awaiting = lookAgain?.awaiting;
    const end = {
      wasLookAgain: request.kind === 'look-again',
      hasFailed: result.outcome === 'failed',
      lookAgainInMs: lookAgain?.ms,
      isUnchanged: awaiting && (() => this.isUnchanged(awaiting)),
    };
    const look = (): Promise<unknown> =>
      this.runTask(next).catch((error: unknown) => verdictOfError(error, this.runtime.log));
    if (this.timers?.afterRun(idOf(next), end, look) === false) {
      this.runtime.log.warn(
        { rule: rule.name, key },
        'too many objects are waiting to be checked again, so this one is left to the next sweep (timed check)',
      );
    }
  }

  /** False if the read fails. The run that follows then reports the cause. */
  private isUnchanged({ kind, name, seen }: Awaiting): Promise<boolean> {
    const reading = this.runtime.objects.get(onlyMetadataOf(kind), name);
    return reading.then((present) => isSameVersion(seen, present)).catch(() => false);
  }
}

function idOf({ rule, key }: KeyTask): string {
  return `${rule.name}/${key}`;
}
