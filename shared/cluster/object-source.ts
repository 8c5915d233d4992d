import { hasStatus, PoolwardenError } from '../errors.ts';
import { type Kind, type KubeObject, type Resource, resourceName } from '../openshift/meta.ts';
import { Pools } from '../openshift/pools.ts';
import type { Selector } from '../openshift/selectors.ts';
import type { SnapshotHeader } from '../openshift/snapshot.ts';
import { pathOf } from './api.ts';

export interface Query {
  namespace?: string;
  selector?: Selector;
  /** For pods: asks a cluster only for those of one node. Files give the others too. */
  nodeName?: string;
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

/** Says what the files lack, and gives the command that collects it. `what` replaces the usual description. */
export function notCollected(
  kind: Resource,
  { name, namespace, what }: { name?: string; namespace?: string; what?: string } = {},
): PoolwardenError {
  const lacking =
    what ?? `${name ? `${kind.kind} ${name}` : kind.plural}${namespace ? ` of namespace ${namespace}` : ''}`;
  const safeNamespace = namespace && /^[-a-z0-9]+$/.test(namespace) ? namespace : '';
  const cure = `Add the output of: oc get ${resourceName(kind)}${safeNamespace && ` -n ${safeNamespace}`} -o yaml`;
  // An empty list from `oc get` does not name its kind, so it cannot prove that there are none. These outputs can.
  const proof = kind.namespaced
    ? `oc adm inspect ns/${safeNamespace || '<namespace>'}`
    : `oc get --raw ${pathOf(kind)}`;
  const ifNone = name || what ? '' : ` If there are none, the output of \`${proof}\` shows that.`;
  return new PoolwardenError('NotCollected', `The files lack ${lacking}.${ifNone} ${cure}`);
}

/**
 * Reads a cluster, and treats whatever the user is forbidden to read as not collected, so that the rest can be shown.
 */
export class PartlyReadable implements ObjectSource {
  readonly source = 'cluster';
  readonly covers = (): boolean => true;
  readonly coversAnywhere = this.covers;
  /** Each refusal so far, by the name of its resource. Every read of that resource throws the same error. */
  readonly refusals = new Map<string, { resource: Resource; gap: PoolwardenError }>();
  private readonly objects: ObjectSource;

  constructor(objects: ObjectSource) {
    this.objects = objects;
  }

  now(): Date {
    return this.objects.now?.() ?? new Date();
  }

  get<T extends KubeObject>(kind: Kind<T>, name: string, namespace?: string): Promise<T | undefined> {
    return this.objects.get(kind, name, namespace).catch((error: unknown) => this.refuse(kind, error));
  }

  list<T extends KubeObject>(kind: Kind<T>, query?: Query): Promise<T[]> {
    return this.objects.list(kind, query).catch((error: unknown) => this.refuse(kind, error));
  }

  private refuse(kind: Resource, error: unknown): never {
    // Without the pools there is nothing to show, so that refusal stays an error.
    if (!hasStatus(error, 403) || kind.kind === Pools.kind) throw error;
    const message = `You do not have permission to read ${resourceName(kind)}.`;
    const earlier = this.refusals.get(resourceName(kind))?.gap;
    const gap = earlier ?? new PoolwardenError('NotCollected', message, { status: 403, cause: error });
    this.refusals.set(resourceName(kind), { resource: kind, gap });
    throw gap;
  }
}
