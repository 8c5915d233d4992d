import { dirname, relative } from 'node:path';
import { nameOf } from '../openshift/meta.ts';
import { type Remark, remark } from '../rollouts/remark.ts';
import { knownKindOf } from './known-kinds.ts';
import { idOf, type Manifest, titleOf } from './manifest.ts';
import { isKustomization, type ProposalFile } from './tool-inputs.ts';

/** The objects of a proposal or of its base, and what each kustomization among them lists. */
export interface Side {
  files: ProposalFile[];
  objects: Manifest[];
  reach: Map<Manifest, Set<Manifest>>;
}

interface Uses {
  object: Manifest;
  copies: number;
  /** The kustomizations that list it, and that no other lists. */
  overlays: Set<string>;
  /** The folders from which it is applied: those of its overlays, or else its own. The folder that was named is ''. */
  folders: Set<string>;
  /** The folders of all kustomizations that list it, also of those that another lists. */
  listedIn: Set<string>;
}

/**
 * A folder may serve several clusters. An object that stays in the folder can still leave one of them, or reach a new
 * one, when a copy, an overlay or its folder changes. Poolwarden cannot tell which cluster that is.
 */
export function changedUses(proposal: Side, base: Side): Remark[] {
  const [after, before] = [usesIn(proposal), usesIn(base)];
  return [...after.byId].flatMap(([id, is]) => {
    const was = before.byId.get(id);
    if (!was) return [];
    const { object } = is;
    // A modelled object is compared with the cluster, so a new use of it has been judged already.
    const isJudged = knownKindOf(object)?.treatment === 'modelled';
    const gains = !isJudged && hasLost(is, was, before.overlays);
    const unknown = (what: string): Remark =>
      remark('warning', { kind: object.kind, name: nameOf(object) }, 'UnknownCost', `${titleOf(object)} ${what}`);
    if (gains || hasLost(was, is, after.overlays)) return unknown(onChangedCopy(gains ? 'new' : 'gone'));
    const hasMoved = [...was.folders].some((folder) => !is.folders.has(folder) && !is.listedIn.has(folder));
    // The folder that was named is taken to be applied, so an object that moves there does not leave the cluster.
    return hasMoved && !(isJudged && is.folders.has('')) ? unknown(MOVES) : [];
  });
}

const MOVES =
  'moves to another folder or file ending, and Poolwarden cannot tell whether this cluster gets both. By default, ' +
  'Argo CD and oc apply skip subfolders, and every ending but .yaml, .yml and .json. Name each folder that is ' +
  'applied, in place of their parent, or list the files in a kustomization.';

function onChangedCopy(change: string): string {
  return (
    `stays in the proposal, but a copy of it, or a kustomization that lists it, is ${change}. ` +
    "Poolwarden cannot tell whether that concerns this cluster. Give what-if only this cluster's folder, " +
    'or the output of: oc kustomize <folder>'
  );
}

function hasLost(was: Uses, is: Uses, overlaysNow: Set<string>): boolean {
  const isDropped = [...was.overlays].some((name) => overlaysNow.has(name) && !is.overlays.has(name));
  return isDropped || is.copies < was.copies || is.overlays.size < was.overlays.size;
}

function usesIn({ files, objects, reach }: Side): { byId: Map<string, Uses>; overlays: Set<string> } {
  const byId = new Map<string, Uses>();
  // Argo CD and oc apply pass over a file with any other ending, so such a file is like a folder of its own.
  const homeOf = (origin: string): string =>
    /(\.ya?ml|\.json|\/Kustomization)$/.test(origin) ? dirname(origin) : origin;
  const folders = new Map(files.map(({ origin, top }) => [origin, top ? relative(top, homeOf(origin)) : '']));
  const folderOf = ({ origin = '' }: Manifest): string => folders.get(origin) ?? '';
  for (const object of objects.filter((each) => knownKindOf(each) && !isKustomization(each))) {
    const { copies = 0, folders: others = [] } = byId.get(idOf(object)) ?? {};
    const uses = { copies: copies + 1, overlays: new Set<string>(), folders: new Set([...others, folderOf(object)]) };
    byId.set(idOf(object), { object, ...uses, listedIn: new Set() });
  }
  const listed = new Set([...reach.values()].flatMap((reached) => [...reached]));
  const overlays = [...reach].filter(([kustomization]) => !listed.has(kustomization));
  for (const [overlay, reached] of overlays)
    for (const uses of [...reached].flatMap((object) => byId.get(idOf(object)) ?? [])) {
      if (uses.overlays.size === 0) uses.folders.clear();
      uses.overlays.add(nameOf(overlay));
      uses.folders.add(folderOf(overlay));
    }
  for (const [kustomization, reached] of reach)
    for (const object of reached) byId.get(idOf(object))?.listedIn.add(folderOf(kustomization));
  return { byId, overlays: new Set(overlays.map(([overlay]) => nameOf(overlay))) };
}
