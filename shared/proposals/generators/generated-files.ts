import { dump } from 'js-yaml';
import { stringify } from 'smol-toml';
import * as z from 'zod';
import { isTree } from '../../data.ts';
import { KUBELET_CONF } from '../../openshift/machine-configs.ts';
import { type KubeObject, listOf, section } from '../../openshift/meta.ts';
import { parseQuantity } from '../../openshift/quantities.ts';
import { REGISTRIES_CONF, SIGNATURE_POLICY } from '../../rollouts/policies.ts';
import { parseRegistries } from '../../rollouts/registries.ts';
import { parseDocuments } from '../../yaml.ts';

export const NODE_SIZING = '/etc/node-sizing-enabled.env';
export const KUBELET_LOGGING = '/etc/systemd/system/kubelet.service.d/20-logging.conf';
export const SEARCH_REGISTRIES = '/etc/containers/registries.conf.d/01-image-searchRegistries.conf';
export const CRIO_DROP_INS = '/etc/crio/crio.conf.d/';
export const STORAGE_CONF = '/etc/containers/storage.conf';

/** What an operator makes of an object. */
export interface Generation {
  /** The text of each file, by its path. `plainForm` says when two texts come to the same bytes. */
  files: Record<string, string>;
  /** Why the operator refuses the object, each as whole sentences. Then there are no files. */
  refusals: string[];
  /** Set if Poolwarden cannot tell what is generated. It continues the words "the cost is unknown, because". */
  doubt?: string;
}

/** A rendered config of the pool, which tells the release. */
export type Release = KubeObject | undefined;

export function sentences(...candidates: (string | false | undefined)[]): string[] {
  return candidates.filter((each): each is string => !!each);
}

const requirements = z.array(z.object({ type: z.string().regex(/^\w+$/) }));
const signaturePolicy = z.object({
  default: listOf(requirements.element),
  transports: section({ docker: z.record(z.string(), requirements).default({}) }),
});

const matching = (pattern: RegExp) => (text: string) =>
  (text.match(pattern) ?? []).map((line) => line.trim()).join('\n');

/** By path, or by folder. */
const FORMS: Record<string, (text: string) => string> = {
  [KUBELET_CONF]: (text) => dump(parseDocuments(text, KUBELET_CONF).find(isTree) ?? {}, { sortKeys: true }),
  [NODE_SIZING]: matching(/^(NODE_SIZING_ENABLED|SYSTEM_RESERVED_(MEMORY|CPU|ES))=(true|false|[\d.]+[a-zA-Z]{0,2})$/gm),
  [KUBELET_LOGGING]: matching(/KUBELET_LOG_LEVEL=\d+/g),
  [CRIO_DROP_INS]: matching(
    /^[ \t]*(crio\.runtime\.)?(default_runtime|log_level|pids_limit|log_size_max)[ \t]*=[ \t]*(-?\d+|["'][a-z]{1,8}["'])/gm,
  ),
  [STORAGE_CONF]: (text) => {
    const [, size = ''] = /^[ \t]*size[ \t]*=[ \t]*"([^"]+)"/m.exec(text) ?? [];
    // The operator keeps a size's binary or decimal notation.
    return `size = "${size.endsWith('i') ? `${(parseQuantity(size) ?? 0) / 1024}Ki` : (parseQuantity(size) ?? 0)}"`;
  },
  [REGISTRIES_CONF]: (text) => stringify(parseRegistries(text)),
  [SEARCH_REGISTRIES]: (text) => stringify(parseRegistries(text)),
  [SIGNATURE_POLICY]: (text) => {
    const policy = signaturePolicy.parse(JSON.parse(text));
    const docker = Object.entries(policy.transports.docker).map(
      ([scope, asked]) => [scope, isSigned(asked) ? [{ type: 'sigstoreSigned' }] : asked] as const,
    );
    return JSON.stringify({
      ...policy,
      transports: { docker: Object.fromEntries(docker.sort(([a], [b]) => (a < b ? -1 : 1))) },
    });
  },
};

function isSigned(asked: z.output<typeof requirements>): boolean {
  return asked.some(({ type }) => !['reject', 'insecureAcceptAnything'].includes(type));
}

export function hasPlainForm(path: string): boolean {
  return Object.hasOwn(FORMS, path) || path.startsWith(CRIO_DROP_INS);
}

/**
 * The values that a generator puts into a file, in one spelling and without the rest. A generator's bytes follow from
 * its values, so two generated files with the same plain form are the same. The plain form of a plain form is itself.
 * Undefined if the text cannot be read, or no generator writes the path.
 */
export function plainForm(path: string, text: string): string | undefined {
  try {
    return hasPlainForm(path) ? FORMS[path.startsWith(CRIO_DROP_INS) ? CRIO_DROP_INS : path]?.(text) : undefined;
  } catch {
    // Each parser has its own error.
    return undefined;
  }
}

export function signedScopesIn(policy: string | undefined): string[] {
  const { docker } = signaturePolicy.parse(JSON.parse(plainForm(SIGNATURE_POLICY, policy ?? '') ?? '{}')).transports;
  return Object.keys(docker).filter((scope) => isSigned(docker[scope] ?? []));
}
