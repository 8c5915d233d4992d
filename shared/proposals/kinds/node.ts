import { distinct } from '../../data.ts';
import { ifKnown } from '../../errors.ts';
import { SRIOV_STATE } from '../../gates/others.ts';
import type { Node } from '../../openshift/core.ts';
import { kindId, nameOf } from '../../openshift/meta.ts';
import { nodesOf, type Pool } from '../../openshift/pools.ts';
import { onceApplied } from '../apply.ts';
import { type Consequence, unknownBecause } from '../consequences.ts';
import { type Draft, everyPool } from '../draft.ts';
import type { Edit } from '../edits.ts';
import { SELECTING_NODES } from '../known-kinds.ts';
import { changedKeys, lastAppliedOf } from '../manifest.ts';
import { changedFields } from './fields.ts';
import { describeUnlisted, onHarmless } from './settings.ts';

/** These labels mean something to an operator, even if no object that Poolwarden has seen selects by them. */
const OF_OPERATORS = /^node-role\.kubernetes\.io\/|^(machineconfiguration|tuned)\.openshift\.io\/|sriov|kata/;

/** Gives the node its new labels in the draft, from which `membershipOf` finds its pool. Undefined for a deletion. */
export function judgeNode(edit: Edit, draft: Draft): Consequence[] | undefined {
  const { after: proposed, inBase, name } = edit;
  if (!proposed) return undefined;
  const live = draft.nodes.get(name);
  if (!live) return [unknownBecause(edit, everyPool(draft), 'Poolwarden has not seen such a node in the cluster')];
  const node = { ...live, metadata: onceApplied(proposed, { ...proposed, metadata: live.metadata }, inBase).metadata };
  draft.nodes.set(name, node);

  // The node may have the base's labels by now, and only those.
  const presumed =
    draft.present.mayBeOld && inBase ? onceApplied(inBase, { ...inBase, metadata: live.metadata }, proposed) : live;
  const [from, to] = [live, node].map((each) => poolOf(each, draft));
  const pools = [...draft.pools.values()];
  const explained = from === to ? [] : [from, to].map((pool) => pool?.spec.nodeSelector);
  const labels = [live, presumed].flatMap(({ metadata }) => changedKeys(metadata.labels, node.metadata.labels));
  const isInDoubt = ![from, to].includes(poolOf(presumed, draft));
  const earlier = inBase?.content ?? { spec: lastAppliedOf(live)?.spec };
  const fields = changedFields(kindId(proposed), earlier, proposed.content);
  const isWaiting = draft.present.pools.some(({ pool, rollout }) => isSame(pool, from) && ifKnown(rollout)?.change);
  const unlisted = [
    ...labels.filter((key) => isInDoubt || isSelectedBy(key, live, explained, draft)),
    ...changedKeys((inBase ?? live).metadata.annotations, (inBase ? proposed : node).metadata.annotations).filter(
      (key) => key.includes('openshift.io/'),
    ),
    // A node that becomes schedulable no longer holds the others back.
    ...fields
      .filter(({ path, is, cost }) => cost !== 'harmless' || (path === 'spec.unschedulable' && !is && isWaiting))
      .map(({ path }) => path),
    ...(proposed.isMerged === false ? ['spec'] : []),
  ];
  const reached = pools.filter((pool) => pool === from || pool === to).map(nameOf);
  if (unlisted.length > 0) return [unknownBecause(edit, reached, describeUnlisted(distinct(unlisted)))];
  const harmless = [...distinct(labels).map((path) => ({ path })), ...fields];
  return from === to && harmless.length > 0 ? [onHarmless(edit, harmless)] : [];
}

const isSame = (one: Pool, other: Pool | undefined): boolean => nameOf(one) === other?.metadata.name;

function poolOf(node: Node, draft: Draft): Pool | undefined {
  const pools = [...draft.pools.values()];
  return pools.find((pool) => nodesOf(pool, pools, [node]).length > 0);
}

/** Whether something may act on this label. `explained` has the selectors of the pools between which the node moves. */
function isSelectedBy(key: string, node: Node, explained: unknown[], draft: Draft): boolean {
  const isIn = (value: unknown): boolean =>
    [key, draft.present.asHidden(key)].some((text) => JSON.stringify(value).includes(JSON.stringify(text)));
  const selecting = [...draft.believed, ...draft.remaining].filter(({ kind }) => SELECTING_NODES.includes(kind));
  const has = (wanted: string): boolean => selecting.some(({ kind, origin }) => kind === wanted && !origin);
  // The config of a pool already has what its PerformanceProfile and its Tuned ask for.
  if (isIn(explained)) return selecting.some(({ kind, content }) => kind.startsWith('Sriov') && isIn(content));
  const hasUnseenTuned = !has('Tuned') && [...draft.presentConfigs.keys()].some((name) => name.startsWith('50-nto-'));
  const hasUnseenPolicy = !has('SriovNetworkNodePolicy') && SRIOV_STATE in node.metadata.annotations;
  return OF_OPERATORS.test(key) || hasUnseenTuned || hasUnseenPolicy || selecting.some(({ content }) => isIn(content));
}
