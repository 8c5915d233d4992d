import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { distinct, grouped, isTree, type Tree } from '../../data.ts';
import { groupOf, kindId, listOf, nameOf, section, text } from '../../openshift/meta.ts';
import { type Remark, remark } from '../../rollouts/remark.ts';
import { listed } from '../../text.ts';
import { isUnchanged } from '../apply.ts';
import { idOf, isSameValue, type Manifest, specOf, titleOf } from '../manifest.ts';
import type { Proposal } from '../present.ts';
import { type Contents, contentsOf, isAcm, isEmpty, isPolicy, type Wish } from './contents.ts';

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
  const twice = new Set([...grouped(objects, idOf)].flatMap(([id, copies]) => (copies.length > 1 ? id : [])));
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
    if ((after && !is) || mayPrune || twice.has(id)) continue;
    if (hasChanged(id) || released.has(id)) settled.add(id);
    const asked = released.has(id) ? [] : was?.wanted;
    if (after && is && settled.has(id) && !isEmpty(is)) opened.push([after, newIn(is, asked)]);
  }
  for (const id of harmlessDeliveries(objects, base)) settled.add(id);
  if (settled.size + released.size === 0) return proposal;

  const unopened = (side: Manifest[]): Manifest[] => side.filter((object) => !settled.has(idOf(object)));
  const titles = opened.map(([policy]) => titleOf(policy));
  const message = describeCondition(titles);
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

// What a policy does also depends on other objects: those that place it, roll it out, or that it waits for.

const reference = z.object({ kind: text, name: text });
type Reference = z.output<typeof reference>;
const binding = z.object({ placementRef: section(reference.shape), subjects: listOf(reference) });
const upgrade = z.object({ enable: z.boolean().default(true), managedPolicies: listOf(z.string()) });
const waiting = z.object({
  dependencies: listOf(reference),
  'policy-templates': listOf(
    z.object({
      extraDependencies: listOf(reference),
      objectDefinition: section({ metadata: section({ name: text }) }),
    }),
  ),
});

/** The names under which others can wait for a policy, and the names that it waits for. */
function linksOf(policy: Manifest): { names: string[]; awaited: string[] } {
  const { dependencies = [], 'policy-templates': templates = [] } = waiting.safeParse(specOf(policy)).data ?? {};
  return {
    names: [nameOf(policy), ...templates.map(({ objectDefinition }) => objectDefinition.metadata.name)],
    awaited: [...dependencies, ...templates.flatMap((each) => each.extraDependencies)].map(({ name }) => name),
  };
}

/** Returns a function that finds the policies which wait for some others, directly or through further ones. */
function dependantsAmong(objects: Manifest[]): (policies: Manifest[]) => Manifest[] {
  const waits = objects.filter(isPolicy).flatMap((policy) => linksOf(policy).awaited.map((name) => ({ name, policy })));
  const byName = grouped(waits, ({ name }) => name);
  const waitingFor = (policy: Manifest): Manifest[] =>
    linksOf(policy).names.flatMap((name) => byName.get(name)?.map((wait) => wait.policy) ?? []);
  return (policies) => {
    const found = new Set(policies.flatMap(waitingFor));
    // A loop over a Set also visits what is added on the way.
    for (const policy of found) for (const next of waitingFor(policy)) found.add(next);
    return [...found];
  };
}

/** The ids of the objects that decide where or when policies apply, and whose change brings nothing to the nodes. */
function harmlessDeliveries(objects: Manifest[], base: Manifest[]): string[] {
  const all = [...objects, ...base];
  const policiesByName = grouped(all.filter(isPolicy), (each) => `${each.kind}/${nameOf(each)}`);
  const dependantsOf = dependantsAmong(all);
  const isHarmless = ({ kind, name }: Reference): boolean => {
    const policies = policiesByName.get(`${kind}/${name}`) ?? [];
    return policies.length > 0 && [...policies, ...dependantsOf(policies)].every((each) => isEmpty(contentsOf(each)));
  };
  return [
    ...harmlessPlacements(objects, base, isHarmless),
    ...harmlessUpgrades(objects, base, isHarmless),
    ...clustersPlacedAlike(objects, base),
  ];
}

type IsHarmless = (policy: Reference) => boolean;

