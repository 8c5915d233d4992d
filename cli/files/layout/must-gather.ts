import { sep } from 'node:path';
import { Pods } from '../../shared/openshift/core.ts';
import { groupOf, type Resource } from '../../shared/openshift/meta.ts';
import type { WantedKinds } from './wanted-kinds.ts';

// A must-gather keeps a kind either as one list, <group>/<plural>.yaml, or as a folder, <group>/<plural>/<name>.yaml,
// below cluster-scoped-resources/ or namespaces/<namespace>/. So a path tells whether a file can matter.

export const DATA_FILE = /\.(ya?ml|json)$/i;

export interface Place {
  matters: boolean;
  /** Set for a list or a folder that holds all there is of a kind. */
  holds?: { resource: Resource; namespace: string };
}

export function isGatherRoot(entries: string[]): boolean {
  return (
    entries.includes('cluster-scoped-resources') || (entries.includes('namespaces') && entries.includes('timestamp'))
  );
}

/** `path` is relative to a must-gather's root. */
export function placeOf(path: string, wanted: WantedKinds): Place {
  const [top, ...parts] = path.replace(DATA_FILE, '').split(sep);
  if (top === 'cluster-scoped-resources') return placeOfKind(parts, wanted.clusterScoped(), '');
  if (top !== 'namespaces') return { matters: false };

  const [namespace, ...below] = parts;
  if (namespace === undefined) return { matters: true };
  const kinds = wanted.inNamespace(namespace);
  if (kinds.length === 0) return { matters: false };
  if (below[0] === namespace) return { matters: true };
  // Beside its logs, each pod has pods/<name>/<name>.yaml.
  if (below[0] === 'pods') return { matters: kinds.includes(Pods) && below.length <= 3 };
  return placeOfKind(below, kinds, namespace);
}

function placeOfKind([group, plural, ...deeper]: string[], kinds: Resource[], namespace: string): Place {
  const inGroup = kinds.filter(({ apiVersion }) => group === undefined || (groupOf(apiVersion) || 'core') === group);
  if (plural === undefined) return { matters: inGroup.length > 0 };
  const resource = inGroup.find((kind) => kind.plural === plural);
  return { matters: !!resource, holds: resource && deeper.length === 0 ? { resource, namespace } : undefined };
}
