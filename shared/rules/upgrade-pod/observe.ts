import type { Reader } from '../../cluster/reader.ts';
import type { Scope, Subject } from '../../engine/rule.ts';
import {
  hasOpenDrainRequest,
  mcoAnnotation,
  NODE_POOL_LABEL,
  type Node,
  Nodes,
  type Pod,
  Pods,
} from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { withLabels } from '../../openshift/selectors.ts';

export const POD_PREFIX = 'machine-config-daemon-';
export const NAMESPACE_SUFFIX = '-upgrade';
export const MANAGED_LABEL = 'hypershift.openshift.io/managed';

export interface Snapshot {
  subject: Subject;
  node: Node;
  /** Set only for a node of a NodePool that is being upgraded. */
  upgrade?: { namespaceActive: boolean; pod: Pod | undefined; poolNodes: Node[] };
}

/** True while the node does not have its desired config, or a request to drain or uncordon it is still open. */
function isBeingUpgraded(node: Node): boolean {
  return mcoAnnotation(node, 'currentConfig') !== mcoAnnotation(node, 'desiredConfig') || hasOpenDrainRequest(node);
}

/**
 * The node that an upgrade pod is for, or an empty list for any other pod. It is taken from the pod's name, because
 * `spec.nodeName` is empty until the pod is scheduled.
 */
export function nodesOfPod({ name, namespace }: { name: string; namespace?: string }): string[] {
  return name.startsWith(POD_PREFIX) && namespace?.endsWith(NAMESPACE_SUFFIX) ? [name.slice(POD_PREFIX.length)] : [];
}

/** A dump may hold an upgrade pod without its node. The result for that node must be "unknown", not "all is well". */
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
  if (!pool || !isBeingUpgraded(node)) return { subject, node };

  const namespace = pool + NAMESPACE_SUFFIX;
  const [namespaceActive, pod, listed] = await Promise.all([
    reader.isNamespaceActive(namespace),
    reader.get(Pods, POD_PREFIX + name, { namespace }),
    // The other nodes matter only if one is Degraded, and then only so that a dead pod's log is kept.
    reader.listOnce(Nodes, { selector: withLabels({ [NODE_POOL_LABEL]: pool }) }),
  ]);
  const poolNodes = listed.map((peer) => (nameOf(peer) === name ? node : peer));
  return { subject, node, upgrade: { namespaceActive, pod, poolNodes } };
}
