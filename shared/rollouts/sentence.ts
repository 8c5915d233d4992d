import { KUBELET_CONF } from '../openshift/machine-configs.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Pending } from '../rules/rollout/observe.ts';
import { clip, counted, listed } from '../text.ts';
import type { Forecast } from './forecast.ts';
import { DRAIN, NONE } from './update-cost.ts';

/** Such as "worker: 3 nodes will drain and reboot, because kubelet.conf changed." */
export function describeForecast(
  pool: Pool,
  { nodes, behind, mayBeLayered }: Pending,
  forecast: Forecast,
  because: string[],
): string {
  const { machineCount, updatedMachineCount } = pool.status;
  const count = counted(nodes.length > 0 ? behind.length : machineCount - updatedMachineCount, 'node');
  const short = because.map((cause) => clip(cause === KUBELET_CONF ? 'kubelet.conf' : cause, 160));
  const why = short.length > 0 ? `, because ${listed(short, 5)} changed` : '';
  const build = forecast.rebuild && !forecast.ready && !forecast.unreconcilable ? 'a new image is built, then ' : '';
  const wait = forecast.waitingFor ? ` Waiting for ${forecast.waitingFor}.` : '';
  const doubt = mayBeLayered ? ' This presumes that the pool is not layered: the files hold no node to show it.' : '';
  return `${nameOf(pool)}: ${build}${count} ${predicate(forecast)}${why}.${wait}${advice(forecast)}${doubt}`;
}

function predicate({ unreconcilable, reboot, drain, actions }: Forecast): string {
  if (unreconcilable) return 'will go Degraded on an unreconcilable change';
  if (reboot === null) return 'may drain and reboot';
  if (reboot) return 'will drain and reboot';
  const others = actions.filter((action) => action !== DRAIN && action !== NONE);
  const work = others.length > 0 ? ` (${listed(others, 5)})` : '';
  return drain ? `will drain, but not reboot${work}` : `will update with no drain and no reboot${work}`;
}

function advice({ unreconcilable, reboot }: Forecast): string {
  if (unreconcilable) return ' Take that change out of its MachineConfig.';
  return reboot === null ? " The cluster's node disruption policies would decide, and are not available." : '';
}
