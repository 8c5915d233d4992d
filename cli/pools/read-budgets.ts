import type { Reader } from '../../shared/cluster/reader.ts';
import { distinct } from '../../shared/data.ts';
import { orUnknown, PoolwardenError } from '../../shared/errors.ts';
import { type Node, Pods } from '../../shared/openshift/core.ts';
import {
  allowsNoDisruption,
  type DisruptionBudget,
  DisruptionBudgets,
  needsBudgetToLeave,
} from '../../shared/openshift/disruption-budgets.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import type { Obstacle } from '../../shared/rollouts/obstacles/obstacle.ts';
import { named, shellWord } from '../../shared/text.ts';

export const ONLY_THOSE_IN_FILES =
  'Poolwarden checked those in the files, but files cannot show that they hold all of them. To be sure, run this command on the live cluster.';

/** Warns of each PodDisruptionBudget that would hold up the drain of these nodes. Only such a budget's pods are read. */
export async function readBudgetsInTheWay(reader: Reader, nodes: Node[]): Promise<Obstacle[]> {
  const all = await orUnknown(() => reader.list(DisruptionBudgets));
  // A must-gather has the budgets of some namespaces only, and those are still worth a warning.
  const budgets = all instanceof PoolwardenError ? await reader.tracesInFiles(DisruptionBudgets) : all;
  const names = new Set(nodes.map(nameOf));
  const spent = budgets.filter(allowsNoDisruption);
  const found = (await Promise.all(spent.map((budget) => warningOf(reader, budget, names)))).flat();
  if (!(all instanceof PoolwardenError)) return found;
  const message = `A PodDisruptionBudget can block a drain. ${whyNotAllWereChecked(all, budgets.length > 0)}`;
  return [...found, { reason: 'NotCollected', kind: DisruptionBudgets.kind, name: '', message }];
}

function whyNotAllWereChecked({ status, message }: PoolwardenError, hasSome: boolean): string {
  if (status) return `Poolwarden could check none of them. ${message}`;
  // The output of `oc get` does not say whether it came from every namespace.
  return hasSome
    ? ONLY_THOSE_IN_FILES
    : 'The files hold none, so Poolwarden could check none of them. Add the output of: oc get poddisruptionbudgets,pods -A -o yaml';
}

async function warningOf(
  reader: Reader,
  { metadata, spec }: DisruptionBudget,
  nodes: Set<string>,
): Promise<Obstacle[]> {
  const { name, namespace } = metadata;
  const pods = await orUnknown(() => reader.list(Pods, { namespace, selector: spec.selector ?? undefined }));
  const about = { kind: DisruptionBudgets.kind, name, namespace };
  const id = `${namespace}/${name}`;
  const problem = `PodDisruptionBudget ${id} allows no disruption`;
  if (pods instanceof PoolwardenError) {
    const message = `${problem}. Poolwarden could not check whether it covers a pod on a node that will drain. ${pods.message}`;
    return [{ reason: 'NotCollected', ...about, message }];
  }
  const held = pods.filter((pod) => nodes.has(pod.spec.nodeName) && needsBudgetToLeave(pod));
  if (held.length === 0) return [];
  const where = named('node', distinct(held.map((pod) => pod.spec.nodeName)), 3);
  const next = `To see the PodDisruptionBudget: oc describe poddisruptionbudget ${shellWord(name)} -n ${shellWord(namespace)}`;
  const message = `${problem}, and covers ${named('pod', held.map(nameOf), 3)} on ${where}. The drain will wait until the PodDisruptionBudget allows a disruption. ${next}`;
  return [{ reason: 'DrainBlocked', ...about, brief: `PodDisruptionBudget ${id} allows no disruption`, message }];
}
