import { PoolwardenError } from '../../errors.ts';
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
import { isWindowClosed, withWindowAdvice } from './window.ts';

/** Finds everything that stalls a pool, with the most direct cause first, and the warnings that do not stall it. */
export function findObstacles(
  health: Health,
  now: Date,
  quote: Quote = quoted,
): { blockers: Remark<StallReason>[]; warnings: Remark[] } {
  const { pool, rollout } = health;
  const image = rollout instanceof PoolwardenError ? undefined : rollout.image;
  const broken = image && brokenBuild(image, pool.spec.paused);
  const seenAt = health.savedAt ? new Date(health.savedAt) : now;
  const causes = [...degradedNodes(health, seenAt, quote), ...nodesWithoutConfig(health), ...(broken ? [broken] : [])];
  const configs = [health.kubeletConfigs, health.runtimeConfigs].map((each) => configsInTheWay(each, health));
  // If some nodes were not seen, it is impossible to work out how much of maxUnavailable is in use.
  const full = health.gapInNodes ? undefined : noCapacity(health);
  const isClosed = isWindowClosed(health, now);
  const isHeld = pool.spec.paused || isClosed;
  const found: ReturnType<typeof findObstacles> = {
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
  return isClosed ? { ...found, blockers: found.blockers.map((each) => withWindowAdvice(each, pool)) } : found;
}
