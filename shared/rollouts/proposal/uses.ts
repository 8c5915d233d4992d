import { nameOf } from '../../openshift/meta.ts';
import { type Remark, remark } from '../remark.ts';
import { knownKindOf } from './known-kinds.ts';
import { idOf, type Manifest, titleOf } from './manifest.ts';
import { isKustomization } from './named-paths.ts';

/** The objects of a proposal or of its base, and what each kustomization among them lists. */
export interface Side {
  objects: Manifest[];
  reach: Map<Manifest, Set<Manifest>>;
}

interface Uses {
  object: Manifest;
  copies: number;
  /** The kustomizations that list it, and that no other lists. */
  overlays: Set<string>;
}

/**
 * A folder may serve several clusters. An object that stays in the folder can still leave one of them, or reach a new
 * one, when a copy or an overlay changes. Poolwarden cannot tell which cluster that is.
 */
export function changedUses(proposal: Side, base: Side): Remark[] {
  const [after, before] = [usesIn(proposal), usesIn(base)];
  return [...after.byId].flatMap(([id, is]) => {
    const was = before.byId.get(id);
    if (!was) return [];
    const { object } = is;
    // A modelled object is compared with the cluster, so a new use of it has been judged already.
    const gains = knownKindOf(object)?.treatment !== 'modelled' && hasLost(is, was, before.overlays);
    if (!gains && !hasLost(was, is, after.overlays)) return [];
    const message = `${titleOf(object)} stays in the proposal, but a copy of it, or a kustomization that lists it, is ${gains ? 'new' : 'gone'}. Poolwarden cannot tell whether that concerns this cluster. Give what-if only this cluster's folder, or the output of: oc kustomize <folder>`;
    return remark('warning', { kind: object.kind, name: nameOf(object) }, 'UnknownCost', message);
  });
}

function hasLost(was: Uses, is: Uses, overlaysNow: Set<string>): boolean {
  const isDropped = [...was.overlays].some((name) => overlaysNow.has(name) && !is.overlays.has(name));
  return isDropped || is.copies < was.copies || is.overlays.size < was.overlays.size;
}

function usesIn({ objects, reach }: Side): { byId: Map<string, Uses>; overlays: Set<string> } {
  const byId = new Map<string, Uses>();
  for (const object of objects.filter((each) => knownKindOf(each) && !isKustomization(each))) {
    const copies = (byId.get(idOf(object))?.copies ?? 0) + 1;
    byId.set(idOf(object), { object, copies, overlays: new Set() });
  }
  const listed = new Set([...reach.values()].flatMap((reached) => [...reached]));
  const overlays = [...reach].filter(([kustomization]) => !listed.has(kustomization));
  for (const [overlay, reached] of overlays)
    for (const object of reached) byId.get(idOf(object))?.overlays.add(nameOf(overlay));
  return { byId, overlays: new Set(overlays.map(([overlay]) => nameOf(overlay))) };
}
