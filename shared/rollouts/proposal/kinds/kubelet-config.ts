import { isDeepStrictEqual } from 'node:util';
import { mcoAnnotation } from '../../../openshift/core.ts';
import { nameOf } from '../../../openshift/meta.ts';
import { type Pool, ROLE } from '../../../openshift/pools.ts';
import { type SourceConfig, sourceConfig } from '../../render/source-config.ts';
import { type Consequence, describeEdit, estimated, refused } from '../consequences.ts';
import { type Draft, everyPool, poolsReachedFrom } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, type Manifest } from '../manifest.ts';
import { baseSettings, ignitionWith, kubeletOwnerOf, payloadOf, settingsIn, withPayload } from './kubelet-file.ts';
import { whyKubeletConfigIsRefused } from './kubelet-refusals.ts';
import { poolsSelectedBy } from './pool-selector.ts';

const HIGHEST_SUFFIX = 9;

/**
 * Adds to the draft a likeness (Poolwarden's imitation) of each MachineConfig that the operator would generate from a
 * KubeletConfig. `kubeletEffects` later works out which of them provides each pool's kubelet.conf.
 */
export function judgeKubeletConfig(edit: Edit, draft: Draft): Consequence[] {
  const { before, after } = edit;
  const owned = [...draft.configs.values()].filter(
    (config) => kubeletOwnerOf(config) === edit.name || before?.metadata.finalizers.includes(nameOf(config)),
  );
  if (!after) return judgeDeletion(edit, owned, draft);
  if (before && changedSpecFields(before, after).length === 0) return [];

  const pools = poolsSelectedBy(after, draft);
  const consequences = pools.flatMap((pool) => {
    const own = owned.find((config) => config.metadata.labels[ROLE] === nameOf(pool));
    return generateFor(pool, edit, after, own, draft);
  });
  if (pools.length === 0) {
    const message = `The Machine Config Operator would refuse ${describeEdit(edit)}, because its machineConfigPoolSelector matches no pool. Change the selector so that it matches the labels of a MachineConfigPool.`;
    consequences.push(refused(edit, [], 'NoPoolSelects', message));
  }
  const left = owned
    .map((config) => config.metadata.labels[ROLE] ?? '')
    .filter((role) => !pools.map(nameOf).includes(role));
  if (left.length === 0) return consequences;
  const message = `${describeEdit(edit)} no longer selects pool ${left.join(', ')}. Poolwarden cannot tell whether the MachineConfig that was generated for that pool is kept or deleted, so the cost is unknown.`;
  return [...consequences, estimated(edit, poolsReachedFrom(left, draft), { cost: 'unknown' }, message)];
}

function judgeDeletion(edit: Edit, owned: SourceConfig[], draft: Draft): Consequence[] {
  for (const config of owned) draft.configs.delete(nameOf(config));
  if (owned.length > 0) return [];
  const pools = edit.before
    ? poolsReachedFrom(poolsSelectedBy(edit.before, draft).map(nameOf), draft)
    : everyPool(draft);
  const message = `${describeEdit(edit)} has an unknown cost, because Poolwarden found no MachineConfig that was generated from this KubeletConfig. If the Machine Config Operator has refused the KubeletConfig, other changes may be stuck behind it. They roll out once it is deleted.`;
  return [estimated(edit, pools, { cost: 'unknown' }, message)];
}

function generateFor(
  pool: Pool,
  edit: Edit,
  config: Manifest,
  own: SourceConfig | undefined,
  draft: Draft,
): Consequence[] {
  const role = nameOf(pool);
  const suffix = Number(mcoAnnotation(config, 'mc-name-suffix')) || nextSuffix(role, draft);
  const refusals = [
    ...whyKubeletConfigIsRefused(config, pool, draft.configs.get(pool.spec.configuration.name)),
    ...(!own && suffix > HIGHEST_SUFFIX
      ? [
          `A pool can have at most ten KubeletConfigs, and pool ${role} has already used the last of the ten name suffixes. Put the settings into one of its existing KubeletConfigs.`,
        ]
      : []),
  ];
  if (refusals.length > 0) {
    const message = `The Machine Config Operator would refuse ${describeEdit(edit)}. It would then render no new config for the pool, and the pool would show no Degraded condition. ${refusals.join(' ')}`;
    return [refused(edit, [role], 'RenderFails', message)];
  }
  const base = baseSettings(role, draft);
  const settings = base && withPayload(base, payloadOf(config));
  const changesTls = changedSpecFields(edit.before, config).includes('tlsSecurityProfile');
  if (own && settings && !changesTls && isDeepStrictEqual(settings, settingsIn(own))) return [];

  const name = own ? nameOf(own) : `99-${role}-generated-kubelet${suffix ? `-${suffix}` : ''}`;
  const ownerReferences = [{ kind: edit.kind, name: edit.name }];
  const likeness = sourceConfig.parse({
    metadata: { name, labels: { [ROLE]: role }, ownerReferences },
    spec: { config: ignitionWith(settings, own) },
  });
  draft.configs.set(name, { ...likeness, isLikeness: true });
  return [];
}

/** The number at the end of the generated MachineConfig's name. The operator takes the highest in use, plus one. */
function nextSuffix(role: string, { configs }: Draft): number {
  const prefix = `99-${role}-generated-kubelet`;
  const suffixes = [...configs.keys()]
    .filter((name) => name.startsWith(prefix))
    .map((name) => Number(name.slice(prefix.length + 1)) || 0);
  return Math.max(-1, ...suffixes) + 1;
}
