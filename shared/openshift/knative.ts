import { Nodes } from './core.ts';
import type { Kind } from './meta.ts';

export const KnativeServices: Kind = {
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  schema: Nodes.schema,
};
