import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { listOf, section, stringMap, text } from '../../openshift/meta.ts';
import { parseDocuments } from '../../yaml.ts';
import { compareKeys, scalar } from './go-yaml.ts';

export const CONFIG_KEY = 'config.yaml';

/** Up to 4.17 the topology settings are at the top of the file (flat). Later they are under `kubelet` (nested). */
export type Layout = 'flat' | 'nested';

/** An unset value is "", and is left out of the file. */
export interface Topology {
  topologyManagerPolicy: string;
  topologyManagerScope: string;
}

export function topologyOf(values: Topology | null | undefined): Topology {
  return {
    topologyManagerPolicy: values?.topologyManagerPolicy ?? '',
    topologyManagerScope: values?.topologyManagerScope ?? '',
  };
}

export function describeTopology({ topologyManagerPolicy, topologyManagerScope }: Topology): string {
  return `policy ${topologyManagerPolicy || 'unset'}, scope ${topologyManagerScope || 'unset'}`;
}

export function isUnset(topology: Topology): boolean {
  return !topology.topologyManagerPolicy && !topology.topologyManagerScope;
}

/**
 * The kubelet and the topology exporter both treat an unset value as the default value, so this comparison does too.
 */
export function meansTheSame(one: Topology, other: Topology): boolean {
  const inEffect = (topology: Topology): string =>
    `${topology.topologyManagerPolicy || 'none'} ${topology.topologyManagerScope || 'container'}`;
  return inEffect(one) === inEffect(other);
}

/** The topology exporter's config file, byte for byte as the NUMA operator writes it. */
export function renderConfig(
  layout: Layout,
  topology: Topology,
  excludes: { namespace: string; name: string }[],
): string {
  const kubelet = Object.entries(topologyOf(topology)).flatMap(([key, value]) =>
    value ? [`${key}: ${scalar(value)}`] : [],
  );
  const block = (key: string, lines: string[], empty: string): string[] =>
    lines.length > 0 ? [`${key}:`, ...lines.map((line) => `  ${line}`)] : [`${key}: ${empty}`];

  if (layout === 'flat') {
    const byNamespace = [...new Map(excludes.map(({ namespace, name }) => [namespace, name]))].sort(([a], [b]) =>
      compareKeys(a, b),
    );
    const entries = byNamespace.map(([namespace, name]) => `${scalar(namespace)}: ${scalar(name)}`);
    return [...block('podExcludes', entries, 'null'), ...kubelet, ''].join('\n');
  }
  const items = excludes.flatMap(({ namespace, name }) => [
    `- namePattern: ${scalar(name)}`,
    `  namespacePattern: ${scalar(namespace)}`,
  ]);
  return [...block('kubelet', kubelet, '{}'), ...(items.length > 0 ? ['podExclude:', ...items] : []), ''].join('\n');
}

const topologyFields = { topologyManagerPolicy: text, topologyManagerScope: text };
const LAYOUTS = {
  nested: z.object({
    kubelet: section(topologyFields),
    podExclude: listOf(z.object({ namePattern: text, namespacePattern: text })),
  }),
  flat: z.object({ ...topologyFields, podExcludes: stringMap }),
};

function parseConfig(
  content: string | undefined,
): { layout: Layout; values: z.output<(typeof LAYOUTS)[Layout]> } | undefined {
  try {
    const document = z.record(z.string(), z.unknown()).parse(parseDocuments(content ?? '', CONFIG_KEY)[0]);
    const layout = (['nested', 'flat'] as const).find((name) =>
      Object.keys(LAYOUTS[name].shape).some((key) => key in document),
    );
    return layout && { layout, values: LAYOUTS[layout].parse(document) };
  } catch {
    // A file that cannot be parsed counts as wrong, and is repaired like any other wrong file.
    return undefined;
  }
}

export function layoutOf(content: string | undefined): Layout | undefined {
  return parseConfig(content)?.layout;
}

/** Undefined for a file that is absent or cannot be read. */
export function topologyIn(content: string | undefined): Topology | undefined {
  const values = parseConfig(content)?.values;
  return values && topologyOf('kubelet' in values ? values.kubelet : values);
}

/** Compares the layout and the parsed values, so that Poolwarden never rewrites a file only for its formatting. */
export function saysTheSame(existing: string | undefined, wanted: string): boolean {
  return existing === wanted || isDeepStrictEqual(parseConfig(existing), parseConfig(wanted));
}
