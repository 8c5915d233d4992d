import { IGNORE, OPEN_UNTIL, WINDOW } from '../../shared/annotations.ts';
import { stampOf } from '../../shared/clock.ts';
import { conclude, whyUnreadable } from '../../shared/engine/conclude.ts';
import { toResult } from '../../shared/engine/report.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { whyNeverPaused } from '../../shared/gates/ownership.ts';
import { horizonAfter, openingsAfter, zoneOf } from '../../shared/gates/window/calendar.ts';
import { type WindowTimes, whyNoWindow } from '../../shared/gates/window/gate.ts';
import { parseWindow } from '../../shared/gates/window/parse.ts';
import { hasWindow, settingsOf } from '../../shared/gates/window/settings.ts';
import { describeNoWindow, describeWindow, NEVER_PAUSED, openCommand, wallClock } from '../../shared/gates/words.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { type Pool, Pools } from '../../shared/openshift/pools.ts';
import { readGuardIfPossible } from '../../shared/pools/read-guard.ts';
import { maintenanceWindow } from '../../shared/rules/window/index.ts';
import { planDecision } from '../../shared/rules/window/plan.ts';
import { joinSentences, shellWord } from '../../shared/text.ts';
import { type CommonOptions, connect } from '../connect.ts';
import {
  type Amendment,
  amend,
  consequencesOf,
  findPool,
  patchPool,
  readerFor,
  recordAct,
  whoAmI,
} from '../gates/by-hand.ts';
import { tryWriteAsFunction } from '../gates/trial-write.ts';
import { describeWhatFollows } from '../gates/words.ts';
import { printJson, warn } from '../output/terminal.ts';
import { paragraph } from '../pools/text.ts';

const OPENINGS_SHOWN = 3;
const DRY_RUN = 'This is a dry run, and nothing was changed. Without --dry-run, this would be the result:';

export async function setWindow(name: string, text: string, options: CommonOptions): Promise<number> {
  parseWindow(text);
  const api = connect(options);
  const reader = readerFor(api);
  const before = await findPool(reader, name);
  const refusal = whyNeverPaused(before);
  if (refusal)
    throw new PoolwardenError('BadUsage', `Pool ${name} cannot have a maintenance window. ${NEVER_PAUSED[refusal]}`);
  const hasGuard = await readGuardIfPossible(reader);
  // Without the guard the annotation closes nothing, and `install --enforce` makes the same check.
  const writeProblem = hasGuard === false ? undefined : await tryWriteAsFunction(options, name);
  if (writeProblem?.cause === 'refused')
    throw new PoolwardenError('BadUsage', `Nothing was changed. ${writeProblem.message}`);
  const pool = await patchPool(api, name, { metadata: { annotations: { [WINDOW]: text } } });

  const { calendar, problem } = settingsOf(pool);
  const now = api.now().getTime();
  const openings = openingsAfter(calendar, now, OPENINGS_SHOWN).map(({ start, end }) => ({
    opensAt: start > now ? stampOf(start) : null,
    closesAt: end < horizonAfter(now) ? stampOf(end) : null,
  }));
  const noWindow = whyNoWindow(pool, hasGuard);
  const trouble = problem ?? (noWindow && describeNoWindow({ pool, hasGuard }, noWindow));
  const inForce = `No node starts outside it from now on. The function pool-paused opens it. To check: poolwarden pools ${shellWord(name)}`;
  const schedule = describeOpenings(pool, openings, zoneOf(calendar));
  if (options.output === 'json') printJson({ openings });
  else if (trouble) console.log(`Pool ${name} has the annotation, but its window does not work yet.\n${schedule}`);
  else console.log(`${schedule}\n${inForce}`);
  if (trouble) warn(trouble);
  if (writeProblem) warn(writeProblem.message);
  return trouble ? 1 : 0;
}

