import type { Kind, KubeObject, Resource } from '../openshift/meta.ts';
import type { Selector } from '../openshift/selectors.ts';
import type { SnapshotHeader } from '../openshift/snapshot.ts';

export interface Query {
  namespace?: string;
  selector?: Selector;
}

/** Where objects come from: a live cluster, or files. An absent CRD reads as no objects. Rules use a `Reader`. */
export interface ObjectSource {
  /** A dump was taken from a cluster and may be partial; manifests were written by hand. */
  readonly source: 'cluster' | 'dump' | 'manifests';
  /** Set for a snapshot, in which contents are hashed. */
  readonly snapshot?: SnapshotHeader;
  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined>;
  list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]>;
  /** Whether finding nothing of this kind means that there is nothing. Always true of a cluster. */
  covers(kind: Resource, namespace?: string): boolean;
  /** Whether it does so in at least one namespace. */
  coversAnywhere(kind: Resource): boolean;
  /** The cluster's own time. Files have none. */
  now?(): Date;
  /** Whether a manifest has changed the spec of this dumped, cluster-scoped object. */
  wasEdited?(kind: Resource, name: string): boolean;
}
