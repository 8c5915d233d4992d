import { Pods } from '../../../shared/openshift/core.ts';
import { groupOf, type Resource } from '../../../shared/openshift/meta.ts';
import type { WantedKinds } from '../wanted-kinds.ts';
import { DATA_FILE, type Place } from './place.ts';

// A must-gather keeps a kind either as one list, <group>/<plural>.yaml, or as a folder, <group>/<plural>/<name>.yaml,
// below cluster-scoped-resources/ or namespaces/<namespace>/. So a path tells whether a file can matter.

export const CLUSTER_SCOPED = 'cluster-scoped-resources';
export const NAMESPACES = 'namespaces';

/** `parts` is the path of a file or a folder, from a must-gather's root. Undefined if it cannot matter. */
export function placeInMustGather([top, ...parts]: string[], wanted: WantedKinds): Place | undefined {
  if (top === CLUSTER_SCOPED) return placeOfKind(parts, wanted.clusterScoped(), '');
  if (top?.replace(DATA_FILE, '') !== NAMESPACES) return undefined;

  const [namespace, ...below] = parts;
  if (namespace === undefined) return {};
  const kinds = wanted.inNamespace(namespace.replace(DATA_FILE, ''));
  if (kinds.length === 0) return undefined;
  const first = below[0]?.replace(DATA_FILE, '');
  if (first === namespace) return {};
  // Beside its logs, each pod has pods/<name>/<name>.yaml.
  if (first === 'pods') return kinds.includes(Pods) && below.length <= 3 ? {} : undefined;
  return placeOfKind(below, kinds, namespace);
}

function placeOfKind([group, name, ...deeper]: string[], kinds: Resource[], namespace: string): Place | undefined {
  const inGroup = kinds.filter(({ apiVersion }) => group === undefined || (groupOf(apiVersion) || 'core') === group);
  if (name === undefined) return inGroup.length > 0 ? {} : undefined;
  // A list may have been renamed, as in pods.yaml.redacted.
  const resource = inGroup.find(({ plural }) => plural === name.split('.')[0]);
  if (!resource) return undefined;
  return deeper.length > 1 ? {} : { collection: { resource, namespace, isFolder: deeper.length === 1 } };
}