function describeOpenings(pool: Pool, openings: Omit<WindowTimes, 'open'>[], zone: string): string {
  const at = (stamp: string | null, otherwise: string): string =>
    stamp ? wallClock(stamp, zone).join(', ') : otherwise;
  const lines = openings.map(
    ({ opensAt, closesAt }) => `  ${at(opensAt, 'now')} to ${at(closesAt, 'no end in sight')}`,
  );
  if (lines.length === 0) return `No opening is planned. To open the window: ${openCommand(pool)}`;
  return [`The window of pool ${nameOf(pool)} next opens at these times, in ${zone}:`, ...lines].join('\n');
}

interface OpenOptions extends CommonOptions {
  /** In milliseconds. */
  for: number;
  reason?: string;
  dryRun?: boolean;
}

export async function openWindow(name: string, options: OpenOptions): Promise<number> {
  const api = connect(options);
  const { dryRun, reason = null } = options;
  const annotations = (pool: Pool, now: Date): Record<string, string> => {
    requireWindowThatOpens(pool);
    return { [OPEN_UNTIL]: stampOf(now.getTime() + options.for) };
  };
  const amendment = await amend(api, name, { annotations, dryRun });
  const { pool } = amendment.decision.facts;
  const until = pool.metadata.annotations[OPEN_UNTIL];
  const act = { action: 'opened', at: stampOf(amendment.now.getTime()), reason, until } as const;
  if (!dryRun) await recordAct(api, pool, { ...act, by: await whoAmI(api) }, describeWhatFollows(amendment));
  return report(amendment, options);
}

function requireWindowThatOpens(pool: Pool): void {
  const name = nameOf(pool);
  if (!hasWindow(pool)) {
    const cure = `poolwarden window set ${shellWord(name)} 'Sat 22:00-04:00 Europe/Berlin'`;
    throw new PoolwardenError('BadUsage', `Pool ${name} has no maintenance window. To give it one: ${cure}`);
  }
  // An opening that cannot work now would take effect later, when somebody corrects the mistake.
  const { [OPEN_UNTIL]: _, ...annotations } = pool.metadata.annotations;
  const { problem } = settingsOf({ ...pool, metadata: { ...pool.metadata, annotations } });
  if (problem) throw new PoolwardenError('BadData', `${problem} Correct that before you open the window.`);
  const unreadable = whyUnreadable({ resource: Pools, object: pool }, IGNORE);
  if (unreadable) throw new PoolwardenError('BadData', unreadable.message);
}

export async function closeWindow(name: string, options: CommonOptions): Promise<number> {
  const api = connect(options);
  await findPool(readerFor(api), name);
  // This comes first and alone, so that a function can close the guard even if this command cannot read the rest.
  await patchPool(api, name, { metadata: { annotations: { [OPEN_UNTIL]: null } } });
  const amendment = await amend(api, name, { annotations: () => ({}) });
  const advice =
    amendment.decision.window?.times.open &&
    `This is a regular opening, which stays open. To start no more nodes: poolwarden stop ${shellWord(name)}`;
  return report(amendment, options, advice || undefined);
}

/** The text says what happens now. The JSON also has the result that the rule `window` gives for the same write. */
function report(amendment: Amendment, options: CommonOptions & { dryRun?: boolean }, note?: string): number {
  const { decision, nodes, now } = amendment;
  const { pool } = decision.facts;
  const { steps, verdict: standing } = planDecision(decision, nodes, now);
  const verdict = conclude(standing, steps, options.dryRun ? 'planned' : 'changed');
  const ofWindow = decision.window && describeWindow(pool, decision.window);
  const isBlocked = verdict.outcome === 'blocked';
  const message = joinSentences(ofWindow ?? (!isBlocked && standing.message), describeWhatFollows(amendment));
  if (options.output === 'json') {
    const results = [toResult(maintenanceWindow, nameOf(pool), verdict, steps)];
    printJson({ results, pools: [{ name: nameOf(pool), message, ...consequencesOf(amendment) }] });
  } else
    console.log(
      [options.dryRun && DRY_RUN, message, isBlocked && verdict.message, note]
        .flatMap((text) => (text ? paragraph(text) : []))
        .join('\n\n'),
    );
  return Number(isBlocked);
}
