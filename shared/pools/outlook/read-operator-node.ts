import type { Reader } from '../../cluster/reader.ts';
import { orUnknown, Unknown } from '../../errors.ts';
import { MCO_NAMESPACE, Pods } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { withLabels } from '../../openshift/selectors.ts';
import { type Remark, remark } from '../../rollouts/remark.ts';

export const OPERATOR_PODS = {
  namespace: MCO_NAMESPACE,
  selector: withLabels({ 'k8s-app': 'machine-config-operator' }),
};

/** In pool `master`, the node that runs the operator's own pod updates last. */
export async function readOperatorNode(
  reader: Reader,
  pool: Pool,
  nodesLeft: number,
): Promise<{ last?: string; remarks: Remark[] }> {
  if (nameOf(pool) !== 'master' || nodesLeft < 2) return { remarks: [] };
  const pods = await orUnknown(() => reader.list(Pods, OPERATOR_PODS));
  if (pods instanceof Unknown) {
    const message = `The real order of the nodes may differ. The node that runs the machine-config-operator pod updates last, and Poolwarden could not find out which node that is. ${pods.gap.message}`;
    return { remarks: [remark('note', { kind: Pods.kind, name: '' }, 'NotCollected', message)] };
  }
  return {
    last: pods.find(({ status }) => !['Failed', 'Succeeded'].includes(status.phase))?.spec.nodeName,
    remarks: [],
  };
}
