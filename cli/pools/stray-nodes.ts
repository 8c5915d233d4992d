import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { Nodes } from '../../shared/openshift/core.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { mcoMatches } from '../../shared/openshift/selectors.ts';
import { hasNoConfig } from '../../shared/rollouts/node-state.ts';
import { named } from '../../shared/text.ts';
import { warn } from '../output/warn.ts';

/**
 * A node that runs a rendered config belongs to a pool. If the files lack that pool, warn about it, so that good news
 * about the other pools is not taken to mean that all is well.
 */
export async function warnOfNodesWithoutPool(files: ObjectSource): Promise<void> {
  const [pools, nodes] = await Promise.all([files.list(Pools), files.list(Nodes)]);
  const strays = nodes.filter(
    (node) => !hasNoConfig(node) && !pools.some(({ spec }) => mcoMatches(spec.nodeSelector, node.metadata.labels)),
  );
  if (pools.length === 0 || strays.length === 0) return;
  warn(
    `The files lack the pool of ${named('node', strays.map(nameOf), 3)}, so that pool is not shown. Add the output of: oc get machineconfigpools -o yaml`,
  );
}
