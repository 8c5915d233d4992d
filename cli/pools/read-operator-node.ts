import type { Reader } from '../../shared/cluster/reader.ts';
import { orUnknown, PoolwardenError } from '../../shared/errors.ts';
import { MCO_NAMESPACE, Pods } from '../../shared/openshift/core.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import type { Pool } from '../../shared/openshift/pools.ts';
import { withLabels } from '../../shared/openshift/selectors.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';

const OPERATOR_PODS = { namespace: MCO_NAMESPACE, selector: withLabels({ 'k8s-app': 'machine-config-operator' }) };

/** In pool `master`, the node that runs the operator's own pod updates last. */
export async function readOperatorNode(
  reader: Reader,
  pool: Pool,
  nodesLeft: number,
): Promise<{ last?: string; warnings: Obstacle[] }> {
  if (nameOf(pool) !== 'master' || nodesLeft < 2) return { warnings: [] };
  const pods = await orUnknown(() => reader.list(Pods, OPERATOR_PODS));
  if (pods instanceof PoolwardenError) {
    const message = `The real order of the nodes may differ. The node that runs the machine-config-operator pod updates last, and Poolwarden could not find out which node that is. ${pods.message}`;
    return { warnings: [{ reason: 'NotCollected', kind: Pods.kind, name: '', message }] };
  }
  return {
    last: pods.find(({ status }) => !['Failed', 'Succeeded'].includes(status.phase))?.spec.nodeName,
    warnings: [],
  };
}
