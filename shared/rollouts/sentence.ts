import type { Node } from '../openshift/core.ts';
import { KUBELET_CONF } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { isNewerThanKnown } from '../openshift/release-table.ts';
import { clip, counted, joinSentences, listed } from '../text.ts';
import {
  describeImageWait,
  describeNewerRelease,
  describeTwoReboots,
  POLICIES_UNKNOWN,
  PRESUMED_NOT_LAYERED,
  UNDO_UNRECONCILABLE,
} from './caveats.ts';
import { describeReadOnly } from './config-flaws.ts';
import type { ExplainedForecast, Forecast } from './forecast.ts';
import { whyStalled } from './obstacles/degraded.ts';
import type { Pending } from './pending.ts';
import { DRAIN, NONE } from './policies.ts';

type HeldByPerson = 'stopped' | 'paused' | undefined;

/**
 * Such as "In pool worker, 3 nodes will drain and reboot, because kubelet.conf changed." `waiting` counts the nodes
 * that have not started.
 */
export function describeForecast(
  pool: Pool,
  change: { pending: Pending } & ExplainedForecast,
  waiting: number,
  held: HeldByPerson,
): string {
  const { forecast, because, rebootingTwice, readOnlyPaths, gap } = change;
  const { to, nodes, nodesLeft, mayBeLayered } = change.pending;
  const started = nodesLeft - waiting;
  const haveStarted = `${started === 1 ? 'has' : 'have'} already started`;
  const haveAllStarted = started > 0 && waiting === 0;
  const others = waiting > 0 ? counted(waiting, 'node') : 'any node that is still on the old config';
  const who = haveAllStarted ? `the ${counted(started, 'node')} that ${haveStarted}` : others;
  const short = because.map((cause) => clip(cause === KUBELET_CONF ? 'kubelet.conf' : cause, 160));
  const why = short.length > 0 ? `, because ${listed(short, 5)} changed` : '';
  const isBuilt = forecast.rebuild && !forecast.ready && !forecast.unreconcilable;
  const opening =
    // A pause or a stop does not hold a node that has started.
    describeStandstill(pool, nodes, haveAllStarted ? undefined : held) ??
    (isBuilt ? `Pool ${nameOf(pool)} needs a new image. After the build,` : `In pool ${nameOf(pool)},`);
  return joinSentences(
    `${opening} ${who} ${predicate(forecast)}${why}.`,
    started > 0 && waiting > 0 && `${started} more ${haveStarted}.`,
    rebootingTwice.length > 0 && describeTwoReboots(rebootingTwice),
    forecast.waitingFor && describeImageWait(forecast.waitingFor),
    forecast.unreconcilable && UNDO_UNRECONCILABLE,
    readOnlyPaths.length > 0 && describeReadOnly(readOnlyPaths),
    isNewerThanKnown(to) && describeNewerRelease(to),
    forecast.reboot === null && !gap && POLICIES_UNKNOWN,
    mayBeLayered && PRESUMED_NOT_LAYERED,
    gap?.message,
  );
}

/**
 * The opening words for a pool that is stalled or paused. Undefined if the pool needs nobody's help. That includes a
 * pool that Poolwarden has paused, because Poolwarden also unpauses it.
 */
function describeStandstill(pool: Pool, nodes: Node[], held: HeldByPerson): string | undefined {
  const stall = whyStalled(pool, nodes, true);
  const released = held === 'stopped' ? 'resumed' : 'unpaused';
  if (!stall) return held && `Pool ${nameOf(pool)} is ${held}. Once it is ${released},`;
  const until = held ? `that is fixed and the pool is ${released}` : 'that is fixed';
  return `Pool ${nameOf(pool)} is ${held ? `${held}, and also ` : ''}stalled, because ${stall}. Once ${until},`;
}

/** What the nodes will do, as the rest of a sentence that starts with, for example, "3 nodes". */
export function predicate({ unreconcilable, reboot, drain, actions }: Forecast): string {
  if (unreconcilable) return 'will fail to apply the change and become Degraded';
  if (reboot === null) return drain === false ? 'may reboot' : 'may drain and reboot';
  if (reboot) return drain ? 'will drain and reboot' : 'will reboot, with no drain';
  const others = actions.filter((action) => action !== DRAIN && action !== NONE);
  const work = others.length > 0 ? ` (${listed(others, 5)})` : '';
  return drain ? `will drain, but not reboot${work}` : `will update with no drain and no reboot${work}`;
}
