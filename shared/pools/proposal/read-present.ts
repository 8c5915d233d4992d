import type { ObjectSource } from '../../cluster/object-source.ts';
import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { orUnknown, PoolwardenError } from '../../errors.ts';
import { Nodes } from '../../openshift/core.ts';
import { OsConfigs } from '../../openshift/layering.ts';
import { kindId } from '../../openshift/meta.ts';
import { nodesOf, Pools } from '../../openshift/pools.ts';
import { KNOWN_KINDS, type KnownKind } from '../../rollouts/proposal/known-kinds.ts';
import { idOf, type Manifest } from '../../rollouts/proposal/manifest.ts';
import type { Present } from '../../rollouts/proposal/present.ts';
import { noPoolIn } from '../read-pools.ts';
import { readPolicies, readRollout } from '../read-rollout.ts';

const ALWAYS_READ = ['MachineConfig', 'MachineConfigPool', 'KubeletConfig', 'ContainerRuntimeConfig'];

/** The kinds to read whole. A cluster is never asked for a kind whose cost is unknown anyway, such as a Secret. */
export function kindsToRead(proposed: KnownKind[], isLive: boolean): KnownKind[] {
  return distinct([...KNOWN_KINDS.filter(({ kind }) => ALWAYS_READ.includes(kind)), ...proposed]).filter(
    ({ treatment }) => treatment !== 'wrapper' && !(isLive && treatment === 'unknown'),
  );
}

/**
 * `reader` reads from `source`, but caches each kind with only the fields that the rules need. So the objects that are
 * needed with all their fields are read from `source` directly.
 */
export async function readPresent(source: ObjectSource, reader: Reader, proposed: KnownKind[]): Promise<Present> {
  const pools = await reader.list(Pools, { ifUncollected: 'none' });
  if (pools.length === 0) throw noPoolIn(source);
  const [lists, seen, policies, osConfigs] = await Promise.all([
    Promise.all(kindsToRead(proposed, source.source === 'cluster').map((kind) => readWhole(source, kind))),
    orUnknown(() => reader.list(Nodes, { ifUncollected: 'none' })),
    readPolicies(reader),
    orUnknown(() => reader.list(OsConfigs)),
  ]);
  // Without the nodes, a move between pools would pass unseen.
  if (seen instanceof PoolwardenError) throw seen;
  return {
    pools: await Promise.all(
      pools.map(async (pool) => ({
        pool,
        nodes: nodesOf(pool, pools, seen),
        rollout: await orUnknown(() => readRollout(reader, pool)),
      })),
    ),
    nodes: seen,
    objects: new Map(lists.flatMap(({ objects }) => objects.map((object) => [idOf(object), object]))),
    completeKinds: new Set(lists.filter(({ isComplete }) => isComplete).map(({ kind }) => kindId(kind))),
    policies,
    osConfigs: osConfigs instanceof PoolwardenError ? undefined : osConfigs,
  };
}

async function readWhole(
  source: ObjectSource,
  kind: KnownKind,
): Promise<{ kind: KnownKind; objects: Manifest[]; isComplete: boolean }> {
  const found = await orUnknown(() => source.list(kind));
  if (found instanceof PoolwardenError) {
    if (found.reason === 'BadData') throw found;
    return { kind, objects: [], isComplete: false };
  }
  const type = { apiVersion: kind.apiVersion, kind: kind.kind, mayBeStripped: source.source !== 'cluster' };
  return {
    kind,
    objects: found.map((object) => ({ ...type, ...object })),
    // `--delete` names no namespace, so it could not be shown that such an object does not exist.
    isComplete: source.covers(kind) && kind.treatment !== 'unknown' && !kind.namespaced,
  };
}
