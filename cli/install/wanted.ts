import * as z from 'zod';
import { SKIP_RULES } from '../../functions/index.ts';
import { distinct } from '../../shared/data.ts';
import { type KnativeService, KnativeServices } from '../../shared/openshift/knative.ts';
import { metadata, nameOf } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { LOG_LEVEL, MODE } from '../../shared/settings.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import type { Part } from './installed.ts';
import { INSTALLED_KINDS } from './kinds.ts';

export interface WantedPart extends Part {
  body: Record<string, unknown>;
}

const document = z.looseObject({ apiVersion: z.string(), kind: z.string() });
const variable = z.looseObject({ name: z.string(), value: z.string().optional() });
const serviceSpec = z.looseObject({
  template: z.looseObject({
    spec: z.looseObject({ containers: z.tuple([z.looseObject({ env: z.array(variable) })]) }),
  }),
});
/** `components/no-numa` turns these off. */
const NUMA_RULES = ['rte-config', 'numa-status'];

/** The built manifests in the order of applying, with what a person has set on the installed functions. */
export function wantedParts(manifests: string, installed: KnativeService[]): WantedPart[] {
  const documents = parseDocuments(manifests, 'the built manifests').map((each) => document.parse(each));
  return INSTALLED_KINDS.flatMap((resource) =>
    documents
      .filter(({ apiVersion, kind }) => apiVersion === resource.apiVersion && kind === resource.kind)
      .map((body) => {
        const part = { resource, metadata: metadata.parse(body.metadata), body };
        const earlier = resource === KnativeServices && installed.find((each) => nameOf(each) === nameOf(part));
        return earlier
          ? {
              ...part,
              body: { ...body, spec: withOwnSettings(body.spec, earlier, ownVariablesOf(earlier, installed)) },
            }
          : part;
      }),
  );
}

type Variable = z.output<typeof variable>;
const rulesIn = (list: Variable | undefined): string[] => list?.value?.match(/[^\s,]+/g) ?? [];

/** The variables that a person has set on one of the installed functions. */
export function ownVariablesOf(service: KnativeService, installed: KnativeService[]): Variable[] {
  const skippedByUs = installed.some((each) => nameOf(each) === 'numa-operator') ? [] : NUMA_RULES;
  return (service.spec.template.spec.containers[0]?.env ?? []).flatMap((each) => {
    const isShipped =
      [MODE.variable, NUMA_NAMESPACE.variable].includes(each.name) ||
      (each.name === LOG_LEVEL.variable && each.value === 'info');
    if (isShipped) return [];
    if (each.name !== SKIP_RULES.variable || each.value === undefined) return each;
    const value = rulesIn(each)
      .filter((rule) => !skippedByUs.includes(rule))
      .join();
    return value ? { name: each.name, value } : [];
  });
}

/**
 * An apply replaces a Service's list of containers whole. So it must repeat what a person has added, such as a mount,
 * or a variable that turns off a rule.
 */
function withOwnSettings(shipped: unknown, earlier: KnativeService, own: Variable[]): unknown {
  const spec = serviceSpec.parse(shipped);
  const [container] = spec.template.spec.containers;
  const variables = new Map(container.env.map((each) => [each.name, each]));
  for (const each of own) {
    const skipped =
      each.name === SKIP_RULES.variable && each.value && distinct([variables.get(each.name), each].flatMap(rulesIn));
    variables.set(each.name, skipped ? { name: each.name, value: skipped.join() } : each);
  }
  const [{ envFrom = [], ...added } = {}] = earlier.spec.template.spec.containers;
  spec.template.spec.containers = [
    { ...added, ...(envFrom.length > 0 && { envFrom }), ...container, env: [...variables.values()] },
  ];
  return spec;
}
