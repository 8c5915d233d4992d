import { DEFAULT_NAMESPACE } from '../../shared/settings.ts';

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
  numaNamespace: 'poolwarden.dev/numa-namespace',
};

export function accountOf(functionName: string): string {
  return `poolwarden-${functionName}`;
}

export function serviceAccount(name: string): Document {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: DEFAULT_NAMESPACE } };
}
