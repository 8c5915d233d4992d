import { OPEN_UNTIL, WINDOW } from '../../shared/annotations.ts';
import { stampOf } from '../../shared/clock.ts';
import { type Api, pathOf } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { PartlyReadable } from '../../shared/cluster/partly-readable.ts';
import { Reader } from '../../shared/cluster/reader.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { whyNeverPaused } from '../../shared/gates/ownership.ts';
import { horizonAfter, openingsAfter, zoneOf } from '../../shared/gates/window/calendar.ts';
import { type WindowTimes, whyNoWindow } from '../../shared/gates/window/gate.ts';
import { parseWindow } from '../../shared/gates/window/parse.ts';
import { hasWindow, settingsOf } from '../../shared/gates/window/settings.ts';
import { describeNoWindow, NEVER_PAUSED, openCommand, wallClock } from '../../shared/gates/words.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { parseObject } from '../../shared/openshift/parse-object.ts';
import { type Pool, Pools } from '../../shared/openshift/pools.ts';
import { readGuardIfPossible } from '../../shared/pools/read-guard.ts';
import { noSuchPool } from '../../shared/pools/read-pools.ts';
import { maintenanceWindow } from '../../shared/rules/window/index.ts';
import { shellWord } from '../../shared/text.ts';
import { type CommonOptions, clusterRuntime, connect } from '../connect.ts';
import { printJson } from '../output/json.ts';
import { warn } from '../output/warn.ts';
import { finish, runSelection } from '../rule-runs/run-selection.ts';

const OPENINGS_SHOWN = 3;

export async function setWindow(name: string, text: string, options: CommonOptions): Promise<number> {
  parseWindow(text);
  const api = connect(options);
  const reader = readerFor(api);
  const before = await findPool(reader, name);
  const refusal = whyNeverPaused(before);
  if (refusal)
    throw new PoolwardenError('BadUsage', `Pool ${name} cannot have a maintenance window. ${NEVER_PAUSED[refusal]}`);
  const pool = await annotate(api, name, { [WINDOW]: text });

  const { calendar, problem } = settingsOf(pool);
  const now = Date.now();
  const openings = openingsAfter(calendar, now, OPENINGS_SHOWN).map(({ start, end }) => ({
    opensAt: start > now ? stampOf(start) : null,
    closesAt: end < horizonAfter(now) ? stampOf(end) : null,
  }));
  const hasGuard = await readGuardIfPossible(reader);
  const noWindow = whyNoWindow(pool, hasGuard);
  const trouble = problem ?? (noWindow && describeNoWindow({ pool, hasGuard }, noWindow));
  const inForce = `It is in force once the function pool-paused has seen it. To check: poolwarden pools ${shellWord(name)}`;
  const schedule = describeOpenings(pool, openings, zoneOf(calendar));
  if (options.output === 'json') printJson({ openings });
  else if (trouble) console.log(`Pool ${name} has the annotation, but its window does not work yet.\n${schedule}`);
  else console.log(`${schedule}\n${inForce}`);
  if (trouble) warn(trouble);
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

/** Opens the window for `ms`, or with null takes that back. It runs the rule itself, so no function has to be up. */
export async function overrideWindow(name: string, ms: number | null, options: CommonOptions): Promise<number> {
  const api = connect(options);
  const runtime = { ...clusterRuntime(api), skippedRules: [] };
  const pool = await findPool(readerFor(api), name);
  if (ms !== null && !hasWindow(pool)) {
    const cure = `poolwarden window set ${shellWord(name)} 'Sat 22:00-04:00 Europe/Berlin'`;
    throw new PoolwardenError('BadUsage', `Pool ${name} has no maintenance window. To give it one: ${cure}`);
  }
  // An opening that cannot work now would take effect later, when somebody corrects the mistake.
  const { [OPEN_UNTIL]: _, ...annotations } = pool.metadata.annotations;
  const { problem } = settingsOf({ ...pool, metadata: { ...pool.metadata, annotations } });
  if (ms !== null && problem)
    throw new PoolwardenError('BadData', `${problem} Correct that before you open the window.`);
  await annotate(api, name, { [OPEN_UNTIL]: ms === null ? null : stampOf(Date.now() + ms) });
  const selection = { routes: [{ rule: maintenanceWindow }], triggers: [], name };
  return finish(await runSelection(runtime, selection, {}), options);
}

function readerFor(api: Api): Reader {
  return new Reader(new PartlyReadable(new LiveReader(api)), { isCommand: true });
}

async function findPool(reader: Reader, name: string): Promise<Pool> {
  const pools = await reader.list(Pools);
  const pool = pools.find((each) => nameOf(each) === name);
  if (pool) return pool;
  throw noSuchPool(name, pools);
}

/** These annotations are the person's own word, so the write needs no precondition. */
async function annotate(api: Api, name: string, annotations: Record<string, string | null>): Promise<Pool> {
  const call = { body: { metadata: { annotations } }, contentType: 'application/merge-patch+json' };
  return parseObject(Pools, await api.call('PATCH', pathOf(Pools, undefined, name), call));
}
