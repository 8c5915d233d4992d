import type { Reader } from '../cluster/reader.ts';
import { type Node, type WholeNode, WholeNodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Health } from '../rollouts/health.ts';
import { phaseOf, timeOfDump } from '../rollouts/node-phase.ts';
import { type Unavailability, whyNotReady, whyUnavailable } from '../rollouts/node-state.ts';

const MOST_READ_ONE_BY_ONE = 5;

interface NodeReadiness extends Pick<Health, 'unavailable' | 'notReady' | 'unstamped' | 'underWay' | 'savedAt'> {
  /**
   * The node as this read saw it. Its cordon must be judged with the annotations of the same read, or a node that has
   * just begun its update would look as if a person had cordoned it.
   */
  asRead(node: Node): Node;
}

/** Reads some nodes of a pool whole, and finds what is wrong with them. */
export async function readReadiness(reader: Reader, pool: Pool, nodes: Node[]): Promise<NodeReadiness> {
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
  const read = new Map(whole.flatMap((node) => (node ? [[nameOf(node), node]] : [])));
  const underWay = nodes.flatMap((node) => read.get(nameOf(node)) ?? []).flatMap((node) => phaseOf(node) ?? []);
  return {
    unavailable: byName(whyUnavailable),
    notReady: byName(whyNotReady),
    unstamped: new Set(reader.isLive ? [...read.values()].filter(hasNoManagers).map(nameOf) : []),
    underWay,
    savedAt: underWay.length > 0 ? timeOfDump(await reader.tracesInFiles(WholeNodes), underWay) : null,
    asRead: (node) => read.get(nameOf(node)) ?? node,
  };
}

function hasNoManagers({ metadata }: WholeNode): boolean {
  return metadata.managedFields.length === 0;
}
