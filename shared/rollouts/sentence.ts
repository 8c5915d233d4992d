import type { Node } from '../openshift/core.ts';
import { KUBELET_CONF } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { clip, counted, listed } from '../text.ts';
import type { ExplainedForecast, Forecast } from './forecast.ts';
import { isHeldByUs } from './hold-marker.ts';
import type { Pending } from './pending.ts';
import { DRAIN, NONE } from './policies.ts';
import { whyStalled } from './standstill.ts';

/** Such as "worker: 3 nodes will drain and reboot, because kubelet.conf changed." */
export function describeForecast(
  pool: Pool,
  { nodes, nodesLeft, mayBeLayered }: Pending,
  explained: ExplainedForecast,
): string {
  const { forecast, because, rebootingTwice, gap } = explained;
  const who = nodesLeft > 0 ? counted(nodesLeft, 'node') : 'any node that is still on the old config';
  const short = because.map((cause) => clip(cause === KUBELET_CONF ? 'kubelet.conf' : cause, 160));
  const why = short.length > 0 ? `, because ${listed(short, 5)} changed` : '';
  const isBuilt = forecast.rebuild && !forecast.ready && !forecast.unreconcilable;
  const opening = describeStandstill(pool, nodes) ?? `${nameOf(pool)}:${isBuilt ? ' a new image is built, then' : ''}`;
  return [
    `${opening} ${who} ${predicate(forecast)}${why}.`,
    rebootingTwice.length > 0 &&
      `${listed(rebootingTwice.map(nameOf), 3)} will reboot twice, as a node first finishes the update that it has begun.`,
    forecast.waitingFor && `Waiting for ${forecast.waitingFor}.`,
    forecast.unreconcilable && 'Take that change out of its MachineConfig.',
    forecast.reboot === null && !gap && "The cluster's node disruption policies would decide, and are not available.",
    mayBeLayered && 'This presumes that the pool is not layered: the files hold no node to show it.',
    gap?.message,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Undefined for a pool that moves by itself. Our own hold needs nobody, and the sentence says what it waits for. */
function describeStandstill(pool: Pool, nodes: Node[]): string | undefined {
  const [stall, isPaused] = [whyStalled(pool, nodes, true), pool.spec.paused && !isHeldByUs(pool)];
  if (!stall) return isPaused ? `${nameOf(pool)} is paused. Once it is unpaused,` : undefined;
  const until = isPaused ? 'that is put right and it is unpaused' : 'it moves again';
  return `${nameOf(pool)} is ${isPaused ? 'paused, and also ' : ''}stalled, as ${stall}. Once ${until},`;
}

export function predicate({ unreconcilable, reboot, drain, actions }: Forecast): string {
  if (unreconcilable) return 'will go Degraded on an unreconcilable change';
  if (reboot === null) return drain === false ? 'may reboot' : 'may drain and reboot';
  if (reboot) return drain ? 'will drain and reboot' : 'will reboot, with no drain';
  const others = actions.filter((action) => action !== DRAIN && action !== NONE);
  const work = others.length > 0 ? ` (${listed(others, 5)})` : '';
  return drain ? `will drain, but not reboot${work}` : `will update with no drain and no reboot${work}`;
}
