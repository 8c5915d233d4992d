import type { Resource } from '../../shared/openshift/meta.ts';
import { DEFAULT_NAMESPACE, type NamespaceSetting } from '../../shared/settings.ts';

export interface Document {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
  [field: string]: unknown;
}

/** The hand-written components select by these labels what to remove or to move. */
export const LABEL = {
  rule: 'poolwarden.dev/rule',
  grants: 'poolwarden.dev/grants',
  onlyOn: 'poolwarden.dev/only-on',
  alsoSweptBy: 'poolwarden.dev/also-swept-by',
};

/** Marks what must change with a namespace setting, such as `poolwarden.dev/numa-namespace` for `NUMA_NAMESPACE`. */
export function labelsOfSetting({ variable }: NamespaceSetting): Record<string, string> {
  return { [`poolwarden.dev/${variable.toLowerCase().replaceAll('_', '-')}`]: 'true' };
}

export function accountOf(functionName: string): string {
  return `poolwarden-${functionName}`;
}

export function serviceAccount(name: string): Document {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: DEFAULT_NAMESPACE } };
}

/** Says which function an object belongs to. `components/release` adds the other standard labels. */
export function componentLabel(functionName: string): Record<string, string> {
  return { 'app.kubernetes.io/component': functionName };
}

/** A resource as roles and admission policies name it, such as `nodes` or `nodes/status`. */
export function resourcePath({ plural }: Resource, subresource: string | undefined): string {
  return subresource ? `${plural}/${subresource}` : plural;
}
