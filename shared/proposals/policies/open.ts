import { isDeepStrictEqual } from 'node:util';
import { remark } from '../../rollouts/remark.ts';
import { listed } from '../../text.ts';
import { isUnchanged } from '../apply.ts';
import { idOf, type Manifest, titleOf } from '../manifest.ts';
import type { Proposal } from '../present.ts';
import { type Contents, contentsOf, isEmpty, isPolicy, type Wish } from './contents.ts';
import { dependantsAmong, harmlessDeliveries } from './delivery.ts';

const isSameWish = (one: Wish, other: Wish): boolean =>
  isDeepStrictEqual({ ...one, origin: '' }, { ...other, origin: '' });

/** An object that the policy already asked for, on the same terms, is no part of the change. */
function newIn(contents: Contents, earlier: Wish[] = []): Contents {
  return {
    ...contents,
    wanted: contents.wanted.filter((object) => !earlier.some((old) => isSameWish(old, object))),
    // A snapshot may not have the object yet. Then only the earlier policy shows what its deletion takes away.
    forbidden: contents.forbidden.map((object) => earlier.find((old) => idOf(old) === idOf(object)) ?? object),
  };
}

/** ACM removes a ConfigurationPolicy that is renamed or has to wait, and that prunes its objects too. */
function isKept(wish: Wish, later: Wish[] = []): boolean {
  const holderOf = ({ terms }: Wish): unknown =>
    terms.map((each) => [each.name, each.dependencies, each.extraDependencies]);
  return later.some((each) => idOf(each) === idOf(wish) && isDeepStrictEqual(holderOf(each), holderOf(wish)));
}

/**
 * Replaces each new or changed ACM policy by its new or changed objects. A policy that cannot be opened stays, and its cost is
 * unknown. An object that leaves a policy stays in the cluster, unless the policy prunes. A policy that waits for a
 * changed one may now be enforced, so it counts as new.
 */
export function withPoliciesOpened(proposal: Proposal): Proposal {
  const { objects, base = [] } = proposal;
  const policiesIn = (side: Manifest[]): Map<string, Manifest> =>
    new Map(side.filter(isPolicy).map((each) => [idOf(each), each]));
  const [earlier, later] = [policiesIn(base), policiesIn(objects)];
  const hasChanged = (id: string): boolean => {
    const [before, after] = [earlier.get(id), later.get(id)];
    return !(before && after && isUnchanged(before, after));
  };
  const changed = [...earlier, ...later].filter(([id]) => hasChanged(id)).map(([, policy]) => policy);
  const released = new Set(dependantsAmong(objects)(changed).map(idOf));
  const settled = new Set<string>();
  const opened: [Manifest, Contents][] = [];
  for (const id of new Set([...earlier.keys(), ...later.keys()])) {
    const [before, after] = [earlier.get(id), later.get(id)];
    const [was, is] = [before, after].map((policy) => policy && contentsOf(policy));
    const isDropped = (wish: Wish): boolean => !isKept(wish, is?.wanted);
    const mayPrune =
      before &&
      (was ? was.prunes && was.wanted.some(isDropped) : /Delete(All|IfCreated)/.test(JSON.stringify(before.content)));
    // With two copies, it is not known which of them this cluster gets.
    if ((after && !is) || mayPrune || objects.filter((each) => idOf(each) === id).length > 1) continue;
    if (hasChanged(id) || released.has(id)) settled.add(id);
    const asked = released.has(id) ? [] : was?.wanted;
    if (after && is && settled.has(id) && !isEmpty(is)) opened.push([after, newIn(is, asked)]);
  }
  for (const id of harmlessDeliveries(objects, base)) settled.add(id);
  if (settled.size + released.size === 0) return proposal;

  const unopened = (side: Manifest[]): Manifest[] => side.filter((object) => !settled.has(idOf(object)));
  const message = `This answer holds when ACM enforces ${listed(
    opened.map(([policy]) => titleOf(policy)),
    3,
  )} on this cluster. Poolwarden does not check the placement, and its model of ACM has not been tested against ACM. With musthave, the old entries of a list stay beside the new ones. Only mustonlyhave replaces them.`;
  return {
    ...proposal,
    objects: [...unopened(objects), ...opened.flatMap(([, { wanted }]) => wanted)],
    // What is only in the base counts as deleted, if the cluster has it.
    base: [
      ...unopened(base).filter((object) => !released.has(idOf(object))),
      ...opened.flatMap(([, { forbidden }]) => forbidden),
    ],
    remarks: [
      ...proposal.remarks,
      ...(opened.length > 0 ? [remark('note', { kind: 'Policy', name: '' }, 'WhenEnforced', message)] : []),
    ],
    isConditional: opened.length > 0,
  };
}