/** The bindings that place only policies with nothing for the nodes, and the new placements that only they use. */
function harmlessPlacements(objects: Manifest[], base: Manifest[], isHarmless: IsHarmless): string[] {
  const bindings = [...objects, ...base]
    .filter((each) => isAcm(each, 'PlacementBinding'))
    .map((each) => ({ id: idOf(each), ...binding.safeParse(each.content).data }))
    .map(({ id, placementRef, subjects }) => ({
      id,
      placement: placementRef?.name,
      isFine: !!subjects?.length && subjects.every(isHarmless),
    }));
  const areFine = (found: typeof bindings = []): boolean => found.length > 0 && found.every(({ isFine }) => isFine);
  const inBase = new Set(base.map(idOf));
  const placements = objects.filter((each) => isAcm(each, 'Placement', 'PlacementRule') && !inBase.has(idOf(each)));
  const byPlacement = new Map(
    [...grouped(bindings, ({ placement }) => placement)].map(([name, all]) => [name, areFine(all)]),
  );
  return [
    ...[...grouped(bindings, ({ id }) => id)].flatMap(([id, copies]) => (areFine(copies) ? id : [])),
    ...placements.filter((each) => byPlacement.get(nameOf(each))).map(idOf),
  ];
}

/** The ClusterGroupUpgrades that are deleted, are not enabled, or enforce only policies with nothing for the nodes. */
function harmlessUpgrades(objects: Manifest[], base: Manifest[], isHarmless: IsHarmless): string[] {
  const isUpgrade = ({ apiVersion, kind }: Manifest): boolean =>
    kind === 'ClusterGroupUpgrade' && groupOf(apiVersion) === 'ran.openshift.io';
  const startsNothing = (each: Manifest): boolean => {
    const spec = upgrade.safeParse(specOf(each)).data;
    // Its actions change the labels of clusters, and other templates may bring anything.
    const doesMore = ['actions', 'manifestWorkTemplates'].some((key) => key in specOf(each));
    const policies = spec?.managedPolicies.map((name) => ({ kind: 'Policy', name }));
    return spec?.enable === false || (!doesMore && !!policies?.every(isHarmless));
  };
  const starting = new Set(objects.filter((each) => isUpgrade(each) && !startsNothing(each)).map(idOf));
  return distinct([...objects, ...base].filter(isUpgrade).map(idOf)).filter((id) => !starting.has(id));
}

/** The ManagedClusters that keep all by which a placement picks them. */
function clustersPlacedAlike(objects: Manifest[], base: Manifest[]): string[] {
  const [before, after] = [base, objects].map((side) =>
    grouped(
      side.filter((each) => isAcm(each, 'ManagedCluster')),
      idOf,
    ),
  );
  const traitsOf = (copies: Manifest[] = []): unknown =>
    copies.map((each) => [labelsOf(each), specOf(each).taints, specOf(each).hubAcceptsClient]);
  return [...(after ?? [])]
    .filter(([id, copies]) => isDeepStrictEqual(traitsOf(copies), traitsOf(before?.get(id))))
    .map(([id]) => id);
}

const labelled = z.object({ metadata: z.object({ labels: z.unknown() }) });

/** A wrapper keeps its metadata in its content. */
function labelsOf({ content }: Manifest): unknown {
  return labelled.safeParse(content).data?.metadata.labels;
}

/** By `kindId`: the objects from which a cluster gets the labels and claims that placements select, and those values. */
const LABELLERS: Record<string, (spec: Tree) => unknown> = {
  'SiteConfig.ran.openshift.io': ({ clusters }) => [clusters].flat().map((each) => isTree(each) && each.clusterLabels),
  'ClusterInstance.siteconfig.open-cluster-management.io': (spec) => [spec.extraLabels, spec.clusterLabels],
  'ClusterClaim.cluster.open-cluster-management.io': ({ value }) => value,
};

const MAY_BE_PLACED_ANEW =
  'changes the labels or claims of a cluster, so other policies may now apply to it. Poolwarden cannot tell the cost.';

/** These kinds are otherwise not checked. A new one installs a cluster, and so reboots no node that runs. */
export function relabelledClusters({ objects, base = [] }: Proposal): Remark[] {
  return objects.flatMap((object) => {
    const labelsIn = LABELLERS[kindId(object)];
    const earlier = labelsIn && base.find((each) => idOf(each) === idOf(object));
    if (!earlier || isSameValue(labelsIn(specOf(earlier)), labelsIn(specOf(object)))) return [];
    const about = { kind: object.kind, name: nameOf(object) };
    return remark('warning', about, 'UnknownCost', `${titleOf(object)} ${MAY_BE_PLACED_ANEW}`);
  });
}

function describeCondition(titles: string[]): string {
  return (
    `This answer holds when ACM enforces ${listed(titles, 3)} on this cluster. ` +
    'Poolwarden does not check the placement, and its model of ACM has not been tested against ACM. With musthave, ' +
    'the old entries of a list stay beside the new ones. Only mustonlyhave replaces them.'
  );
}
