import * as z from 'zod';
import { isTree, type Tree } from '../../data.ts';
import { flag, groupOf, listOf, section, text } from '../../openshift/meta.ts';
import { MAY_DECIDE } from '../apply.ts';
import { embeddedKindIn, mayConcernNodes } from '../embedded.ts';
import { knownKindOf, ONLY_NAMED } from '../known-kinds.ts';
import { type Manifest, manifestBody } from '../manifest.ts';

const definition = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.record(z.string(), z.unknown()).default({}),
});
const policy = z.object({
  spec: section({ disabled: flag, 'policy-templates': listOf(z.looseObject({ objectDefinition: definition })) }),
});
const described = z.object({
  metadata: section({ name: text, annotations: z.record(z.string(), z.unknown()).nullish() }),
});
const configurationPolicy = z.object({
  spec: section({
    pruneObjectBehavior: text,
    'object-templates-raw': text,
    'object-templates': listOf(
      z.object({
        complianceType: z.string(),
        metadataComplianceType: text,
        objectDefinition: definition,
        recreateOption: text,
        objectSelector: z.unknown().optional(),
      }),
    ),
  }),
});
type Template = z.output<typeof configurationPolicy>['spec']['object-templates'][number];

/** These say what a policy asks for and how it reports. Any other setting may decide where or when it applies. */
const NO_TERMS = [
  ...['policy-templates', 'object-templates', 'object-templates-raw'],
  ...['disabled', 'severity', 'customMessage'],
];

export interface Wish extends Manifest {
  /** The settings around the object that decide where and when it is enforced. */
  terms: Tree[];
}

/** What a policy asks for. Objects that cannot reach a node are left out. */
export interface Contents {
  wanted: Wish[];
  forbidden: Manifest[];
  /** Whether an object is deleted when it leaves the policy. */
  prunes: boolean;
}

const NOTHING: Contents = { wanted: [], forbidden: [], prunes: false };

export function isAcm({ apiVersion, kind }: Manifest, ...kinds: string[]): boolean {
  return groupOf(apiVersion).endsWith('.open-cluster-management.io') && kinds.includes(kind);
}

export function isPolicy(object: Manifest): boolean {
  return isAcm(object, 'Policy', 'ConfigurationPolicy');
}

export function isEmpty(contents: Contents | undefined): boolean {
  return !!contents && contents.wanted.length + contents.forbidden.length === 0;
}

/** Of a Policy or a ConfigurationPolicy. Undefined if a template or a selector decides something about the nodes. */
export function contentsOf({ kind, content, origin }: Manifest): Contents | undefined {
  if (kind === 'ConfigurationPolicy') return ofConfigurationPolicy(content, origin, []);
  const spec = policy.safeParse(content).data?.spec;
  const parts = spec?.['policy-templates'].map(({ objectDefinition: inner, ...around }) => {
    if (inner.kind === 'ConfigurationPolicy') return ofConfigurationPolicy(inner, origin, [termsOf(content), around]);
    return isHarmless(inner) ? NOTHING : undefined;
  });
  if (!parts?.every((part) => part !== undefined)) return undefined;
  return spec?.disabled ? NOTHING : joined(parts);
}

function joined(parts: Contents[]): Contents {
  return {
    wanted: parts.flatMap(({ wanted }) => wanted),
    forbidden: parts.flatMap(({ forbidden }) => forbidden),
    prunes: parts.some(({ prunes }) => prunes),
  };
}

function termsOf(content: Tree): Tree {
  const { name, annotations } = described.safeParse(content).data?.metadata ?? {};
  const settings = Object.entries(isTree(content.spec) ? content.spec : {}).filter(([key]) => !NO_TERMS.includes(key));
  const deciding = Object.entries(annotations ?? {}).filter(([key]) => MAY_DECIDE.test(key));
  return Object.fromEntries([...settings, ...deciding, ['name', name]]);
}

function ofConfigurationPolicy(content: Tree, origin: string | undefined, around: Tree[]): Contents | undefined {
  const spec = configurationPolicy.safeParse(content).data?.spec;
  const raw = spec?.['object-templates-raw'] ?? '';
  // Without a kind in plain text, the template may take whole objects from elsewhere.
  const isRawHarmless =
    !raw ||
    (!mayConcernNodes(raw) &&
      /kind: *\w/.test(raw) &&
      !/(kind|apiVersion|objectDefinition):\s*\W?\{\{|kind: *(Node|Secret)\b/.test(raw));
  if (!spec || !isRawHarmless) return undefined;
  const terms = [...around, termsOf(content)];
  const parts = spec['object-templates'].map((template) => ofTemplate(template, origin, terms));
  if (!parts.every((part) => part !== undefined)) return undefined;
  const all = joined(parts);
  return { ...all, prunes: all.wanted.length > 0 && spec.pruneObjectBehavior.startsWith('Delete') };
}

function ofTemplate(
  { complianceType, metadataComplianceType, objectDefinition: inner, objectSelector, recreateOption }: Template,
  origin: string | undefined,
  around: Tree[],
): Contents | undefined {
  if (isHarmless(inner)) return NOTHING;
  const body = manifestBody.safeParse(inner).data;
  const object = body && { apiVersion: inner.apiVersion, kind: inner.kind, ...body, origin };
  const known = object && knownKindOf(object);
  if (!object || !known || known.treatment === 'wrapper' || objectSelector || JSON.stringify(inner).includes('{{'))
    return undefined;
  const manifest = {
    ...object,
    metadata: { ...object.metadata, namespace: known.namespaced ? object.metadata.namespace : '' },
  };
  const type = complianceType.toLowerCase();
  const isMetadataMerged = (metadataComplianceType.toLowerCase() || type) === 'musthave';
  const terms = [...around, { recreateOption }];
  if (type === 'musthave' || type === 'mustonlyhave')
    return { ...NOTHING, wanted: [{ ...manifest, isMerged: type === 'musthave', isMetadataMerged, terms }] };
  // With fields, only an object that has those is deleted.
  const isPlain = Object.keys(manifest.content).length === 0 && !isTree(inner.status);
  return type === 'mustnothave' && isPlain ? { ...NOTHING, forbidden: [manifest] } : undefined;
}

function isHarmless(inner: z.output<typeof definition>): boolean {
  const {
    apiVersion,
    kind,
    metadata: { name, namespace },
  } = inner;
  const isOpen = (value: unknown): boolean => typeof value !== 'string' || value.includes('{{');
  const mayBeNamedOne =
    Object.hasOwn(ONLY_NAMED, kind) &&
    (isOpen(name) || ONLY_NAMED[kind]?.includes(String(name))) &&
    (isOpen(namespace) || namespace === 'openshift-config');
  return !isOpen(apiVersion + kind) && !mayBeNamedOne && !embeddedKindIn(inner);
}
