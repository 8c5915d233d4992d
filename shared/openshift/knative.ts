import * as z from 'zod';
import { conditions, count, type Kind, listOf, metadataWithManagers, section, stringMap, text } from './meta.ts';

const VERSION_LABEL = 'app.kubernetes.io/version';
const reported = { observedGeneration: count, conditions };

// Unknown fields are kept, because `install` must write back those that a site has added.
const container = z.looseObject({
  image: text,
  env: listOf(z.object({ name: text, value: z.string().optional(), valueFrom: z.unknown().optional() })),
  envFrom: listOf(z.unknown()),
});
const service = z.object({
  metadata: metadataWithManagers,
  spec: section({
    template: section({ metadata: section({ labels: stringMap }), spec: section({ containers: listOf(container) }) }),
  }),
  status: section({ ...reported, latestCreatedRevisionName: text, latestReadyRevisionName: text }),
});
export type KnativeService = z.output<typeof service>;

export const KnativeServices: Kind<KnativeService> = {
  apiVersion: 'serving.knative.dev/v1',
  kind: 'Service',
  plural: 'services',
  namespaced: true,
  schema: service,
};

const revision = z.object({
  metadata: metadataWithManagers,
  status: section({ conditions, desiredReplicas: count, actualReplicas: count }),
});
export type KnativeRevision = z.output<typeof revision>;

export const KnativeRevisions: Kind<KnativeRevision> = {
  ...KnativeServices,
  kind: 'Revision',
  plural: 'revisions',
  schema: revision,
};

const source = z.object({
  metadata: metadataWithManagers,
  spec: section({
    sink: section({ ref: section({ kind: text, name: text, namespace: text }), uri: text }),
    /** Only a PingSource has one. */
    schedule: text,
    /** Only an ApiServerSource has these. */
    resources: listOf(z.object({ apiVersion: text, kind: text })),
  }),
  status: section(reported),
});
export type KnativeSource = z.output<typeof source>;

const sources = { apiVersion: 'sources.knative.dev/v1', namespaced: true, schema: source };
export const ApiServerSources: Kind<KnativeSource> = {
  ...sources,
  kind: 'ApiServerSource',
  plural: 'apiserversources',
};
export const PingSources: Kind<KnativeSource> = { ...sources, kind: 'PingSource', plural: 'pingsources' };

/** Undefined unless the Service itself spells the value out. It may also come from a ConfigMap, or from the image. */
export function variableOf({ spec }: KnativeService, variable: string): string | undefined {
  return spec.template.spec.containers[0]?.env.findLast(({ name }) => name === variable)?.value;
}

/** Whether a ConfigMap or a Secret may give this variable its value. */
export function mayTakeFromElsewhere({ spec }: KnativeService, variable: string): boolean {
  const [{ env = [], envFrom = [] } = {}] = spec.template.spec.containers;
  const entry = env.findLast(({ name }) => name === variable);
  return entry ? entry.value === undefined : envFrom.length > 0;
}

export function versionOf({ metadata, spec }: KnativeService): string | undefined {
  return spec.template.metadata.labels[VERSION_LABEL] ?? metadata.labels[VERSION_LABEL];
}

/** The Service in its own namespace that a source sends to. Undefined for any other sink, such as a Broker. */
export function sinkOf({ metadata, spec: { sink } }: KnativeSource): string | undefined {
  const [, name, namespace] = sink.ref.name
    ? [undefined, sink.ref.kind === 'Service' ? sink.ref.name : undefined, sink.ref.namespace || metadata.namespace]
    : (/^https?:\/\/([^./]+)\.([^./:]+)/.exec(sink.uri) ?? []);
  return namespace === metadata.namespace ? name : undefined;
}

/** Undefined for a schedule that is anything but "every so many minutes". */
export function minutesBetweenTicks({ spec }: KnativeSource): number | undefined {
  const [, minutes] = /^\*\/([1-9]\d*)( +\*){4}$/.exec(spec.schedule.trim()) ?? [];
  return minutes ? Math.min(Number(minutes), 60) : undefined;
}
