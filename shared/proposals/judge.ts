import { distinct } from '../data.ts';
import { CLUSTER } from '../openshift/core.ts';
import { generatorOf } from '../openshift/machine-configs.ts';
import { kindId, nameOf } from '../openshift/meta.ts';
import type { About } from '../rollouts/remark.ts';
import { listed } from '../text.ts';
import { type Consequence, noted } from './consequences.ts';
import { type Draft, draftOf } from './draft.ts';
import { type Edit, editsOf } from './edits.ts';
import { judgePool, type PoolOutcome } from './judge-pool.ts';
import { judgeKubeletConfig, kubeletEffects } from './kinds/kubelet-config.ts';
import { judgeMachineConfig } from './kinds/machine-config.ts';
import { judgeMachineConfiguration } from './kinds/machine-configuration.ts';
import { judgeNodeConfig } from './kinds/node-config.ts';
import { judgeClusterVersion, judgeOsConfig } from './kinds/os-image.ts';
import { judgeProfile } from './kinds/performance-profile.ts';
import { judgePoolEdit } from './kinds/pool.ts';
import { judgeImagePolicy, judgeRegistries } from './kinds/registries.ts';
import { judgeRuntimeConfig } from './kinds/runtime-config.ts';
import { judgeTuned } from './kinds/tuned.ts';
import { judgeUnknown, judgeWrappers } from './kinds/unknown.ts';
import { isWorkedOut, REGISTRY_KINDS } from './known-kinds.ts';
import { idOf, isNodeConfig, type Manifest } from './manifest.ts';
import { membershipOf } from './membership.ts';
import type { Present, Proposal } from './present.ts';

interface Judgement {
  pools: PoolOutcome[];
  /** The consequences about the proposal as a whole, which belong to no single pool. */
  consequences: Consequence[];
  /** The objects that are new, changed or deleted, and of a kind that is not checked. */
  unchecked: Edit[];
}

type Judge = (edits: Edit[], draft: Draft) => Consequence[];
const each =
  (judgeOne: (edit: Edit, draft: Draft) => Consequence[]): Judge =>
  (edits, draft) =>
    edits.flatMap((edit) => judgeOne(edit, draft));

/** The judge of each kind or treatment. The order matters: each judge sees what earlier ones made of the draft. */
const JUDGES: [string[], Judge][] = [
  [['MachineConfigPool'], each(judgePoolEdit)],
  [['MachineConfiguration'], each(judgeMachineConfiguration)],
  [['MachineOSConfig'], each(judgeOsConfig)],
  [['MachineConfig'], each(judgeMachineConfig)],
  [['KubeletConfig'], each(judgeKubeletConfig)],
  [['KubeletConfig'], each(kubeletEffects)],
  [['ContainerRuntimeConfig'], each(judgeRuntimeConfig)],
  [REGISTRY_KINDS, judgeRegistries],
  [['ClusterImagePolicy', 'ImagePolicy'], each(judgeImagePolicy)],
  [['Node'], each(judgeNodeConfig)],
  [['PerformanceProfile'], each(judgeProfile)],
  [['Tuned'], each(judgeTuned)],
  [['ClusterVersion'], each(judgeClusterVersion)],
  [['unknown'], each(judgeUnknown)],
  [['wrapper'], judgeWrappers],
];

/**
 * What a proposal would do to each pool. It reads nothing and writes nothing.
 *
 * @example
 * const { pools } = judge(proposal, await readPresent(source, reader, proposal));
 */
export function judge(proposal: Proposal, present: Present): Judgement {
  const edits = editsOf(proposal, present);
  const draft = draftOf(present, proposal, edits);
  const judgeFor = ({ kind, known }: Edit): string =>
    known?.treatment === 'modelled' || known?.treatment === 'source' ? kind : (known?.treatment ?? '');
  const ofEdits = JUDGES.flatMap(([keys, judgeAll]) =>
    judgeAll(
      edits.filter((edit) => keys.includes(judgeFor(edit))),
      draft,
    ),
  );
  const membership = membershipOf(draft);
  const consequences = [
    ...ofEdits,
    ...membership.consequences,
    ...takenFromBase(proposal, present, edits),
    ...onUnseenDeletions(proposal, present),
  ];

  const editedConfigs = new Set(edits.filter(({ kind }) => kind === 'MachineConfig').map(({ name }) => name));
  const pools = new Map([...present.pools.map(({ pool }) => [nameOf(pool), pool] as const), ...draft.pools]);
  return {
    pools: [...pools]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([name, pool]) =>
        judgePool(pool, {
          draft,
          editedConfigs,
          members: membership.members.get(name) ?? [],
          consequences: consequences.filter((consequence) => consequence.pools.includes(name)),
        }),
      ),
    consequences: consequences.filter((consequence) => !consequence.pools.some((name) => pools.has(name))),
    unchecked: edits.filter(({ known }) => !known),
  };
}

/** Where a dump lacks a kind, only the base says that an object of it is already in the cluster. */
function takenFromBase({ objects }: Proposal, present: Present, edits: Edit[]): Consequence[] {
  const presumed = objects.filter(
    (object) =>
      isWorkedOut(object) &&
      !present.objects.has(idOf(object)) &&
      !present.completeKinds.has(kindId(object)) &&
      !edits.some(({ kind, name }) => kind === object.kind && name === nameOf(object)),
  );
  return distinct(presumed.map(({ kind }) => kind)).map((kind) => {
    const shown = presumed.some((object) => object.kind === kind && isNodeConfig(object)) ? 'nodes.config' : kind;
    return noted({ kind, name: '' }, [], 'BasePresumed', describePresumed(shown));
  });
}

/** Any object of the cluster that a person made, and that the proposal lacks, may have come from such a file. */
function onUnseenDeletions({ objects, unseenDeletions = [] }: Proposal, present: Present): Consequence[] {
  if (unseenDeletions.length === 0) return [];
  const proposed = new Set(objects.map((object) => `${object.kind} ${nameOf(object)}`));
  const makersOf = (config: Manifest): About[] => {
    const { name, ownerReferences } = config.metadata;
    return ownerReferences.length > 0 || generatorOf(config) ? ownerReferences : [{ kind: config.kind, name }];
  };
  const candidates = [...present.objects.values()]
    .filter(({ kind }) => kind === 'MachineConfig')
    .flatMap(makersOf)
    .filter(({ kind, name }) => !['ControllerConfig', 'MachineConfigPool'].includes(kind) && name !== CLUSTER)
    .map(({ kind, name }) => `${kind} ${name}`)
    .filter((title) => !proposed.has(title));
  const message =
    `The base lists ${listed(unseenDeletions, 3)} but lacks it, and the proposal no longer lists it. That may delete ` +
    `an object that the cluster still has, such as ${listed(distinct(candidates), 3)}. Check that with --delete.`;
  return candidates.length > 0 ? [noted({ kind: '', name: '' }, [], 'UnknownCost', message)] : [];
}

function describePresumed(shown: string): string {
  return (
    `Poolwarden could not read the cluster's ${shown} objects. ` +
    'This answer assumes that the ones in --base have already been applied to the cluster.'
  );
}
