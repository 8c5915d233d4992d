import * as z from 'zod';
import { decodeText, distinct, isTree, type Tree } from '../data.ts';
import { decodeContents } from '../openshift/machine-configs.ts';
import { groupOf, metadata } from '../openshift/meta.ts';
import { parseDocuments } from '../yaml.ts';
import { CA_BUNDLE, KNOWN_KINDS, type KnownKind, KUSTOMIZATION, knownKindOf, ONLY_NAMED } from './known-kinds.ts';

/** Text inside text is followed this many times. */
const MOST_LAYERS = 4;
/** An object with only these keys refers to another object, and does not describe it. */
const REFERENCE_KEYS = 'apiVersion kind name namespace uid controller blockOwnerDeletion resourceVersion fieldPath';
const BASE64 = /^[A-Za-z0-9+/\r\n]{40}[A-Za-z0-9+/=\r\n]*$/;
const GZIP_IN_BASE64 = 'H4sI';

const named = z.object({ name: z.string().min(1).catch('(no name)'), namespace: z.string().catch('') });
const typed = z.object({ apiVersion: z.string().catch(''), kind: z.string() });

/**
 * The kind of an object that can change the nodes, and that is somewhere inside `value`: at any depth, or in a text, as
 * YAML, JSON, a template or base64. Such objects are found by their shape, so the wrapper need not be known.
 *
 * @example
 * embeddedKindIn({ data: { config: 'apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig' } });
 */
export function embeddedKindIn(value: unknown, layers = 0): string | undefined {
  if (typeof value === 'string') return layers > MOST_LAYERS ? undefined : kindInText(value, layers);
  if (typeof value !== 'object' || value === null) return undefined;
  const own = isTree(value) ? kindOfShape(value) : undefined;
  return Object.values(value).reduce((found, child) => found ?? embeddedKindIn(child, layers), own);
}

function kindOfShape(tree: Tree): string | undefined {
  // Without a kind, this is most likely a value for a template.
  if (Array.isArray(tree.kernelArguments) || Array.isArray(tree.kernel_arguments)) return 'MachineConfig';
  const type = 'kind' in tree && typed.safeParse(tree).data;
  if (!type || Object.keys(tree).every((key) => REFERENCE_KEYS.split(' ').includes(key))) return undefined;
  const id = metadata.parse(named.safeParse(tree.metadata).data ?? named.parse(tree));
  return knownKindOf({ ...type, metadata: id, content: tree })?.kind;
}

function kindInText(text: string, layers: number): string | undefined {
  const isEncoded = BASE64.test(text);
  if (!isEncoded && !/kind|kernel_?arguments/i.test(text)) return undefined;
  try {
    const inner = isEncoded ? fromBase64(text) : parseDocuments(text, 'a text');
    return embeddedKindIn(inner, layers + 1) ?? kindNamedIn(text);
  } catch {
    // A template is no YAML until it is filled in.
    return kindNamedIn(text);
  }
}

function fromBase64(text: string): string {
  return decodeText(decodeContents(`data:;base64,${text}`, text.startsWith(GZIP_IN_BASE64) ? 'gzip' : '', 'a text'));
}

/** Many kinds have common names, such as Image. So the text must also name the kind's API group, or the object. */
function kindNamedIn(text: string): string | undefined {
  const code = text.replace(/^[ \t]*#.*/gm, '');
  const kinds = new Set([...code.matchAll(/kind\W{1,8}(\w+)/g)].map(([, kind]) => kind));
  if (kinds.has('ConfigMap') && code.includes(CA_BUNDLE) && code.includes('openshift-config')) return 'ConfigMap';
  return KNOWN_KINDS.find((known) => kinds.has(known.kind) && signsOf(known).some((sign) => code.includes(sign)))?.kind;
}

function signsOf({ kind, apiVersion }: KnownKind): string[] {
  return ONLY_NAMED[kind] ?? [groupOf(apiVersion)].filter(Boolean);
}

const SIGNS = distinct(KNOWN_KINDS.filter(({ kind }) => kind !== KUSTOMIZATION.kind).flatMap(signsOf));

/** A wider test, for a patch: it may turn an object into one that changes the nodes, without having its shape. */
export function mayConcernNodes(text: string): boolean {
  // Every kustomization names its own group, and many have annotations for Argo CD.
  const rest = text.replaceAll(KUSTOMIZATION.apiVersion, '').replaceAll('argocd.argoproj.io', '');
  return [...SIGNS, 'openshift-config'].some((sign) => rest.includes(sign)) || !!embeddedKindIn(rest);
}
