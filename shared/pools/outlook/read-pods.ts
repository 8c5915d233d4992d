import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { orUnknown, type PoolwardenError, Unknown } from '../../errors.ts';
import { MCO_NAMESPACE, type Node, Pods } from '../../openshift/core.ts';
import {
  allowsNoDisruption,
  type DisruptionBudget,
  DisruptionBudgets,
  needsBudgetToLeave,
} from '../../openshift/disruption-budgets.ts';
import { nameOf } from '../../openshift/meta.ts';
import type { Pool } from '../../openshift/pools.ts';
import { withLabels } from '../../openshift/selectors.ts';
import { type Remark, remark } from '../../rollouts/remark.ts';
import { named, shellWord } from '../../text.ts';

const ONLY_THOSE_IN_FILES =
  'Poolwarden checked those in the files, but files cannot show that they hold all of them. ' +
  'To be sure, run this command on the live cluster.';

/** Warns of each PodDisruptionBudget that would hold up the drain of these nodes. Only such a budget's pods are read. */
export async function readBudgetsInTheWay(reader: Reader, nodes: Node[]): Promise<Remark[]> {
  const all = await orUnknown(() => reader.list(DisruptionBudgets));
  // A must-gather has the budgets of some namespaces only, and those are still worth a warning.
  const budgets = all instanceof Unknown ? await reader.tracesInFiles(DisruptionBudgets) : all;
  const names = new Set(nodes.map(nameOf));
  const spent = budgets.filter(allowsNoDisruption);
  const found = (await Promise.all(spent.map((budget) => warningOf(reader, budget, names)))).flat();
  if (!(all instanceof Unknown)) return found;
  const message = `A PodDisruptionBudget can block a drain. ${whyNotAllWereChecked(all.gap, budgets.length > 0)}`;
  const note = remark('note', { kind: DisruptionBudgets.kind, name: '' }, 'NotCollected', message);
  // If the files already hold budgets, it would not help to ask for them again.
  return [...found, { ...note, asksForKind: budgets.length === 0 }];
}

function whyNotAllWereChecked({ status, message }: PoolwardenError, hasSome: boolean): string {
  if (status) return `Poolwarden could check none of them. ${message}`;
  // The output of `oc get` does not say whether it came from every namespace.
  return hasSome
    ? ONLY_THOSE_IN_FILES
    : 'The files hold none, so Poolwarden could check none of them. Add the output of: oc get poddisruptionbudgets,pods -A -o yaml';
}

async function warningOf(reader: Reader, { metadata, spec }: DisruptionBudget, nodes: Set<string>): Promise<Remark[]> {
  const { name, namespace } = metadata;
  const pods = await orUnknown(() => reader.list(Pods, { namespace, selector: spec.selector ?? undefined }));
  const about = { kind: DisruptionBudgets.kind, name, namespace };
  const problem = `PodDisruptionBudget ${namespace}/${name} allows no disruption`;
  if (pods instanceof Unknown) {
    const message = `${problem}. Poolwarden could not check whether it covers a pod on a node that will drain. ${pods.gap.message}`;
    return [{ severity: 'note', reason: 'NotCollected', ...about, message }];
  }
  const held = pods.filter((pod) => nodes.has(pod.spec.nodeName) && needsBudgetToLeave(pod));
  if (held.length === 0) return [];
  const heldNodes = distinct(held.map((pod) => pod.spec.nodeName));
  const message = `${problem}, and covers ${describeHeldPods(metadata, held.map(nameOf), heldNodes)}`;
  return [{ severity: 'warning', reason: 'DrainBlocked', ...about, brief: problem, message, heldNodes }];
}

function describeHeldPods({ name, namespace }: DisruptionBudget['metadata'], pods: string[], nodes: string[]): string {
  const command = `oc describe poddisruptionbudget ${shellWord(name)} -n ${shellWord(namespace)}`;
  return (
    `${named('pod', pods, 3)} on ${named('node', nodes, 3)}. ` +
    'The drain will wait until the PodDisruptionBudget allows a disruption. ' +
    `To see the PodDisruptionBudget: ${command}`
  );
}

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
    const message = describeUnknownOrder(pods.gap);
    return { remarks: [remark('note', { kind: Pods.kind, name: '' }, 'NotCollected', message)] };
  }
  return {
    last: pods.find(({ status }) => !['Failed', 'Succeeded'].includes(status.phase))?.spec.nodeName,
    remarks: [],
  };
}

function describeUnknownOrder(gap: PoolwardenError): string {
  return (
    'The real order of the nodes may differ. The node that runs the machine-config-operator pod updates last, ' +
    `and Poolwarden could not find out which node that is. ${gap.message}`
  );
}
