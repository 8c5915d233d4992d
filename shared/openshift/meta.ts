import * as z from 'zod';
import { firstIssue, PoolwardenError } from '../errors.ts';

// Go leaves out empty values or writes them as null. These read both as the empty value, as Go does.
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
export const count = z
  .number()
  .nullish()
  .transform((value) => value ?? 0);
export const flag = z
  .boolean()
  .nullish()
  .transform((value) => value ?? false);
export const stringMap = z
  .record(z.string(), z.string())
  .nullish()
  .transform((value) => value ?? {});

export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((value) => value ?? []);
}

export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const schema = z.object(shape);
  return schema.nullish().transform((value) => value ?? schema.parse({}));
}

export const metadata = z.object({
  name: z.string().min(1),
  namespace: text,
  uid: text,
  resourceVersion: text,
  // A hand-written manifest has none; the API server would give it 1.
  generation: z.number().default(1),
  creationTimestamp: text,
  deletionTimestamp: text,
  labels: stringMap,
  annotations: stringMap,
  finalizers: listOf(z.string()),
  // Unknown fields are kept, because removing one owner means writing the others back.
  ownerReferences: listOf(z.looseObject({ kind: text, name: text, uid: text })),
});

/** The annotation in which `oc apply` keeps the manifest that it was last given. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const fieldSet = z.record(z.string(), z.unknown()).optional();

/** For the few kinds where it matters who last set a field of the spec, and when. */
export const metadataWithManagers = metadata.extend({
  managedFields: listOf(
    z.object({
      manager: text,
      operation: text,
      time: text,
      fieldsV1: section({ 'f:spec': fieldSet, 'f:metadata': section({ 'f:annotations': fieldSet }) }),
    }),
  ),
});

export interface KubeObject {
  metadata: z.output<typeof metadata>;
  /** The reader sets this on an object from files. A field that it lacks may have been taken out, and proves nothing. */
  mayBeStripped?: boolean;
}

/** Poolwarden's user agent. The API server also records it as the manager in `managedFields`. */
export const FIELD_MANAGER = 'poolwarden';

export function managersOf(
  object: { metadata: z.output<typeof metadataWithManagers> },
  specField: string,
): { manager: string; operation: string; time: string }[] {
  return object.metadata.managedFields.filter((entry) => entry.fieldsV1['f:spec']?.[`f:${specField}`]);
}

export function managersOfAnnotation(
  object: { metadata: z.output<typeof metadataWithManagers> },
  annotation: string,
): { manager: string; time: string }[] {
  return object.metadata.managedFields.filter(
    (entry) => entry.fieldsV1['f:metadata']['f:annotations']?.[`f:${annotation}`],
  );
}

const condition = z.object({ type: text, status: text, reason: text, message: text, lastTransitionTime: text });
export const conditions = listOf(condition);

export function isTrue(list: { type: string; status: string }[], type: string): boolean {
  return list.some((entry) => entry.type === type && entry.status === 'True');
}

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced?: boolean;
  /** Tried when the cluster does not serve `apiVersion`. */
  olderApiVersion?: string;
}

export interface Kind<T extends KubeObject = KubeObject> extends Resource {
  schema: z.ZodType<T>;
  metadataOnly?: boolean;
  /** Names the schema, if one reader may read the same resource with another schema too. */
  view?: string;
  /** Too large to keep for the length of a sweep. */
  bulky?: boolean;
  /** Objects per page of a list. Lower it for large objects of which the schema keeps little. Default: 500. */
  pageSize?: number;
  /** Set for a large object. It is kept, and a later read asks for its version first, and stops if that is the same. */
  checksVersionFirst?: boolean;
}

const bareObject = z.object({ metadata });

/** The kind with which only the metadata of a resource's objects is requested and kept. */
export function onlyMetadataOf(resource: Resource): Kind {
  return { ...resource, schema: bareObject, metadataOnly: true };
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** As `oc` takes it, such as `nodes.config.openshift.io`. */
export function resourceName({ plural, apiVersion }: Resource): string {
  return [plural, groupOf(apiVersion)].filter(Boolean).join('.');
}

/** The same for every version of a kind, and different for the two kinds called Node. */
export function kindId({ apiVersion, kind }: { apiVersion: string; kind: string }): string {
  return `${kind}.${groupOf(apiVersion)}`;
}

export function nameOf(object: KubeObject): string {
  return object.metadata.name;
}

/** Whether two reads saw the same state of an object, or both saw none. */
export function isSameVersion(one: KubeObject | undefined, other: KubeObject | undefined): boolean {
  if (!one || !other) return one === other;
  const { uid, resourceVersion } = one.metadata;
  return resourceVersion !== '' && resourceVersion === other.metadata.resourceVersion && uid === other.metadata.uid;
}

export function isObjectName(name: string, maxLength = 253): boolean {
  return name.length <= maxLength && name.split('.').every((part) => /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(part));
}

/** Whether an owner reference points to this object. The UID is compared only if both sides have one. */
export function isOwner(reference: { name: string; uid: string }, object: KubeObject): boolean {
  const { name, uid } = object.metadata;
  return reference.name === name && (!reference.uid || !uid || reference.uid === uid);
}

export function parseObject<T extends KubeObject>(kind: Kind<T>, raw: unknown, origin = 'the cluster'): T {
  const { data, error } = kind.schema.safeParse(raw);
  if (!error) return data;
  const name = (raw as Partial<KubeObject> | undefined)?.metadata?.name ?? 'without a name';
  throw new PoolwardenError('BadData', `${kind.kind} ${name} in ${origin} is malformed at ${firstIssue(error)}.`);
}

/** A copy of the object, as it would be after a merge patch of its annotations. */
export function withAnnotations<T extends KubeObject>(object: T, changes: Record<string, string | null>): T {
  const entries = Object.entries({ ...object.metadata.annotations, ...changes }).filter(([, value]) => value !== null);
  return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(entries) } };
}
