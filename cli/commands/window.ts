import { FREEZE, IGNORE, OPEN_UNTIL, WINDOW } from '../../shared/annotations.ts';
import { stampOf } from '../../shared/clock.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { conclude, whyUnreadable } from '../../shared/engine/conclude.ts';
import { toResult } from '../../shared/engine/report.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { isHeld } from '../../shared/gates/decision.ts';
import { whyNeverPaused } from '../../shared/gates/ownership.ts';
import { horizonAfter, openingsAfter, zoneOf } from '../../shared/gates/window/calendar.ts';
import type { WindowTimes } from '../../shared/gates/window/gate.ts';
import { parseFreeze, parseWindow, withFreeze } from '../../shared/gates/window/parse.ts';
import { hasWindow, settingsOf, WINDOW_SETTINGS } from '../../shared/gates/window/settings.ts';
import { describeWindow, NEVER_PAUSED, openCommand, wallClock } from '../../shared/gates/words.ts';
import { isObjectName, type KubeObject, nameOf, withAnnotations } from '../../shared/openshift/meta.ts';
import { isControlPlane, type Pool, Pools } from '../../shared/openshift/pools.ts';
import { readGuardIfPossible } from '../../shared/pools/read-guard.ts';
import { maintenanceWindow } from '../../shared/rules/window/index.ts';
import { planDecision } from '../../shared/rules/window/plan.ts';
import { joinSentences, shellWord } from '../../shared/text.ts';
import { type CommonOptions, connect } from '../connect.ts';
import type { Failure } from '../gates/by-hand.ts';
import {
  type Amendment,
  amend,
  choosePools,
  consequencesOf,
  findPool,
  forEachPool,
  patchPool,
  readerFor,
  recordAct,
  whoAmI,
} from '../gates/by-hand.ts';
import { calendarAsText, calendarJson } from '../gates/calendar.ts';
import { tryWriteAsFunction } from '../gates/trial-write.ts';
import { describeWhatFollows, printFailures } from '../gates/words.ts';
import { isConfirmed } from '../output/confirm.ts';
import { printJson, warn } from '../output/terminal.ts';
import { lookAtAllContexts, lookAtCluster } from '../pools/looks.ts';
import { paragraph } from '../pools/text.ts';

interface WindowOptions extends CommonOptions {
  all?: boolean;
  dryRun?: boolean;
}

const OPENINGS_SHOWN = 3;
const DRY_RUN = 'This is a dry run, and nothing was changed. Without --dry-run, this would be the result:';

export async function listWindows(options: CommonOptions & { allContexts?: boolean }): Promise<number> {
  const { allContexts = false } = options;
  const report = await (allContexts ? lookAtAllContexts : lookAtCluster)(options, { name: undefined })();
  if (options.output === 'json') printJson(calendarJson(report));
  else console.log(calendarAsText(report, allContexts));
  return report.errors.length > 0 ? 2 : 0;
}

/** The first of the `words` is the pool, unless all are meant. */
export async function setWindow(words: string[], options: WindowOptions): Promise<number> {
  const names = options.all ? [] : words.slice(0, 1);
  const text = words.slice(names.length).join(' ');
  parseWindow(text);
  const api = connect(options);
  const chosen = await choosePools(api, names, options.all, mayHaveWindow);
  await requireFunctionThatOpens(api, chosen, options);
  const { done, failures } = await forEachPool(chosen, (name) =>
    amend(api, name, { annotations: (pool) => forWindow(pool, { [WINDOW]: text }), dryRun: options.dryRun }),
  );
  const [first] = done;
  if (!first) return report({ done, failures }, options);
  const schedule = scheduleOf(first.decision.facts.pool, first.now);
  return report({ done, failures }, options, {
    note: done.length === 1 ? schedule.text : undefined,
    openings: schedule.openings,
  });
}

