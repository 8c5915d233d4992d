import { ifKnown, type PoolwardenError, type Unknown } from '../errors.ts';
import type { Node } from '../openshift/core.ts';
import type { KubeletConfig } from '../openshift/kubelet-configs.ts';
import type { KubeObject, Resource } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import { openShiftReleaseOf } from '../openshift/release-table.ts';
import type { ExplainedForecast } from './forecast.ts';
import type { Lineup } from './node-order.ts';
import type { NodePhase, Unavailability } from './node-state.ts';
import type { ImageState, Pending } from './pending.ts';

/** The state of a pool's rollout. If none of the three optional fields is set, nothing is pending. */
export interface Rollout {
  pool: Pool;
  /** All pools of the cluster. Read only for a pool that waits for others. */
  pools?: Pool[];
  /** Only a layered pool has one. */
  image: ImageState | undefined;
  change?: { pending: Pending } & ExplainedForecast;
  /** A change is pending, but this rendered config, which is needed to compare, does not exist. */
  missingConfig?: string;
  /** No change was seen, but the files lack too much to show that there is none. */
  gap?: PoolwardenError;
}

/** The KubeletConfigs or the ContainerRuntimeConfigs that select a pool. */
export interface ConfigsOfKind {
  kind: Resource;
  configs: KubeletConfig[];
  /** Set if there may be more: the files lack some, or the person may not list them. */
  gap?: PoolwardenError;
}

/** All that was read to judge one pool. */
export interface Health extends Lineup {
  /** An error if the change could not be forecast. */
  rollout: Rollout | Unknown;
  isChangePending: boolean;
  /** The metadata of the pool's target config. */
  target: KubeObject | undefined;
  /** Rendered configs that nodes name, and that the cluster does not have. */
  missingConfigs: string[];
  /** Nodes that this pool selects together with other custom pools, and the names of all those pools. */
  contested: { node: Node; pools: string[] }[];
  /** By node name. Unlike `unavailable`, it leaves out a node that is only cordoned. */
  notReady: Map<string, Unavailability>;
  /** Of the nodes that were read whole: those that have no managedFields in the cluster. */
  unstamped: Set<string>;
  /** Of the nodes that were read whole, which include all that are updating. */
  underWay: NodePhase[];
  /** For files in which nodes are under way: the time as of which they are judged. Null means now. */
  savedAt: string | null;
  kubeletConfigs: ConfigsOfKind;
  runtimeConfigs: ConfigsOfKind;
  /** Set if some nodes were not seen, and the pool's status does not tell enough about them. */
  gapInNodes: PoolwardenError | undefined;
}

/** The OpenShift release that a pool's nodes run, and that of its target. Null where it is not known. */
export interface Releases {
  from: string | null;
  to: string | null;
}

/** Where the nodes run several releases, `from` is the oldest. */
export function releasesOf({ rollout, target, isChangePending }: Health): Releases {
  const to = (target && openShiftReleaseOf(target)) || null;
  if (!isChangePending) return { from: to, to };
  const journeys = ifKnown(rollout)?.change?.pending.journeys ?? [];
  const running = journeys.map(({ start }) => openShiftReleaseOf(start));
  return { from: running.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))[0] || null, to };
}
