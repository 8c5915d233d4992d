import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { report } from '../../shared/engine/report.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import type { Kind, KubeObject } from '../../shared/openshift/meta.ts';
import type { Client } from '../client.ts';
import { EventSources } from '../event-sources.ts';
import { ref } from '../manifest.ts';
import { launcher, packageRoot } from '../package-files.ts';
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
/** How the demo is printed. The command supplies it. */
export interface Audience {
  isVerbose: boolean;
  story(story: Story, position: string): void;
  line(label: 'you' | 'stand-in' | 'checked', text: string): void;
  /** What a function decided about one object, and wrote. */
  run(run: z.output<typeof loggedRun>): void;
  /** What a command printed. */
  output(text: string): void;
}

/** Tells the audience what happens in the sandbox, as it happens. Decisions and writes come from the functions' own logs. */
export class Stage {
  readonly sandbox: Sandbox;
  readonly admin: Client;
  readonly functions = new Map<string, RunningFunction>();
  /** It may be replaced between two stories. */
  audience: Audience;
  private readonly sources: EventSources;
  private readonly lastShown = new Map<string, string>();
  /** Only the runs of this rule are printed. If it is undefined, the runs of every rule are. */
  private rule: string | undefined;

  constructor(sandbox: Sandbox, audience: Audience) {
    this.audience = audience;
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
    this.audience.story(story, position);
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
    this.audience.line(who, what);
    await work();
    await this.settle();
  }

  /** A command that the administrator runs, and what it printed. */
  async runs(...words: string[]): Promise<void> {
    const typed = words.map((word) => (word.includes(' ') ? `'${word}'` : word)).join(' ');
    await this.does('you', `poolwarden ${typed}`, async () => this.audience.output(await poolwarden(this, ...words)));
  }

  /** The same for a command that only looks. It is left out of the short demo. */
  async looks(...words: string[]): Promise<void> {
    if (this.audience.isVerbose) await this.runs(...words);
  }

  /** Sends the function the event that its timer would send, so that the demo need not wait minutes for it. */
  async sweep(name: string): Promise<void> {
    await this.functions.get(name)?.sweep();
    await this.settle();
  }

  /** Reads an object for a check. */
  async read<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    return kind.schema.optional().parse(await this.admin.get(ref(kind, name, namespace)));
  }

  async check(claim: string, holds: () => Promise<unknown>): Promise<void> {
    await waitFor(claim, holds, 10_000).catch((cause: unknown) => {
      throw new PoolwardenError(
        'Sandbox',
        `A check of the demo failed. After 10 seconds, this was still not true in the cluster: ${claim}`,
        { cause },
      );
    });
    this.audience.line('checked', claim);
  }

  /** Waits until no event has been on its way to a function for 200 ms. */
  async settle(): Promise<void> {
    for (let calm = 0; calm < 4; calm = this.sources.pending === 0 ? calm + 1 : 0) await sleep(50);
  }

  private showRun(line: LogLine): void {
    const run = loggedRun.safeParse(line).data;
    if (!run || (this.rule !== undefined && run.rule !== this.rule)) return;
    const id = `${run.rule} ${run.key}`;
    const isRepeat = run.writes.length === 0 && this.lastShown.get(id) === run.reason;
    if (isRepeat || (run.outcome === 'unchanged' && this.rule !== undefined)) return;
    this.lastShown.set(id, run.reason);
    this.audience.run(run);
  }
}

/** Runs a command as a person would, and gives what it printed whatever its exit code. */
export function poolwarden({ sandbox }: { sandbox: Sandbox }, ...words: string[]): Promise<string> {
  const args = [launcher(), ...words, '--kubeconfig', sandbox.kubeconfig];
  return new Promise((resolve) =>
    execFile(process.execPath, args, { env: {}, cwd: packageRoot() }, (_, stdout, stderr) => resolve(stdout + stderr)),
  );
}
