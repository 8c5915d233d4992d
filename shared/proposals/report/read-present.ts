import type { ObjectSource } from '../../cluster/object-source.ts';
import type { Reader } from '../../cluster/reader.ts';
import { distinct } from '../../data.ts';
import { ifKnown, orUnknown, Unknown } from '../../errors.ts';
import { isStaged } from '../../gates/canary/settings.ts';
import { hasWindow } from '../../gates/window/settings.ts';
import { ClusterVersions } from '../../openshift/cluster-version.ts';
import { mcoAnnotation, Nodes } from '../../openshift/core.ts';
import { OsConfigs } from '../../openshift/layering.ts';
import { MachineConfigNames, MachineConfigs } from '../../openshift/machine-configs.ts';
import { type Kind, type KubeObject, kindId, nameOf } from '../../openshift/meta.ts';
import { nodesOf, Pools, ROLE } from '../../openshift/pools.ts';
import { labelSelector, mcoMatches, type Selector } from '../../openshift/selectors.ts';
import { readGuardOf } from '../../pools/read-guard.ts';
import { noPoolIn } from '../../pools/read-pools.ts';
import { readPolicies, readRollout } from '../../pools/read-rollout.ts';
import { KNOWN_KINDS, type KnownKind } from '../known-kinds.ts';
import { idOf, type Manifest, specOf } from '../manifest.ts';
import { kindsIn, type Present, type Proposal } from '../present.ts';

type Body = Pick<Manifest, 'metadata' | 'content'>;

const ALWAYS_READ = ['MachineConfig', 'MachineConfigPool', 'KubeletConfig', 'ContainerRuntimeConfig'];
const SETTINGS = ['FeatureGate', 'Proxy', 'APIServer', 'Network'];

/** The kinds to read whole. Of those that Poolwarden cannot render, a cluster is asked only for its settings. */
export function kindsToRead(proposed: KnownKind[], isLive: boolean): KnownKind[] {
  return distinct([...KNOWN_KINDS.filter(({ kind }) => ALWAYS_READ.includes(kind)), ...proposed]).filter(
    ({ kind, treatment }) =>
      treatment !== 'wrapper' && !(isLive && treatment === 'unknown' && !SETTINGS.includes(kind)),
  );
}

/**
 * `reader` reads from `source`, but caches each kind with only the fields that the rules need. So the objects that are
 * needed with all their fields are read from `source` directly.
 */
export async function readPresent(source: ObjectSource, reader: Reader, proposal: Proposal): Promise<Present> {
  const pools = await reader.list(Pools, { ifUncollected: 'none' });
  if (pools.length === 0) throw noPoolIn(source);
  const isLive = source.source === 'cluster';
  const list = (kind: KnownKind): Promise<Body[]> =>
    isLive && kind.kind === MachineConfigs.kind ? readNeededConfigs(source, reader, kind, proposal) : source.list(kind);
  const [lists, seen, policies, osConfigs, versions] = await Promise.all([
    Promise.all(kindsToRead(kindsIn(proposal), isLive).map((kind) => readWhole(source, kind, list))),
    orUnknown(() => reader.list(Nodes, { ifUncollected: 'none' })),
    readPolicies(reader),
    orUnknown(() => reader.list(OsConfigs)),
    orUnknown(() => reader.list(ClusterVersions)),
  ]);
  // Without the nodes, a move between pools would pass unseen.
  if (seen instanceof Unknown) throw seen.gap;
  const annotated = [...pools, ...proposal.objects];
  const arming = annotated.find(isStaged) ?? annotated.find(hasWindow);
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
    hasGuard: arming && (await readGuardOf(reader, arming)),
    release: ifKnown(versions)?.[0]?.status.desired,
    asStored: (file) => file,
    asHidden: (text) => text,
    now: reader.now(),
    osConfigs: ifKnown(osConfigs),
  };
}

async function readWhole(
  source: ObjectSource,
  kind: KnownKind,
  list: (kind: KnownKind) => Promise<Body[]>,
): Promise<{ kind: KnownKind; objects: Manifest[]; isComplete: boolean }> {
  const found = await orUnknown(() => list(kind));
  if (found instanceof Unknown) {
    if (found.gap.reason === 'BadData') throw found.gap;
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

const WITH_ROLE: Selector = { matchLabels: {}, matchExpressions: [{ key: ROLE, operator: 'Exists', values: [] }] };

/**
 * Reads a cluster's MachineConfigs whole, except for old rendered ones. A cluster keeps every config that it ever
 * rendered, and those are nearly all of the bytes. `kind` is the kind with which to read.
 */
export async function readNeededConfigs<T extends KubeObject>(
  source: ObjectSource,
  reader: Reader,
  kind: Kind<T>,
  proposal: Proposal,
): Promise<T[]> {
  const [names, withRole, pools, nodes] = await Promise.all([
    reader.list(MachineConfigNames),
    source.list(kind, { selector: WITH_ROLE }),
    reader.list(Pools),
    reader.list(Nodes),
  ]);
  const given = [...proposal.objects, ...(proposal.base ?? []), ...proposal.deletions];
  const inUse = new Set([
    ...pools.flatMap(({ spec: { configuration } }) => [configuration, ...configuration.source].map(({ name }) => name)),
    ...nodes.flatMap((node) => [mcoAnnotation(node, 'currentConfig'), mcoAnnotation(node, 'desiredConfig')]),
    ...given.map(nameOf),
  ]);
  const selectors = [...pools.map(({ spec }) => spec.machineConfigSelector), ...given.map(configSelectorOf)];
  const isNeeded = ({ metadata: { name, labels } }: KubeObject): boolean =>
    !name.startsWith('rendered-') || inUse.has(name) || selectors.some((selector) => mcoMatches(selector, labels));

  const read = new Set(withRole.map(nameOf));
  const others = names.filter((config) => !read.has(nameOf(config)) && isNeeded(config));
  const found = await Promise.all(others.map((config) => source.get(kind, nameOf(config))));
  return [...withRole, ...found.filter((config) => config !== undefined)].sort((a, b) =>
    nameOf(a) < nameOf(b) ? -1 : 1,
  );
}

function configSelectorOf(manifest: Manifest): Selector | undefined {
  return labelSelector.safeParse(specOf(manifest).machineConfigSelector).data;
}
