import * as z from 'zod';
import { type Kind, listOf, metadata, section, text } from './meta.ts';

const container = z.object({ env: listOf(z.object({ name: text, value: z.string().optional() })) });
const service = z.object({
  metadata,
  spec: section({ template: section({ spec: section({ containers: listOf(container) }) }) }),
});
export type KnativeService = z.output<typeof service>;

export const KnativeServices: Kind<KnativeService> = {
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  schema: service,
};

/** Undefined unless the Service itself spells the value out. It may also come from a ConfigMap, or from the image. */
export function variableOf({ spec }: KnativeService, variable: string): string | undefined {
  return spec.template.spec.containers[0]?.env.findLast(({ name }) => name === variable)?.value;
}
