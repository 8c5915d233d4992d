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

/** The labels at the start of the demo's lines. */
const LEGEND: [label: string, meaning: string, paint: (text: string) => string][] = [
  ['you', 'An administrator does this.', colours.magenta],
  ['stand-in', 'A small program does this, in the place of an OpenShift component.', colours.magenta],
  [
    'event',
    `This starts one of Poolwarden's functions: a change to an object, the regular timer ("sweep"), or a short wait that the function set itself ("look-again"). The next line is the function's decision.`,
    colours.cyan,
  ],
  ['write', 'Poolwarden makes this change in the cluster.', colours.bold],
  ['checked', 'The demo has read the cluster, and found that this is true.', colours.green],
];

/** Prints what happens in the sandbox, as it happens. Decisions and writes come from the functions' own logs. */
export class Stage {
  readonly sandbox: Sandbox;
  readonly admin: Client;
  readonly functions = new Map<string, RunningFunction>();
  private readonly sources: EventSources;
  private readonly lastShown = new Map<string, string>();
  /** Only the runs of this rule are printed. If it is undefined, the runs of every rule are. */
  private rule: string | undefined;
  private hasShownLegend = false;

  constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.admin = sandbox.admin;
    this.sources = new EventSources(sandbox);
  }

  async start(name: string): Promise<void> {
    // At the debug level, runs that change nothing are logged too. They are printed after the last story, with --keep.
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
    if (!this.hasShownLegend) this.showLegend();
    console.log(`\n${colours.bold(`${position} ${story.title}`)}  ${colours.dim(`rule ${story.rule}`)}`);
    console.log(`${colours.dim(wrap(story.problem, '  ', process.stdout.columns ?? 110))}\n`);
    this.rule = story.rule;
    await story.tell(this);
    this.rule = undefined;
  }

  /** Creates the objects that a story starts from. What the functions do in the meantime is not printed. */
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

  /** Sends the function the event that its timer would send, so that the demo need not wait minutes for it. */
  async sweep(name: string): Promise<void> {
    await this.functions.get(name)?.sweep();
    await this.settle();
  }

  async check(claim: string, holds: () => Promise<unknown>): Promise<void> {
    await waitFor(claim, holds, 10_000).catch(() => {
      throw new PoolwardenError(
        'Sandbox',
        `A check of the demo failed. After 10 seconds, this was still not true in the cluster: ${claim}`,
      );
    });
    this.line('checked', claim, colours.green);
  }

  private showLegend(): void {
    this.hasShownLegend = true;
    console.log(
      '\nEach story shows one problem in OpenShift, and what Poolwarden does about it. How to read the lines:\n',
    );
    for (const [label, meaning, paint] of LEGEND) this.line(label, meaning, paint);
  }

  /** Waits until no event has been on its way to a function for 200 ms. */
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
    this.line('event', `${run.trigger} -> function ${run.function}`, colours.cyan);
    this.line(run.outcome, `${run.reason}: ${run.message}`, outcomeColour[run.outcome]);
    for (const write of run.writes) this.line('write', describeWrite(write), colours.bold);
  }

  private line(label: string, text: string, paint: (text: string) => string): void {
    const body = wrap(text, ' '.repeat(GUTTER), process.stdout.columns ?? 110).slice(GUTTER);
    console.log(`  ${paint(label.padEnd(GUTTER - 2))}${body}`);
  }
}
