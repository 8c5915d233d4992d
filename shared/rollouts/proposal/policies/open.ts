import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { listOf, nameOf, section, text } from '../../../openshift/meta.ts';
import { listed } from '../../../text.ts';
import { remark } from '../../remark.ts';
import { isUnchanged } from '../apply.ts';
import { idOf, type Manifest, titleOf } from '../manifest.ts';
import type { Proposal } from '../present.ts';
import { type Contents, contentsOf, isAcm } from './contents.ts';

const isPolicy = (object: Manifest): boolean => isAcm(object, 'Policy', 'ConfigurationPolicy');
const isEmpty = (contents: Contents | undefined): boolean =>
  !!contents && contents.wanted.length + contents.forbidden.length === 0;

const remediationOf = ({ content }: Manifest): string =>
  String(JSON.stringify(content).match(/"remediationAction":"\w*"/g));
const isSameWish = (one: Manifest, other: Manifest): boolean =>
  isDeepStrictEqual({ ...one, origin: '' }, { ...other, origin: '' });

/** An object that the policy already asked for is no part of the change, unless the policy is enforced in another way. */
function newIn(contents: Contents, after: Manifest, before: Manifest | undefined): Contents {
  const earlier = (before && remediationOf(before) === remediationOf(after) && contentsOf(before)?.wanted) || [];
  return { ...contents, wanted: contents.wanted.filter((object) => !earlier.some((old) => isSameWish(old, object))) };
}

/**
 * Replaces each new or changed ACM policy by its new or changed objects. A policy that cannot be opened stays, and its cost is
 * unknown. An object that leaves a policy stays in the cluster, unless the policy prunes.
 */
export function withPoliciesOpened(proposal: Proposal): Proposal {
  const { objects, base = [] } = proposal;
  const policiesIn = (side: Manifest[]): Map<string, Manifest> =>
    new Map(side.filter(isPolicy).map((each) => [idOf(each), each]));
  const [earlier, later] = [policiesIn(base), policiesIn(objects)];
  const settled = new Set<string>();
  const opened: [Manifest, Contents][] = [];
  for (const id of new Set([...earlier.keys(), ...later.keys()])) {
    const [before, after] = [earlier.get(id), later.get(id)];
    const [was, is] = [before, after].map((policy) => policy && contentsOf(policy));
    const isDropped = (object: Manifest): boolean => !is?.wanted.some((each) => idOf(each) === idOf(object));
    const mayPrune =
      before &&
      (was ? was.prunes && was.wanted.some(isDropped) : /Delete(All|IfCreated)/.test(JSON.stringify(before.content)));
    // With two copies, it is not known which of them this cluster gets.
    if ((after && !is) || mayPrune || objects.filter((each) => idOf(each) === id).length > 1) continue;
    if (!(before && after && isUnchanged(before, after))) settled.add(id);
    if (after && is && settled.has(id) && !isEmpty(is)) opened.push([after, newIn(is, after, before)]);
  }
  for (const id of harmlessPlacements(objects, base)) settled.add(id);
  if (settled.size === 0) return proposal;

  const unopened = (side: Manifest[]): Manifest[] => side.filter((object) => !settled.has(idOf(object)));
  const message = `This answer holds when ACM enforces ${listed(
    opened.map(([policy]) => titleOf(policy)),
    3,
  )} on this cluster. Poolwarden does not check the placement, and its model of ACM has not been tested against ACM. With musthave, the old entries of a list stay beside the new ones. Only mustonlyhave replaces them.`;
  return {
    ...proposal,
    objects: [...unopened(objects), ...opened.flatMap(([, { wanted }]) => wanted)],
    // What is only in the base counts as deleted, if the cluster has it.
    base: [...unopened(base), ...opened.flatMap(([, { forbidden }]) => forbidden)],
    remarks: [
      ...proposal.remarks,
      ...(opened.length > 0 ? [remark('note', { kind: 'Policy', name: '' }, 'WhenEnforced', message)] : []),
    ],
    isConditional: opened.length > 0,
  };
}

const reference = { kind: text, name: text };
const binding = z.object({ placementRef: section(reference), subjects: listOf(z.object(reference)) });

/** The ids of the bindings that place only policies with nothing for the nodes, and of the new placements that only they use. */
function harmlessPlacements(objects: Manifest[], base: Manifest[]): string[] {
  const all = [...objects, ...base];
  const isHarmless = ({ kind, name }: { kind: string; name: string }): boolean => {
    const policies = all.filter((each) => isPolicy(each) && each.kind === kind && nameOf(each) === name);
    return policies.length > 0 && policies.every((each) => isEmpty(contentsOf(each)));
  };
  const bindings = all
    .filter((each) => isAcm(each, 'PlacementBinding'))
    .map((each) => ({ id: idOf(each), ...binding.safeParse(each.content).data }))
    .map(({ id, placementRef, subjects }) => ({
      id,
      placement: placementRef?.name,
      isFine: !!subjects?.length && subjects.every(isHarmless),
    }));
  const areFine = (found: typeof bindings): boolean => found.length > 0 && found.every(({ isFine }) => isFine);
  const placements = objects.filter(
    (each) => isAcm(each, 'Placement', 'PlacementRule') && !base.some((old) => idOf(old) === idOf(each)),
  );
  return [
    ...bindings.map(({ id }) => id).filter((id) => areFine(bindings.filter((each) => each.id === id))),
    ...placements.filter((each) => areFine(bindings.filter(({ placement }) => placement === nameOf(each)))).map(idOf),
  ];
}
