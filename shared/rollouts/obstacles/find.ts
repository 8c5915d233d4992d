import { ifKnown } from '../../errors.ts';
import type { StallReason } from '../../reasons.ts';
import { quoted } from '../../text.ts';
import type { Health } from '../health.ts';
import { asWarning, type Remark } from '../remark.ts';
import { brokenBuild } from './builds.ts';
import { configsInTheWay, hiddenKubeletConfigs } from './configs.ts';
import { degradedNodes, degradedPool, nodesWithoutConfig, type Quote } from './degraded.ts';
import {
  badMaxUnavailable,
  noCapacity,
  nodesInTwoPools,
  nodesThatDidNotReturn,
  stuckDrains,
  unavailableNodes,
} from './nodes.ts';
import { heldCertificate } from './pause.ts';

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
