import type { Node } from '../openshift/core.ts';
import type { DisruptionPolicies } from '../openshift/disruption.ts';
import { type MachineConfig, MachineConfigs } from '../openshift/machine-configs.ts';
import { kindId, nameOf, parseObject } from '../openshift/meta.ts';
import { type Pool, ROLE } from '../openshift/pools.ts';
import { mcoMatches } from '../openshift/selectors.ts';
import { inMergeOrder } from '../rollouts/changes/changes.ts';
import { lastToWrite } from '../rollouts/render/refusals.ts';
import { selectedBy } from '../rollouts/render/render.ts';
import { type SourceConfig, sourceConfig } from '../rollouts/render/source-config.ts';
import type { Edit } from './edits.ts';
import { idOf, type Manifest, parseAs } from './manifest.ts';
import type { Present, Proposal } from './present.ts';

/** The cluster as the proposal would leave it. Each kind's judge makes its own edits here. */
export interface Draft {
  readonly present: Present;
  readonly proposal: Proposal;
  /** The MachineConfigs before the proposal, by name. One that no edit touches is the same object in `configs`. */
  readonly presentConfigs: Map<string, SourceConfig>;
  /** The cluster's objects before the proposal. For a kind that a dump lacks, those of the base stand in. */
  readonly believed: Manifest[];
  /** Those objects after the proposal. */
  readonly remaining: Manifest[];
  /** Whether every object of these kinds was read. */
  areComplete(kinds: string[]): boolean;
  configs: Map<string, SourceConfig>;
  pools: Map<string, Pool>;
  nodes: Map<string, Node>;
  policies: DisruptionPolicies | undefined;
  /** The administrator's policies that the proposal removes. A default policy that one of them replaced comes back. */
  removedPolicies: DisruptionPolicies | undefined;
  /** What happens to the layered image of each pool whose MachineOSConfig is edited, by pool name. */
  images: Map<string, 'built' | 'dropped'>;
}

export function draftOf(present: Present, proposal: Proposal, edits: Edit[]): Draft {
  const presumed = (proposal.base ?? []).filter(
    (object) => !present.completeKinds.has(kindId(object)) && !present.objects.has(idOf(object)),
  );
  const believed = [...present.objects.values(), ...presumed];
  const replaced = new Set(edits.flatMap(({ before }) => (before ? idOf(before) : [])));
  const configs = [...present.objects.values()]
    .filter(({ kind }) => kind === 'MachineConfig')
    .map((config): [string, SourceConfig] => [
      nameOf(config),
      { ...parseAs(sourceConfig, config), mayBeStripped: config.mayBeStripped },
    ]);
  return {
    present,
    proposal,
    believed,
    remaining: [
      ...believed.filter((object) => !replaced.has(idOf(object))),
      ...edits.flatMap(({ after }) => after ?? []),
    ],
    areComplete: (kinds) => kinds.every((kind) => [...present.completeKinds].some((id) => id.startsWith(`${kind}.`))),
    presentConfigs: new Map(configs),
    configs: new Map(configs),
    pools: new Map(present.pools.map(({ pool }) => [nameOf(pool), pool])),
    nodes: new Map(present.nodes.map((node) => [nameOf(node), node])),
    policies: present.policies,
    removedPolicies: undefined,
    images: new Map(),
  };
}

/** A rendered config of the cluster, in the form that a forecast compares. */
export function presentConfig(name: string, { presentConfigs }: Draft): MachineConfig | undefined {
  const found = presentConfigs.get(name);
  return found && { ...parseObject(MachineConfigs, found, 'the input'), mayBeStripped: found.mayBeStripped };
}

export function everyPool({ pools }: Draft): string[] {
  return [...pools.keys()];
}

/** The pools that select a MachineConfig with one of these roles. Most custom pools also select the role `worker`. */
export function poolsReachedFrom(roles: string[], { pools }: Draft): string[] {
  const takes = (pool: Pool, role: string): boolean => mcoMatches(pool.spec.machineConfigSelector, { [ROLE]: role });
  return [...pools.values()].filter((pool) => roles.some((role) => takes(pool, role))).map(nameOf);
}

/** The config whose copy of a file the pool's nodes get. */
export function winnerOf(path: string, pool: Pool, configs: Map<string, SourceConfig>): SourceConfig | undefined {
  const target = configs.get(pool.spec.configuration.name) ?? pool;
  return lastToWrite(path, inMergeOrder(selectedBy(pool, [...configs.values()]), target));
}

/** The rendered config that tells a pool's release. A new pool has that of pool worker. */
export function targetOf(pool: Pool, { presentConfigs, pools }: Draft): SourceConfig | undefined {
  return presentConfigs.get(pool.spec.configuration.name || (pools.get('worker')?.spec.configuration.name ?? ''));
}
