import type { Reader } from '../cluster/reader.ts';
import { type Node, type WholeNode, WholeNodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Health } from '../rollouts/health.ts';
import { type Unavailability, whyNotReady, whyUnavailable } from '../rollouts/node-state.ts';

const MOST_READ_ONE_BY_ONE = 5;

/** Reads some nodes of a pool whole, and keeps only what is wrong with them. */
export async function readReadiness(
  reader: Reader,
  pool: Pool,
  nodes: Node[],
): Promise<Pick<Health, 'unavailable' | 'notReady'>> {
  const selector = pool.spec.nodeSelector ?? undefined;
  const whole =
    nodes.length > MOST_READ_ONE_BY_ONE
      ? await reader.list(WholeNodes, { selector, ifUncollected: 'none' })
      : await Promise.all(nodes.map((node) => reader.get(WholeNodes, nameOf(node))));
  const byName = (why: (node: WholeNode) => Unavailability | undefined): Map<string, Unavailability> =>
    new Map(
      whole.flatMap((node) => {
        const found = node && why(node);
        return found ? [[nameOf(node), found]] : [];
      }),
    );
  return { unavailable: byName(whyUnavailable), notReady: byName(whyNotReady) };
}