function scheduleOf(pool: Pool, now: Date): { openings: Omit<WindowTimes, 'open'>[]; text: string } {
  const { calendar } = settingsOf(pool);
  const zone = zoneOf(calendar);
  const openings = openingsAfter(calendar, now.getTime(), OPENINGS_SHOWN).map(({ start, end }) => ({
    opensAt: start > now.getTime() ? stampOf(start) : null,
    closesAt: end < horizonAfter(now.getTime()) ? stampOf(end) : null,
  }));
  const at = (stamp: string | null, otherwise: string): string =>
    stamp ? wallClock(stamp, zone).join(', ') : otherwise;
  const lines = openings.map(
    ({ opensAt, closesAt }) => `  ${at(opensAt, 'now')} to ${at(closesAt, 'no end in sight')}`,
  );
  const text =
    lines.length === 0
      ? `No opening is planned. To open the window: ${openCommand(pool)}`
      : [`The window of pool ${nameOf(pool)} next opens at these times, in ${zone}:`, ...lines].join('\n');
  return { openings, text };
}

/** The last of the `words` are the dates. They are added to the pool's freezes, so that this never lets a node go. */
export async function freeze(words: string[], options: WindowOptions): Promise<number> {
  const dates = words.at(-1) ?? '';
  if (parseFreeze(dates).length === 0)
    throw new PoolwardenError('BadUsage', 'Give the dates, such as 2026-12-20..2027-01-04.');
  const api = connect(options);
  const chosen = await choosePools(api, words.slice(0, -1), options.all, mayHaveWindow);
  await requireFunctionThatOpens(api, chosen, options);
  const annotations = (pool: Pool, now: Date): Record<string, string> =>
    forWindow(pool, { [FREEZE]: withFreeze(pool.metadata.annotations[FREEZE] ?? '', dates, now) });
  const outcome = await forEachPool(chosen, (name) => amend(api, name, { annotations, dryRun: options.dryRun }));
  return report(outcome, options, {
    opening: ({ metadata }) => `Pool ${metadata.name} is frozen on ${metadata.annotations[FREEZE]}.`,
  });
}

function mayHaveWindow(pool: KubeObject): boolean {
  return !isControlPlane(pool);
}

function forWindow(pool: Pool, annotations: Record<string, string>): Record<string, string> {
  const refusal = whyNeverPaused(pool);
  if (!refusal) return annotations;
  throw new PoolwardenError('BadUsage', `It cannot have a maintenance window. ${NEVER_PAUSED[refusal]}`);
}

/** Without the guard the annotation closes nothing, and `install --enforce` makes the same check. */
async function requireFunctionThatOpens(api: Api, [name]: string[], options: CommonOptions): Promise<void> {
  const reader = readerFor(api);
  if (!name || !isObjectName(name) || !(await reader.get(Pools, name)) || (await readGuardIfPossible(reader)) === false)
    return;
  const problem = await tryWriteAsFunction(options, name);
  if (problem?.cause === 'refused') throw new PoolwardenError('BadUsage', `Nothing was changed. ${problem.message}`);
  if (problem) warn(problem.message);
}

/** `for` is in milliseconds. */
export async function openWindow(
  names: string[],
  options: WindowOptions & { for: number; reason?: string },
): Promise<number> {
  const api = connect(options);
  const { dryRun, reason = null } = options;
  const chosen = await choosePools(api, names, options.all, hasWindow);
  const by = dryRun ? null : await whoAmI(api);
  const annotations = (pool: Pool, now: Date): Record<string, string> => {
    requireWindowThatOpens(pool);
    return { [OPEN_UNTIL]: stampOf(now.getTime() + options.for) };
  };
  const outcome = await forEachPool(chosen, async (name) => {
    const amendment = await amend(api, name, { annotations, dryRun });
    const { pool } = amendment.decision.facts;
    const until = pool.metadata.annotations[OPEN_UNTIL];
    const act = { action: 'opened', at: stampOf(amendment.now.getTime()), by, reason, until } as const;
    if (!dryRun) await recordAct(api, pool, act, describeWhatFollows(amendment));
    return amendment;
  });
  return report(outcome, options);
}

