import { basename } from 'node:path';
import * as z from 'zod';
import { firstIssue, PoolwardenError } from '../../shared/errors.ts';
import { metadata } from '../../shared/openshift/meta.ts';
import { embeddedKindIn } from '../../shared/proposals/embedded.ts';
import { BUTANE, certificatesIn, KUSTOMIZATION, knownKindOf } from '../../shared/proposals/known-kinds.ts';
import { type Manifest, manifestBody } from '../../shared/proposals/manifest.ts';

export const KUSTOMIZATION_FILE = /^(kustomization\.ya?ml|Kustomization)$/;
const UNTYPED = { apiVersion: '', kind: 'Document' };
const typed = z.object({ apiVersion: z.string().catch(''), kind: z.string().min(1) });
const identity = z.object({ name: z.string().min(1), namespace: z.string().catch('') });

/**
 * Returns undefined for a document that is no Kubernetes object, no wrapper, and has no object inside it. A document
 * with no name is named after `place`, its path inside the folder, so that it matches its copy in the base.
 */
export function toManifest(document: Record<string, unknown>, origin: string, place: string): Manifest | undefined {
  const type = typeOf(document, origin);
  const isNamedByPlace = type === KUSTOMIZATION;
  const id = (!isNamedByPlace && identity.safeParse(document.metadata).data) || { name: place };
  const bare = { ...type, ...manifestBody.parse({ ...document, metadata: id }), origin };
  const known = knownKindOf(bare);
  // A ConfigMap may hold an object beside its certificates.
  if (!known || certificatesIn(bare)) {
    const holds = embeddedKindIn(type === UNTYPED ? document : bare.content);
    if (holds) return { ...bare, holds };
  }
  if (!known) return type === UNTYPED ? undefined : bare;
  // A wrapper's metadata may hold parameters of any type, and goes into the objects that it makes.
  if (known.treatment === 'wrapper')
    return { ...bare, content: { ...bare.content, ...(!isNamedByPlace && { metadata: document.metadata }) } };

  const { data, error } = metadata.safeParse(document.metadata);
  if (error)
    throw new PoolwardenError(
      'BadData',
      `${origin} has a ${type.kind} whose metadata is malformed at ${firstIssue(error)}. Correct that field.`,
    );
  // kustomize gives a namespace even to a kind that has none, and the API server ignores it.
  return { ...bare, metadata: { ...data, namespace: known.namespaced ? data.namespace : '' } };
}

function typeOf(document: Record<string, unknown>, origin: string): z.output<typeof typed> {
  if (KUSTOMIZATION_FILE.test(basename(origin))) return KUSTOMIZATION;
  return typed.safeParse(document).data ?? ('variant' in document && 'version' in document ? BUTANE : UNTYPED);
}
