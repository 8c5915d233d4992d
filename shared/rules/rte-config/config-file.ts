import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Verdict } from '../../engine/verdict.ts';
import { listOf, section, stringMap, text } from '../../openshift/meta.ts';
import { parseDocuments } from '../../yaml.ts';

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

/** The topology settings that the topology exporter should have. */
export interface Wanted {
  topology: Topology;
  /** A whole sentence that says where the settings come from. */
  source: string;
  /** Changes when a person edits the objects that the settings come from. The count of repairs then starts again. */
  requestVersion: unknown;
  /** Set if neither the NUMA operator nor Poolwarden manages the ConfigMap. A difference is then only reported. */
  reportOnly?: boolean;
  /** Reported instead of `InSync`, if there is still a problem when the ConfigMap has these settings. */
  caveat?: Verdict;
}

// The topology exporter restarts when any byte of its config changes. So Poolwarden must write YAML exactly as the
// NUMA operator's library (go-yaml 2) does. JavaScript's libraries choose other quotes and another order of keys.

const NOT_A_STRING = [
  /^(|~|<<|null|Null|NULL|[yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/,
  /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/,
  /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/,
  /^\d{4}-\d\d?-\d\d?([Tt ]\d\d?:\d\d?:\d\d?.*)?$/,
];
const NUMBER = /^[-+]?((\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+)$/;
const NOT_PLAIN = /^[ #,[\]{}&*!|>'"%@`]|^[-?]( |$)|^(---|\.\.\.)|:( |$)| #| $/;

export function scalar(value: string): string {
  const isNumber =
    /^[-+.\d]/.test(value) && NUMBER.test(value.replaceAll('_', '')) && Math.abs(Number(value)) !== Infinity;
  if (isNumber || NOT_A_STRING.some((pattern) => pattern.test(value))) return `"${value}"`;
  // No pod's name has characters outside printable ASCII. They need not match go-yaml, and only have to read back the
  // same.
  if (/[^ -~]/.test(value))
    return JSON.stringify(value).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return NOT_PLAIN.test(value) ? `'${value.replaceAll("'", "''")}'` : value;
}

/** At the first difference, other characters come before letters, and runs of digits compare as numbers. */
function compareKeys(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;

  const [aIsLetter, bIsLetter] = [a, b].map((key) => /\p{L}/u.test(key.charAt(at)));
  const byCharacter = a.charCodeAt(at) - b.charCodeAt(at);
  if (aIsLetter || bIsLetter) return aIsLetter && bIsLetter ? byCharacter : aIsLetter ? 1 : -1;
  // A zero counts for something when it continues a number.
  const lead = /[1-9]\d*$/.test(a.slice(0, at)) ? '1' : '';
  const [aDigits = '', bDigits = ''] = [a, b].map((key) => lead + (/^\d*/.exec(key.slice(at))?.[0] ?? ''));
  return Number(aDigits) - Number(bDigits) || aDigits.length - bDigits.length || byCharacter;
}