function requireWindowThatOpens(pool: Pool): void {
  if (!hasWindow(pool)) {
    const cure = `poolwarden window set ${shellWord(nameOf(pool))} 'Sat 22:00-04:00 Europe/Berlin'`;
    throw new PoolwardenError('BadUsage', `It has no maintenance window. To give it one: ${cure}`);
  }
  // An opening that cannot work now would take effect later, when somebody corrects the mistake.
  const { problem } = settingsOf(withAnnotations(pool, { [OPEN_UNTIL]: null }));
  if (problem) throw new PoolwardenError('BadData', `${problem} Correct that before you open the window.`);
  const unreadable = whyUnreadable({ resource: Pools, object: pool }, IGNORE);
  if (unreadable) throw new PoolwardenError('BadData', unreadable.message);
}

export async function closeWindow(names: string[], options: WindowOptions): Promise<number> {
  const api = connect(options);
  const outcome = await forEachPool(await choosePools(api, names, options.all, hasWindow), async (name) => {
    await findPool(readerFor(api), name);
    // This comes first and alone, so that a function can close the guard even if this command cannot read the rest.
    await patchPool(api, name, { metadata: { annotations: { [OPEN_UNTIL]: null } } });
    return amend(api, name, { annotations: () => ({}) });
  });
  const stillOpen = outcome.done
    .filter(({ decision }) => decision.window?.times.open)
    .map(({ before }) => shellWord(nameOf(before)));
  const advice = `This is a regular opening, which stays open. To start no more nodes: poolwarden stop ${stillOpen.join(' ')}`;
  return report(outcome, options, { note: stillOpen.length > 0 ? paragraph(advice) : undefined });
}

/** It first says what would start, and at a terminal asks before it lets any node go. */
export async function removeWindow(names: string[], options: WindowOptions): Promise<number> {
  const api = connect(options);
  const chosen = await choosePools(api, names, options.all, hasWindow);
  const annotations = (): Record<string, null> => Object.fromEntries(WINDOW_SETTINGS.map((name) => [name, null]));
  const remove = (dryRun: boolean): Promise<Outcome> =>
    forEachPool(chosen, (name) => amend(api, name, { annotations, dryRun }));
  const preview = await remove(true);
  if (options.dryRun) return report(preview, options);
  const starting = preview.done.filter(({ decision }) => decision.facts.work !== 'none' && !isHeld(decision));
  for (const each of starting)
    warn(`Without its window, pool ${nameOf(each.before)} goes on. ${describeWhatFollows(each)}`);
  if (starting.length > 0 && !(await isConfirmed())) throw new PoolwardenError('BadUsage', 'Nothing was changed.');
  return report(await remove(false), options);
}

interface Outcome {
  done: Amendment[];
  failures: Failure[];
}

/** The text says what happens now. The JSON also has the result that the rule `window` gives for the same write. */
function report(
  { done, failures }: Outcome,
  { dryRun, output }: WindowOptions,
  more: { opening?: (pool: Pool) => string; note?: string; openings?: object[] } = {},
): number {
  const entries = done.map((amendment) => {
    const { decision, nodes, now } = amendment;
    const { pool } = decision.facts;
    const { steps, verdict: standing } = planDecision(decision, nodes, now);
    const result = toResult(
      maintenanceWindow,
      nameOf(pool),
      conclude(standing, steps, dryRun ? 'planned' : 'changed'),
      steps,
    );
    const ofWindow = decision.window
      ? describeWindow(pool, decision.window)
      : `Pool ${nameOf(pool)} has no maintenance window in force.`;
    const message = joinSentences(more.opening?.(pool), ofWindow, describeWhatFollows(amendment));
    return { result, pool: { name: nameOf(pool), message, ...consequencesOf(amendment) } };
  });
  const results = entries.map(({ result }) => result);
  const blocked = results.filter(({ outcome }) => outcome === 'blocked');
  printFailures(failures, 'was not changed');
  if (output === 'json')
    printJson({ results, pools: entries.map(({ pool }) => pool), errors: failures, openings: more.openings });
  else if (done.length > 0) {
    const texts = [...(dryRun ? [DRY_RUN] : []), ...entries.map(({ pool }) => pool.message)];
    console.log([...texts.map(paragraph), ...(more.note ? [more.note] : [])].join('\n\n'));
  } else if (failures.length === 0) console.log('There is no pool that this applies to.');
  for (const { message } of blocked) warn(message);
  return failures.length > 0 ? 2 : Number(blocked.length > 0);
}
