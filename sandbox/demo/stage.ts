import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { colours, outcomeColour } from '../../cli/output/colours.ts';
import { describeWrite } from '../../cli/output/report.ts';
import { wrap } from '../../cli/output/wrap.ts';
import { report } from '../../shared/engine/report.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import type { Client } from '../client.ts';
import { EventSources } from '../event-sources.ts';
import { waitFor } from '../processes.ts';
import type { LogLine, RunningFunction } from '../running-function.ts';
import type { Sandbox } from '../sandbox.ts';
import { reportReady } from '../stand-ins/knative-controllers.ts';

export interface Story {
  title: string;
  rule: string;
  problem: string;
  tell(stage: Stage): Promise<void>;
}

const loggedWrite = z.object({
  verb: z.string(),
  kind: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
});
const loggedRun = report.shape.results.element.extend({
  function: z.string(),
  trigger: z.string(),
  writes: z.array(loggedWrite),
});
const GUTTER = 13;

/** Prints what happens in the sandbox, as it happens. Decisions and writes come from the functions' own logs. */
export class Stage {
  readonly sandbox: Sandbox;
  readonly admin: Client;
  readonly functions = new Map<string, RunningFunction>();
  private readonly sources: EventSources;
  private readonly lastShown = new Map<string, string>();
  /** The rule whose story is being told; undefined shows them all. */
  private rule: string | undefined;

  constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.admin = sandbox.admin;
    this.sources = new EventSources(sandbox);
  }

  async start(name: string): Promise<void> {
    // Runs that change nothing are shown too, once the stories are over.
    const fn = await this.sandbox.startFunction(name, { env: { LOG_LEVEL: 'debug' } });
    fn.onLog = (line) => this.showRun(line);
    this.functions.set(name, fn);
    await this.sources.connect(fn);
    await reportReady(this.admin, name);
  }

  stop(): void {
    this.sources.stop();
  }

  async perform(story: Story, position: string): Promise<void> {
    console.log(`\n${colours.bold(`${position} ${story.title}`)}  ${colours.dim(story.rule)}`);
    console.log(`${colours.dim(wrap(story.problem, '  ', process.stdout.columns ?? 110))}\n`);
    this.rule = story.rule;
    await story.tell(this);
    this.rule = undefined;
  }

  /** Makes the scene of a story, saying nothing of the half-made states on the way. */
  async prepare(work: () => Promise<unknown>): Promise<void> {
    const { rule } = this;
    this.rule = 'none';
    await work();
    await this.settle();
    this.rule = rule;
    this.lastShown.clear();
  }

  /** Something that the administrator or a stand-in does. Waits for the functions to react. */
  async does(who: 'you' | 'stand-in', what: string, work: () => Promise<unknown>): Promise<void> {
    this.line(who, what, colours.magenta);
    await work();
    await this.settle();
  }

  /** A command that the administrator runs, and what it printed. */
  shows(command: string, output: string): void {
    this.line('you', command, colours.magenta);
    console.log(`\n${output.trimEnd().replace(/^(?=.)/gm, ' '.repeat(GUTTER))}\n`);
  }

  /** A PingSource tick, without the minutes of waiting for it. */
  async sweep(name: string): Promise<void> {
    await this.functions.get(name)?.sweep();
    await this.settle();
  }

  async check(claim: string, holds: () => Promise<unknown>): Promise<void> {
    await waitFor(claim, holds, 10_000).catch(() => {
      throw new PoolwardenError('Sandbox', `The API server does not bear this out: ${claim}`);
    });
    this.line('checked', claim, colours.green);
  }

  private async settle(): Promise<void> {
    for (let calm = 0; calm < 4; calm = this.sources.pending === 0 ? calm + 1 : 0) await sleep(50);
  }

  private showRun(line: LogLine): void {
    const run = loggedRun.safeParse(line).data;
    if (!run || (this.rule !== undefined && run.rule !== this.rule)) return;
    const id = `${run.rule} ${run.key}`;
    const isRepeat = run.writes.length === 0 && this.lastShown.get(id) === run.reason;
    if (isRepeat || (run.outcome === 'unchanged' && this.rule !== undefined)) return;
    this.lastShown.set(id, run.reason);
    this.line('event', `${run.trigger} -> ${run.function}`, colours.cyan);
    this.line(run.outcome, `${run.reason}: ${run.message}`, outcomeColour[run.outcome]);
    for (const write of run.writes) this.line('write', describeWrite(write), colours.bold);
  }

  private line(label: string, text: string, paint: (text: string) => string): void {
    const body = wrap(text, ' '.repeat(GUTTER), process.stdout.columns ?? 110).slice(GUTTER);
    console.log(`  ${paint(label.padEnd(GUTTER - 2))}${body}`);
  }
}
