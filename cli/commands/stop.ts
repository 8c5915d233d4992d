import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { SKIP_SOAK, STOPPED } from '../../shared/annotations.ts';
import { stampOf } from '../../shared/clock.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { isStaged } from '../../shared/gates/canary/settings.ts';
import { STOP_MANAGER } from '../../shared/gates/ownership.ts';
import { isStopped, stopOf } from '../../shared/gates/stop.ts';
import { STOPPING_THE_CONTROL_PLANE } from '../../shared/gates/words.ts';
import type { Node } from '../../shared/openshift/core.ts';
import { flag, isObjectName, type Kind, metadata, nameOf, section } from '../../shared/openshift/meta.ts';
import { isControlPlane, type Pool, Pools } from '../../shared/openshift/pools.ts';
import { readGuard } from '../../shared/pools/read-guard.ts';
import { isUpdating } from '../../shared/rollouts/node-state.ts';
import { joinSentences } from '../../shared/text.ts';
import { type CommonOptions, connect } from '../connect.ts';
import {
  amend,
  choosePools,
  consequencesOf,
  findPool,
  forEachPool,
  patchPool,
  pauseOfStop,
  readerFor,
  recordAct,
  whoAmI,
} from '../gates/by-hand.ts';
import { describeStarted, describeWhatFollows, printFailures } from '../gates/words.ts';
import { printJson } from '../output/terminal.ts';
import { paragraph } from '../pools/text.ts';

interface StopOptions extends CommonOptions {
  all?: boolean;
  reason?: string;
  dryRun?: boolean;
  skipSoak?: boolean;
}

/** The guard reads pools from a cache in each API server, which is normally some milliseconds behind. */
const GUARD_LAG_MS = 500;
const NO_REASON = 'No reason was given';

/** A pool that Poolwarden cannot otherwise read must still be stopped. */
const pauseOnly = z.object({ metadata, spec: section({ paused: flag }) });
const PauseOfPools: Kind<z.output<typeof pauseOnly>> = { ...Pools, schema: pauseOnly };

export async function stop(names: string[], options: StopOptions): Promise<number> {
  const api = connect(options);
  const chosen = await choosePools(api, names, options.all);
  const { done: pools, failures } = await forEachPool(chosen, (name) => stopPool(api, name, options.reason));
  printFailures(failures, 'is NOT stopped');

  const by = pools.length > 0 ? await whoAmI(api) : null;
  const act = { action: 'stopped', at: stampOf(api.now().getTime()), by } as const;
  const recording = pools.map((pool) => recordAct(api, pool, { ...act, reason: stopOf(pool)?.reason ?? null }));
  await Promise.all([sleep(GUARD_LAG_MS), ...recording]);

  // For each list by a selector, the API server goes through every node.
  const reader = readerFor(api, pools.length > 1);
  const [hasGuard, nodes] = await Promise.all([
    readGuard(reader, STOPPED).catch(() => undefined),
    Promise.all(pools.map(async (pool) => (await reader.nodesOf(pool)).nodes)).catch(() => undefined),
  ]);
  if (options.output === 'json') {
    const started = (index: number): string[] | null => nodes?.[index]?.filter(isUpdating).map(nameOf) ?? null;
    const entries = pools.map((pool, index) => ({
      name: nameOf(pool),
      stopped: stopOf(pool),
      started: started(index),
    }));
    printJson({ pools: entries, guarded: hasGuard ?? null, errors: failures });
  } else if (pools.length > 0) console.log(describeStops(pools, nodes?.flat(), hasGuard).map(paragraph).join('\n\n'));
  return failures.length > 0 ? 2 : 0;
}

/** One patch, without a precondition. */
async function stopPool(api: Api, name: string, reason: string | undefined): Promise<Pool> {
  const pool = isObjectName(name) ? await new LiveReader(api).get(PauseOfPools, name) : undefined;
  if (!pool) throw new PoolwardenError('NoSuchPool', `There is no pool ${JSON.stringify(name)}.`);
  const { metadata, spec } = pauseOfStop(pool);
  const annotations = { ...metadata.annotations, [STOPPED]: reason || pool.metadata.annotations[STOPPED] || NO_REASON };
  return patchPool(api, name, { metadata: { annotations }, spec }, STOP_MANAGER);
}

const ONLY_A_PAUSE =
  'A node that the operator was just about to start may still start, ' +
  'and another operator or an older Poolwarden can lift the pause.';

function describeStops(pools: Pool[], nodes: Node[] | undefined, hasGuard: boolean | undefined): string[] {
  const [first] = pools;
  const subject = first && pools.length === 1 ? `Pool ${nameOf(first)} is` : `${pools.length} pools are`;
  const started = nodes
    ? describeStarted(nodes)
    : 'Poolwarden could not read the nodes. One that has already started will finish.';
  const ofGuard =
    hasGuard === false
      ? "This is only a pause, because Poolwarden's guard is not installed, or is too old to know of stops."
      : 'Poolwarden could not check its guard, so this may be only a pause.';
  return [
    joinSentences(`${subject} stopped.`, started),
    ...(hasGuard ? [] : [`${ofGuard} ${ONLY_A_PAUSE}`]),
    ...(pools.some(isControlPlane) ? [STOPPING_THE_CONTROL_PLANE] : []),
  ];
}

export async function resume(names: string[], options: StopOptions): Promise<number> {
  const { dryRun, reason, skipSoak } = options;
  const api = connect(options);
  const chosen = await choosePools(api, names, options.all, isStopped);
  const by = dryRun ? null : await whoAmI(api);
  const { done, failures } = await forEachPool(chosen, async (name) => {
    const pool = await findPool(readerFor(api), name);
    if (!isStopped(pool) && !(skipSoak && isStaged(pool)))
      return {
        name,
        resumed: false,
        message: `Pool ${name} is not stopped${skipSoak ? ', and has no soak to skip' : ''}.`,
      };
    const amendment = await amend(api, name, {
      annotations: (each) => resumption(each, skipSoak),
      isResumed: true,
      dryRun,
    });
    const follows = describeWhatFollows(amendment);
    const act = { action: 'resumed', at: stampOf(amendment.now.getTime()), by, reason: reason ?? null } as const;
    if (!dryRun) await recordAct(api, pool, act, follows);
    const deed = isStopped(pool) ? 'is resumed' : 'skips the soak for this change';
    const opening = dryRun ? `If you resume pool ${name}, this happens.` : `Pool ${name} ${deed}.`;
    return { name, resumed: !dryRun, message: `${opening} ${follows}`, ...consequencesOf(amendment) };
  });
  printFailures(failures, 'is not resumed');
  if (options.output === 'json') printJson({ pools: done, errors: failures });
  else if (chosen.length === 0) console.log('No pool is stopped.');
  else if (done.length > 0) console.log(done.map(({ message }) => paragraph(message)).join('\n\n'));
  return failures.length > 0 ? 2 : 0;
}

/** Skipping the soak is for the pool's present target only, so that it cannot be forgotten. */
function resumption(pool: Pool, skipSoak: boolean | undefined): Record<string, string | null> {
  return { [STOPPED]: null, ...(skipSoak && isStaged(pool) && { [SKIP_SOAK]: pool.spec.configuration.name }) };
}
