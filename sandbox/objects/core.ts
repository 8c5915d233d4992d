import type { Manifest } from '../manifest.ts';

export const MCO = 'machineconfiguration.openshift.io';

export function namespace(name: string): Manifest {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function mcoAnnotations(values: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`${MCO}/${name}`, value]));
}

export function condition(type: string, status: boolean, fields: object = {}): object {
  return {
    type,
    status: status ? 'True' : 'False',
    reason: type,
    message: '',
    lastTransitionTime: '2026-01-05T09:00:00Z',
    ...fields,
  };
}
