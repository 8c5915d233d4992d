import { Nodes } from '../shared/openshift/core.ts';
import type { Kind } from '../shared/openshift/meta.ts';

export const KnativeServices: Kind = {
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  schema: Nodes.schema,
};
