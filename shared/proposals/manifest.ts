import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { compact, isTree, leavesOf, parseJson, type Tree } from '../data.ts';
import { firstIssue, PoolwardenError } from '../errors.ts';
import { NodeConfigs } from '../openshift/latency.ts';
import { type KubeObject, kindId, LAST_APPLIED, metadata } from '../openshift/meta.ts';
import { APPLIED_IN_SNAPSHOT } from '../openshift/snapshot.ts';

/** An object of any kind, with all its fields. */
export interface Manifest extends KubeObject {
  apiVersion: string;
  kind: string;
  /** Everything but its type, its metadata and its status. For most kinds that is only `spec`. */
  content: Tree;
  /** The file that proposes it. */
  origin?: string;
  /** For an object of a kind that is not checked: the kind of an object inside it that can change the nodes. */
  holds?: string;
  /** For the input of a tool: a file that it needs, and that is not in the proposal. */
  lacks?: string;
  /** For an object in an ACM policy with `musthave`: it is merged into the cluster's, and does not replace it. */
  isMerged?: boolean;
  /** For an object in an ACM policy: whether its labels and annotations are merged into the cluster's, or replace them. */
  isMetadataMerged?: boolean;
  /** Set if it writes a secret that a snapshot has no means to compare. */
  hasUnknownSecret?: boolean;
}

type Type = Pick<Manifest, 'apiVersion' | 'kind'>;

export const manifestBody = z
  .looseObject({ metadata })
  .transform(({ metadata, apiVersion: _version, kind: _kind, status: _status, ...content }) => ({ metadata, content }));

export function idOf(object: Pick<Manifest, 'apiVersion' | 'kind' | 'metadata'>): string {
  return `${kindId(object)}/${object.metadata.namespace}/${object.metadata.name}`;
}

/** An object's name in a message. "Node cluster" would read like a machine, so it is called "nodes.config/cluster". */
export function titleOf({ apiVersion, kind, metadata }: Type & { metadata: { name: string } }): string {
  return isNodeConfig({ apiVersion, kind }) ? `nodes.config/${metadata.name}` : `${kind} ${metadata.name}`;
}

/** Two kinds are called Node: a machine, and OpenShift's settings for all nodes. This is true for the settings. */
export function isNodeConfig(type: Type): boolean {
  return kindId(type) === kindId(NodeConfigs);
}

/** Reads a manifest as one kind. The error names the field, and never its value. */
export function parseAs<T>(schema: z.ZodType<T>, manifest: Manifest): T {
  const { metadata, content, origin } = manifest;
  const { data, error } = schema.safeParse({ ...content, metadata });
  if (!error) return data;
  const where = origin ? ` in ${origin}` : '';
  throw new PoolwardenError(
    'BadData',
    `${titleOf(manifest)}${where} is malformed at ${firstIssue(error)}. Correct that field.`,
  );
}

export function specOf(object: Manifest | undefined): Tree {
  return isTree(object?.content.spec) ? object.content.spec : {};
}

/** Null, an empty list and a missing field all mean the same. */
export function isSameValue(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(compact(one), compact(other));
}

/** The keys of the spec whose values differ. */
export function changedSpecFields(before: Manifest | undefined, after: Manifest | undefined): string[] {
  const was = specOf(before);
  const is = specOf(after);
  return Object.keys({ ...was, ...is }).filter((key) => !isSameValue(was[key], is[key]));
}

/** The labels or annotations that are new, changed or gone. */
export function changedKeys(was: Record<string, string>, is: Record<string, string>): string[] {
  return Object.keys({ ...was, ...is }).filter((key) => was[key] !== is[key]);
}

/** Whether `whole` has every value of `part`. The API server adds defaults to what it is given. */
export function isPartOf(part: Manifest, whole: Manifest): boolean {
  const values = new Map(leavesOf(whole.content));
  return leavesOf(part.content).every(([path, value]) => isSameValue(value, values.get(path)));
}

const keys = z.record(z.string(), z.unknown()).nullish();
const applied = z.object({ metadata: z.object({ labels: keys, annotations: keys }).nullish(), spec: keys });

/** What `oc apply` was last given for this object. A field that was there, and is now left out, gets removed. */
export function lastAppliedOf({ metadata }: KubeObject): z.output<typeof applied> | undefined {
  return applied.safeParse(parseJson(metadata.annotations[LAST_APPLIED] ?? metadata.annotations[APPLIED_IN_SNAPSHOT]))
    .data;
}
