import * as z from 'zod';
import { SKIP_RULES } from '../../functions/index.ts';
import { distinct } from '../../shared/data.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { ApiServerSources, type KnativeService, KnativeServices, PingSources } from '../../shared/openshift/knative.ts';
import { metadata, nameOf, type Resource, resourceName } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { DEFAULT_NAMESPACE, LOG_LEVEL, MODE } from '../../shared/settings.ts';
import { listed } from '../../shared/text.ts';
import { parseDocuments } from '../../shared/yaml.ts';
import type { Part } from './installed.ts';
import { INSTALLED_KINDS } from './kinds.ts';
import type { Survey } from './survey.ts';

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

/** The built manifests in the order of applying, with the variables that a person has set on the installed functions. */
export function wantedParts(manifests: string, installed: KnativeService[]): WantedPart[] {
  const documents = parseDocuments(manifests, 'the built manifests').map((each) => document.parse(each));
  return INSTALLED_KINDS.flatMap((resource) =>
    documents
      .filter(({ apiVersion, kind }) => apiVersion === resource.apiVersion && kind === resource.kind)
      .map((body) => {
        const part = { resource, metadata: metadata.parse(body.metadata), body };
        const earlier = resource === KnativeServices && installed.find((each) => nameOf(each) === nameOf(part));
        return earlier
          ? { ...part, body: { ...body, spec: withOwnVariables(body.spec, ownVariablesOf(earlier, installed)) } }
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

/** An upgrade must not turn on a rule that a person has turned off. */
function withOwnVariables(shipped: unknown, own: Variable[]): unknown {
  const spec = serviceSpec.parse(shipped);
  const [container] = spec.template.spec.containers;
  const variables = new Map(container.env.map((each) => [each.name, each]));
  for (const each of own) {
    const skipped =
      each.name === SKIP_RULES.variable && each.value && distinct([variables.get(each.name), each].flatMap(rulesIn));
    variables.set(each.name, skipped ? { name: each.name, value: skipped.join() } : each);
  }
  container.env = [...variables.values()];
  return spec;
}

export function requireKnative(served: Resource[]): void {
  const missing = [
    ...(served.includes(KnativeServices) ? [] : ['Serving']),
    ...(served.includes(ApiServerSources) && served.includes(PingSources) ? [] : ['Eventing']),
  ];
  if (missing.length === 0) return;
  throw new PoolwardenError(
    'NotInstalled',
    `Nothing was changed, because the cluster has no Knative ${missing.join(' and no ')}. Install the OpenShift Serverless Operator, and create ${missing.map((name) => `a Knative${name}`).join(' and ')}. Then run this again.`,
  );
}

/** Throws unless the cluster has every kind and every namespace that the parts need. */
export function requirePlaceFor(parts: Part[], served: Resource[], { namespaces, installed }: Survey): void {
  const kinds = distinct(parts.map(({ resource }) => resource)).filter((each) => !served.includes(each));
  const absent = distinct(parts.map((part) => part.metadata.namespace)).filter(
    (name) => !['', DEFAULT_NAMESPACE, ...namespaces].includes(name),
  );
  const isLeaving = installed.some((part) => part.resource.kind === 'Namespace' && part.metadata.deletionTimestamp);
  const problem =
    (isLeaving && `namespace ${DEFAULT_NAMESPACE} is still being deleted. Run this again when it is gone.`) ||
    (kinds.length > 0 &&
      `the cluster has no ${listed(kinds.map(resourceName), 3)}. Install the Prometheus Operator, or add --no-alerts.`) ||
    (absent.length > 0 &&
      `the cluster has no namespace ${listed(absent, 4)}. Check that it is OpenShift, and check --cluster and --numa-namespace.`);
  if (problem) throw new PoolwardenError('BadUsage', `Nothing was changed, because ${problem}`);
}
