import { MCO } from '../../openshift/core.ts';
import { nameOf } from '../../openshift/meta.ts';
import { isCustom, type Pool, Pools, ROLE } from '../../openshift/pools.ts';
import { inRelease } from '../../openshift/release-table.ts';
import { mcoMatches } from '../../openshift/selectors.ts';
import type { Reason } from '../../reasons.ts';
import type { Rollout } from '../../rollouts/health.ts';
import { hasBadMaxUnavailable } from '../../rollouts/node-order.ts';
import { aboutPool, type Remark, remark } from '../../rollouts/remark.ts';
import { unitsOf } from '../../rollouts/render/ignition-schema.ts';
import {
  describeKubeletLoss,
  kubeletLossOf,
  lossBySelector,
  selectsBuiltInRole,
  startsKubelet,
} from '../../rollouts/stalls/lost-kubelet.ts';
import { clip, listed } from '../../text.ts';
import { type Consequence, describeEdit, estimated, noted, refused, warned } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { changedSpecFields, isSameValue, parseAs, specOf } from '../manifest.ts';
import { areNodesKnown } from '../present.ts';
import type { RenderedPool } from '../render-pool.ts';
import { kubeletOwnerOf } from './generated-config.ts';
import { poolSelectorOf } from './pool-config.ts';

/** The fields of a pool's spec whose effect is worked out elsewhere, or that do not affect a node's config. */
const UNDERSTOOD = [
  'configuration',
  'paused',
  'maxUnavailable',
  'nodeSelector',
  'machineConfigSelector',
  'pinnedImageSets',
];

/** Puts the pool into the draft. The cost of a new selector is found when each pool is rendered. */
export function judgePoolEdit(edit: Edit, draft: Draft): Consequence[] {
  const { name, after } = edit;
  const old = draft.pools.get(name);
  if (after) {
    const { metadata, spec, status } = parseAs(Pools.schema, after);
    const configuration = old?.spec.configuration ?? { name: '', source: [] };
    // A manifest has no record of who paused the pool, so the cluster's own is kept.
    const managedFields = old?.metadata.managedFields ?? metadata.managedFields;
    draft.pools.set(name, {
      ...old,
      metadata: { ...metadata, managedFields },
      spec: { ...spec, configuration },
      status: old?.status ?? status,
    });
  } else draft.pools.delete(name);

  return [...badMaxUnavailable(edit, draft), ...whatChanges(edit, old), ...unknownCosts(edit, old, draft)];
}

function badMaxUnavailable(edit: Edit, { pools }: Draft): Consequence[] {
  const pool = pools.get(edit.name);
  if (!pool || !hasBadMaxUnavailable(pool)) return [];
  return [refused(edit, [edit.name], 'BadMaxUnavailable', describeBadMaxUnavailable(edit, pool))];
}

function whatChanges(edit: Edit, old: Pool | undefined): Consequence[] {
  const { name, before, after } = edit;
  const note = (reason: Reason, message: string): Consequence => noted(edit, [name], reason, message);
  if (!after)
    return [
      note('PoolDeleted', `The proposal deletes pool ${name}. Its nodes move to any other pool that selects them.`),
    ];
  if (!old) return [warned(edit, [name], 'PoolCreated', describeNewPool(name))];
  const changed = changedSpecFields(before, after);
  const notes: Consequence[] = [];
  if (!!specOf(after).paused !== old.spec.paused)
    notes.push(note('PauseChanged', `The proposal ${old.spec.paused ? 'unpauses' : 'pauses'} pool ${name}.`));
  const [was, is] = [before, after].map((pool) => clip(JSON.stringify(specOf(pool).maxUnavailable ?? 1), 20));
  if (was !== is)
    notes.push(note('MaxUnavailableChanged', `The maxUnavailable of pool ${name} changes from ${was} to ${is}.`));
  for (const field of changed.filter((key) => key.endsWith('Selector')))
    notes.push(
      note('SelectorChanged', `The ${field} of pool ${name} ${specOf(after)[field] ? 'changes' : 'is removed'}.`),
    );
  return notes;
}

