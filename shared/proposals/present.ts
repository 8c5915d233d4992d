import { distinct } from '../data.ts';
import type { Unknown } from '../errors.ts';
import { type Node, Nodes } from '../openshift/core.ts';
import type { DisruptionPolicies } from '../openshift/disruption.ts';
import type { OsConfig } from '../openshift/layering.ts';
import { kindId } from '../openshift/meta.ts';
import type { Pool } from '../openshift/pools.ts';
import type { Rollout } from '../rollouts/health.ts';
import type { Remark } from '../rollouts/remark.ts';
import type { FileEntry } from '../rollouts/render/ignition-schema.ts';
import {
  isInOpenShiftConfig,
  KNOWN_KINDS,
  type KnownKind,
  knownKindOf,
  REGISTRY_KINDS,
  SELECTING_NODES,
} from './known-kinds.ts';
import type { Manifest } from './manifest.ts';

export interface PresentPool {
  pool: Pool;
  nodes: Node[];
  /** The pool's pending rollout, or the error that kept Poolwarden from working it out. */
  rollout: Rollout | Unknown;
}

/** The cluster before the proposal, as far as it was read. */
export interface Present {
  pools: PresentPool[];
  /** Every node that was seen, in a pool or not. */
  nodes: Node[];
  /** By `idOf`: the objects that the proposal needs. Rendered configs that nothing refers to may be left out. */
  objects: Map<string, Manifest>;
  /** By `kindId`: the kinds of which `objects` has all that exist. */
  completeKinds: Set<string>;
  policies: DisruptionPolicies | undefined;
  /** Undefined if the files do not show whether there are any. */
  osConfigs: OsConfig[] | undefined;
  /** Whether the guard of the maintenance windows is in force. Undefined if that was not read. */
  hasGuard: boolean | undefined;
  /** The release that the cluster is on, or on its way to. Undefined if the ClusterVersion was not read. */
  release: { version: string; image: string } | undefined;
  /** A new file in the form in which the cluster's own files were read. A snapshot has them hashed. */
  asStored(file: FileEntry): FileEntry;
  /** The same for a text of a spec. */
  asHidden(text: string): string;
  /** Set for a snapshot, which may be older than the base. */
  mayBeOld?: boolean;
  now: Date;
}

export interface Proposal {
  objects: Manifest[];
  /** The same files before the change. Undefined if they were not given. */
  base: Manifest[] | undefined;
  /** The objects that `--delete` names. Only their type and name are set. */
  deletions: Manifest[];
  /** The files that the base lists but lacks, and that the proposal no longer lists. Their objects are deleted. */
  unseenDeletions?: string[];
  /** About the files that were not read. They go into the report, because a pull request does not show standard error. */
  remarks: Remark[];
  /** Set if some objects come from an ACM policy, and so count only when that is enforced on this cluster. */
  isConditional?: boolean;
}

/** False for files that lack some of the nodes that the pools count, or that have none. */
export function areNodesKnown({ pools, nodes }: Present): boolean {
  const counted = pools.reduce((sum, { pool }) => sum + pool.status.machineCount, 0);
  return !pools[0]?.pool.mayBeStripped || nodes.length >= Math.max(counted, 1);
}

/** The kinds that a proposal names, and those on which their effect depends, each once. */
export function kindsIn({ objects, base = [], deletions }: Proposal): KnownKind[] {
  const given = [...objects, ...base, ...deletions];
  const named = distinct(given.flatMap((object) => knownKindOf(object) ?? []));
  const has = (...kinds: string[]): boolean => named.some(({ kind }) => kinds.includes(kind));
  const needed = [
    ...(has(...REGISTRY_KINDS) ? REGISTRY_KINDS : []),
    ...(has('PerformanceProfile') ? ['FeatureGate'] : []),
    ...(has('Proxy', 'Network') ? ['Proxy', 'Network'] : []),
    ...(has('APIServer') ? ['Node'] : []),
    ...(has('Proxy') ? ['ConfigMap'] : []),
    ...(named.some((kind) => kindId(kind) === kindId(Nodes)) ? SELECTING_NODES : []),
    ...(given.some((object) => object.kind === 'ConfigMap' && isInOpenShiftConfig(object)) ? ['Proxy'] : []),
  ];
  return distinct([...named, ...KNOWN_KINDS.filter(({ kind }) => needed.includes(kind))]);
}
