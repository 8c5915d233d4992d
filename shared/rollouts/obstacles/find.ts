import { ifKnown } from '../../errors.ts';
import { managersOf, nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import type { StallReason } from '../../reasons.ts';
import { listed, quoted, shellWord } from '../../text.ts';
import { type Health, releasesOf } from '../health.ts';
import { KUBELET_CA } from '../policies.ts';
import { aboutPool, asWarning, type Remark, stall } from '../remark.ts';
import { brokenBuild, configsInTheWay, hiddenKubeletConfigs } from './configs.ts';
import { degradedNodes, degradedPool, nodesWithoutConfig, type Quote } from './degraded.ts';
import {
  badMaxUnavailable,
  noCapacity,
  nodesInTwoPools,
  nodesThatDidNotReturn,
  stuckDrains,
  unavailableNodes,
} from './nodes.ts';

export interface Obstacles {
  blockers: Remark<StallReason>[];
  warnings: Remark[];
}

/**
 * Finds everything that stalls a pool, with the most direct cause first, and the warnings that do not stall it. With
 * `isHeld`, no node may start anyway, so a lack of room is no stall.
 */
export function findObstacles(health: Health, now: Date, isHeld: boolean, quote: Quote = quoted): Obstacles {
  const { pool, rollout } = health;
  const image = ifKnown(rollout)?.image;
  const broken = image && brokenBuild(image, pool.spec.paused);
  const seenAt = health.savedAt ? new Date(health.savedAt) : now;
  const causes = [...degradedNodes(health, seenAt, quote), ...nodesWithoutConfig(health), ...(broken ? [broken] : [])];
  const configs = [health.kubeletConfigs, health.runtimeConfigs].map((each) => configsInTheWay(each, health));
  // If some nodes were not seen, it is impossible to work out how much of maxUnavailable is in use.
  const full = health.gapInNodes ? undefined : noCapacity(health);
  return {
    blockers: [
      ...causes,
      ...degradedPool(pool, causes, quote),
      ...configs.flatMap(({ blockers }) => blockers),
      ...nodesThatDidNotReturn(health, seenAt),
      ...stuckDrains(health, seenAt),
      ...badMaxUnavailable(pool),
      ...nodesInTwoPools(health),
      ...heldCertificate(health),
      ...(full && !isHeld ? [full] : []),
    ],
    warnings: [
      ...(full && isHeld ? [asWarning(full)] : []),
      ...(full ? [] : unavailableNodes(health)),
      ...hiddenKubeletConfigs(health),
      ...configs.flatMap(({ warnings }) => warnings),
    ],
  };
}

/** Up to 4.12 the kubelet's CA comes only with a rollout. Later releases deliver it to a paused pool too. */
function heldCertificate({ pool, rollout }: Health): Remark<StallReason>[] {
  const change = ifKnown(rollout)?.change;
  if (!pool.spec.paused || !change?.effects.some(({ cause }) => cause === KUBELET_CA)) return [];
  if (change.pending.journeys.every(({ start }) => inRelease(start, 'deliversCaToPausedPools'))) return [];
  const name = nameOf(pool);
  const message = describeHeldCertificate(name);
  return [stall(aboutPool(name), 'CertificateHeld', "the pause blocks the kubelet's new CA", message)];
}

/** Public, as `pausedBy` in `-o json`. Any later write of the manager moves its time, so the pause may be older. */
export interface PausedBy {
  managers: string[];
  since: string | null;
}

/** Null if the pool is not paused, or does not record who paused it. */
export function pausedBy(pool: Pool): PausedBy | null {
  const entries = pool.spec.paused ? managersOf(pool, 'paused') : [];
  const times = entries.map(({ time }) => time).filter((time) => Date.parse(time));
  const managers = entries.map(({ manager }) => quoted(manager, 128));
  return entries.length > 0 ? { managers, since: times.sort()[0] ?? null } : null;
}

export function describePause(health: Health): string {
  const { from, to } = releasesOf(health);
  const by = pausedBy(health.pool);
  const paused = `Pool ${nameOf(health.pool)} is paused${by ? ` by ${listed(by.managers, 3)}` : ''}`;
  if (!health.isChangePending) return `${paused}, and no change is waiting.${from ? ` Its nodes run ${from}.` : ''}`;
  if (from === to)
    return `${paused}, and a change is waiting.${from ? ` Its nodes run ${from}, and the change is not an upgrade.` : ''}`;
  return `${paused}. Its nodes run ${from ?? 'an unknown release'}, and an update to ${to ?? 'an unknown release'} is waiting.`;
}

function describeHeldCertificate(name: string): string {
  const unpause = `oc patch machineconfigpool ${shellWord(name)} --type merge -p '{"spec":{"paused":false}}'`;
  return (
    `Pool ${name} is paused, so its nodes do not get the new CA certificate ${KUBELET_CA}. ` +
    'When the old certificate expires, oc logs, oc exec and oc debug will fail on these nodes. ' +
    'Run `poolwarden pools` to see what else will roll out. ' +
    `Then unpause the pool before the certificate expires: ${unpause}`
  );
}
