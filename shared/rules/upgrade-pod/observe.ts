import type { Reader } from '../../cluster/reader.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import { mcoAnnotation, NODE_POOL_LABEL, type Node, Nodes, type Pod, Pods } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { withLabels } from '../../openshift/selectors.ts';

export const POD_PREFIX = 'machine-config-daemon-';
export const NAMESPACE_SUFFIX = '-upgrade';
export const MANAGED_LABEL = 'hypershift.openshift.io/managed';

export interface Snapshot {
  subject: Subject;
  node: Node;
  /** Read only for a hosted node that is in flight. */
  upgrade?: { namespaceActive: boolean; pod: Pod | undefined; poolNodes: Node[] };
}

export function isInFlight(node: Node): boolean {
  return (
    mcoAnnotation(node, 'currentConfig') !== mcoAnnotation(node, 'desiredConfig') ||
    mcoAnnotation(node, 'desiredDrain') !== mcoAnnotation(node, 'lastAppliedDrain')
  );
}

/** From the pod's name, as `spec.nodeName` is empty until it is scheduled. Empty for any other pod. */
export function nodesOfPod({ name, namespace }: { name: string; namespace?: string }): string[] {
  return name.startsWith(POD_PREFIX) && namespace?.endsWith(NAMESPACE_SUFFIX) ? [name.slice(POD_PREFIX.length)] : [];
}

/** Files may hold an upgrade pod without its node, and that must not pass for all clear. */
async function nodesWithPods(reader: Reader): Promise<string[]> {
  return (await reader.tracesInFiles(Pods)).flatMap((pod) => nodesOfPod(pod.metadata));
}

export async function keys({ reader }: Scope): Promise<string[]> {
  const hosted = (await reader.list(Nodes, { ifUncollected: 'none' })).filter(
    (node) => node.metadata.labels[NODE_POOL_LABEL],
  );
  return [...hosted.map(nameOf), ...(await nodesWithPods(reader))];
}

export async function observe(name: string, { reader }: Scope): Promise<Snapshot | undefined> {
  const node = await reader.get(Nodes, name);
  if (!node) {
    if ((await nodesWithPods(reader)).includes(name)) reader.confirmAbsent(Nodes, name);
    return undefined;
  }
  const subject = { resource: Nodes, object: node };
  const pool = node.metadata.labels[NODE_POOL_LABEL];
  if (!pool || !isInFlight(node)) return { subject, node };

  const namespace = pool + NAMESPACE_SUFFIX;
  const [namespaceActive, pod, poolNodes] = await Promise.all([
    reader.isNamespaceActive(namespace),
    reader.get(Pods, POD_PREFIX + name, { namespace }),
    reader.list(Nodes, { selector: withLabels({ [NODE_POOL_LABEL]: pool }) }),
  ]);
  return { subject, node, upgrade: { namespaceActive, pod, poolNodes } };
}
