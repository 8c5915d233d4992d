import { groupOf, type Resource } from '../../../shared/openshift/meta.ts';
import type { WantedKinds } from '../wanted-kinds.ts';
import type { Place } from './place.ts';

// An Insights archive keeps an object as config/<kind or plural>/<name>.json, often without its apiVersion and kind.

export const INSIGHTS_TOP = 'config';

/** Files that only the root of an Insights archive has. */
export const INSIGHTS_MARKERS = ['insights-operator/gathers.json', 'config/id'];

const SHORT_FOLDERS: Record<string, string> = { poddisruptionbudgets: 'pdbs' };

const singularOf = ({ kind }: Resource): string => kind.toLowerCase();

/** `parts` is the path of a file, from the archive's root. Undefined if it cannot matter. */
export function placeInInsights([top, folder, ...below]: string[], wanted: WantedKinds): Place | undefined {
  if (top !== INSIGHTS_TOP || folder === undefined) return undefined;
  const [first = '', second] = below;
  // OpenShift's own settings, such as config/infrastructure.json. Two kinds are called Node: config/node.json holds the
  // setting, and the folder config/node/ holds the machines.
  const isSetting = ({ apiVersion }: Resource): boolean => groupOf(apiVersion) === 'config.openshift.io';

  if (below.length === 0) {
    const name = folder === 'version.json' ? 'clusterversion.json' : folder;
    return implying(wanted.clusterScoped().find((kind) => isSetting(kind) && `${singularOf(kind)}.json` === name));
  }
  if (below.length === 1) {
    const kinds = wanted.clusterScoped().filter((kind) => [kind.plural, singularOf(kind)].includes(folder));
    const resource = kinds.find((kind) => !isSetting(kind) || singularOf(kind) !== 'node');
    return resource && { impliedKind: resource, collection: { resource, namespace: '', isFolder: true } };
  }
  if (below.length === 2) {
    // Insights gathers only some objects of a namespaced kind, such as the unhealthy pods. So the folder is no
    // collection.
    const kinds = wanted.inNamespace(first);
    return implying(kinds.find((kind) => [singularOf(kind), SHORT_FOLDERS[kind.plural]].includes(folder)));
  }
  if (folder !== 'clusteroperator' || below.length > 3) return undefined;
  return implying(
    wanted.clusterScoped().find((kind) => groupOf(kind.apiVersion) === first && singularOf(kind) === second),
  );
}

function implying(impliedKind: Resource | undefined): Place | undefined {
  return impliedKind && { impliedKind };
}
