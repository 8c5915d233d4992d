import * as z from 'zod';

export const manifest = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional(), uid: z.string().optional() }),
});
export type Manifest = z.output<typeof manifest>;

export interface ObjectType {
  apiVersion: string;
  kind: string;
}

/** The fields that identify an object. A whole manifest can be used as a reference too. */
export interface Reference extends ObjectType {
  metadata: { name: string; namespace?: string };
}

export function ref({ apiVersion, kind }: ObjectType, name: string, namespace?: string): Reference {
  return { apiVersion, kind, metadata: { name, namespace } };
}

/** How a stand-in sees a cluster: as plain objects, which none of the product's schemas has touched. */
export interface ClusterView {
  get(object: Reference): Promise<Manifest | undefined>;
  list(type: ObjectType): Promise<Manifest[]>;
}