function unknownCosts(edit: Edit, old: Pool | undefined, draft: Draft): Consequence[] {
  const { name, before, after } = edit;
  const changed = changedSpecFields(before, after);
  const consequences: Consequence[] = [];
  const unknown = (pools: string[], message: string): void =>
    void consequences.push(estimated(edit, pools, { cost: 'unknown' }, message));
  for (const field of after ? changed.filter((key) => !UNDERSTOOD.includes(key)) : [])
    unknown([name], `Poolwarden does not know what a change of spec.${field} costs pool ${name}.`);
  const followers = name === 'worker' && changed.includes('osImageStream') ? followersOfWorker(draft) : [];
  if (followers.length > 0)
    unknown(followers, 'The OS stream of pool worker changes, and a pool without its own follows it.');
  const ofWorker = [...draft.configs.values()].filter(({ metadata }) => metadata.labels[ROLE] === 'worker');
  const hidden = after && !old ? ofWorker.flatMap((config) => kubeletOwnerOf(config) ?? []) : [];
  if (hidden.length > 0) unknown([name], describeHiddenSettings(name, hidden));
  if (after && changesGeneratedConfigs(edit, draft)) unknown([name], describeNewLabels(name));
  if (changed.includes('nodeSelector') && !areNodesKnown(draft.present)) unknown(everyPool(draft), LACKS_NODES);
  return consequences;
}

function followersOfWorker({ pools, presentConfigs }: Draft): string[] {
  const follows = (pool: Pool): boolean =>
    isCustom(pool) &&
    !pool.spec.osImageStream &&
    inRelease(presentConfigs.get(pool.spec.configuration.name), 'inheritsOsStream') !== false;
  return [...pools.values()].filter(follows).map(nameOf);
}

/**
 * Whether the pool's new labels may change which of the existing KubeletConfigs and ContainerRuntimeConfigs select it.
 */
function changesGeneratedConfigs({ before, after }: Edit, { present }: Draft): boolean {
  if (!after || isSameValue(before?.metadata.labels, after.metadata.labels)) return false;
  const kinds = ['KubeletConfig', 'ContainerRuntimeConfig'];
  if (before && kinds.some((kind) => !present.completeKinds.has(`${kind}.${MCO}`))) return true;
  return [...present.objects.values()]
    .filter(({ kind }) => kinds.includes(kind))
    .map(poolSelectorOf)
    .some(
      (selector) =>
        (!!before && mcoMatches(selector, before.metadata.labels)) !== mcoMatches(selector, after.metadata.labels),
    );
}

/**
 * The blocker for a pool whose nodes would lose the kubelet, whatever edit causes that. `model` is the pool whose
 * config they have today. A pool with no nodes is blocked too, because nothing checks the label that later adds one.
 */
export function lostKubelet(
  pool: Pool,
  model: Pool,
  { target, result, rendering, failures }: RenderedPool,
  change: Rollout['change'],
): Remark[] {
  if (failures.length > 0) return [];
  const starts = [target, ...(change?.pending.journeys.map(({ start }) => start) ?? [])];
  // The selectors show this even where a dump lacks too much to render the pool exactly.
  const dropsRole = !!rendering && selectsBuiltInRole(model) && !selectsBuiltInRole(pool);
  const isLostBySelector = dropsRole && !startsKubelet(unitsOf(rendering.spec.config));
  const loss = isLostBySelector ? lossBySelector(pool) : kubeletLossOf(pool, starts, result ?? target);
  return loss ? [remark('blocker', aboutPool(nameOf(pool)), 'KubeletWillNotStart', describeKubeletLoss(loss))] : [];
}

function describeBadMaxUnavailable(edit: Edit, pool: Pool): string {
  return (
    `${describeEdit(edit)} has the text ${clip(JSON.stringify(pool.spec.maxUnavailable), 40)} as its maxUnavailable. ` +
    'The cluster accepts that, but no node of the pool would update again. Write a number without quotes, ' +
    'or a percentage such as 10%.'
  );
}

function describeNewPool(name: string): string {
  return (
    `Pool ${name} is new. Some time later, the Machine Config Operator generates a kubelet.conf for this pool. ` +
    'That file replaces the kubelet.conf of pool worker, and lacks the settings from the KubeletConfigs and the ' +
    `latency profile of pool worker. If there are such settings, the nodes of pool ${name} reboot at that time.`
  );
}

function describeHiddenSettings(name: string, hidden: string[]): string {
  return (
    `KubeletConfig ${listed(hidden, 3)} of pool worker will stop applying to the nodes of pool ${name}, ` +
    'once that pool gets its own kubelet.conf. The nodes then lose those settings and reboot. ' +
    'To keep the settings, repeat them in a KubeletConfig for the new pool.'
  );
}

function describeNewLabels(name: string): string {
  return (
    `The proposed labels of pool ${name} may change which KubeletConfigs and ContainerRuntimeConfigs select the ` +
    'pool, so the cost is unknown.'
  );
}

const LACKS_NODES =
  'The dump lacks some or all nodes, so Poolwarden cannot tell which nodes would move to another pool. ' +
  'Add the output of: oc get nodes -o yaml';
