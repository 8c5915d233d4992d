import type { ObjectSource } from '../cluster/object-source.ts';
import { Nodes } from '../openshift/core.ts';
import { nameOf } from '../openshift/meta.ts';
import { Pools } from '../openshift/pools.ts';
import { mcoMatches } from '../openshift/selectors.ts';
import { hasNoConfig } from '../rollouts/node-state.ts';

/** The names of the nodes whose pool the files lack. A node that runs a rendered config belongs to some pool. */
export async function readNodesWithoutPool(files: ObjectSource): Promise<string[]> {
  const [pools, nodes] = await Promise.all([files.list(Pools), files.list(Nodes)]);
  const strays = nodes.filter(
    (node) => !hasNoConfig(node) && !pools.some(({ spec }) => mcoMatches(spec.nodeSelector, node.metadata.labels)),
  );
  return pools.length === 0 ? [] : strays.map(nameOf);
}
