import { isDeepStrictEqual } from 'node:util';
import { nameOf } from '../../../shared/openshift/meta.ts';
import { mayConcernNodes } from '../../../shared/proposals/embedded.ts';
import { BUTANE, knownKindOf } from '../../../shared/proposals/known-kinds.ts';
import { idOf, type Manifest, titleOf } from '../../../shared/proposals/manifest.ts';
import { isKustomization } from '../../../shared/proposals/tool-inputs.ts';
import { type Remark, remark } from '../../../shared/rollouts/remark.ts';
import { listed } from '../../../shared/text.ts';
import { NO_OBJECT, namesIn, skipped } from '../account.ts';
import { type BuiltOverlay, type ReadSide, readPlainFiles } from '../read-files.ts';
import { textOf } from './inputs.ts';

export interface Compared {
  /** Set if there are only overlays, and nothing that they read has changed. */
  isUntouched: boolean;
  /** The objects of the base that may be taken to be applied. */
  base: Manifest[];
  /** What a base that does not build lists and lacks, and the proposal no longer lists. */
  dropped: string[];
  remarks: Remark[];
}

/** What the overlays of the two sides say about each other. It throws if a changed one does not build. */
export function compareOverlays(after: ReadSide, before: ReadSide | undefined): Compared {
  const earlier = before?.overlays ?? [];
  const isSame = (one: BuiltOverlay, others: BuiltOverlay[]): boolean =>
    others.some((other) => isDeepStrictEqual(essenceOf(one), essenceOf(other)));
  const broken = after.overlays.find((each) => each.failure && !isSame(each, earlier));
  if (broken) throw broken.failure;

  const butaneOf = ({ objects }: ReadSide): unknown =>
    objects.filter(({ kind }) => kind === BUTANE.kind).map(({ content }) => content);
  const isUntouched =
    !!before &&
    after.overlays.length > 0 &&
    after.unbuilt.length + before.unbuilt.length === 0 &&
    isDeepStrictEqual(after.overlays.map(essenceOf), earlier.map(essenceOf)) &&
    isDeepStrictEqual(butaneOf(after), butaneOf(before));

  const failed = earlier.filter((each) => each.failure && !isSame(each, after.overlays));
  const borrowed = earlier.flatMap(({ finder }) => finder.borrowed.map((path) => finder.nameOf(path)));
  // A tool may have made an ignored file from one that has changed, so its copy does not show what was applied.
  const isDoubtful = earlier.some(({ finder }) =>
    [...finder.realPaths].some(
      (path) => finder.borrowed.some((top) => path.startsWith(top)) && mayConcernNodes(textOf(path)),
    ),
  );
  const proposed = new Set(after.objects.map(idOf));
  const names = new Set(after.overlays.flatMap(({ finder }) => Object.keys(finder.all)));
  return {
    isUntouched,
    base: (before?.objects ?? []).filter((object) => !isDoubtful || !proposed.has(idOf(object))),
    dropped: failed.flatMap(({ missing, finder }) => missing.filter((path) => !names.has(finder.nameOf(path)))),
    remarks: [
      ...after.overlays.filter(({ failure }) => failure || isUntouched).map(onUntouched),
      ...failed.flatMap((overlay) => onBrokenBase(overlay, after)),
      ...(borrowed.length > 0 ? [presumed(describeBorrowed(borrowed))] : []),
    ],
  };
}

/** The same on both sides only if nothing that the overlay reads has changed. */
function essenceOf({ finder, output }: BuiltOverlay): unknown {
  return [finder.all, output, finder.borrowed];
}

const presumed = (message: string): Remark => remark('warning', NO_OBJECT, 'BasePresumed', message);

function onUntouched({ origin, failure }: BuiltOverlay): Remark {
  const rest = failure
    ? 'It does not build, with or without the change.'
    : 'To compare it with the cluster, leave out the base.';
  return remark('note', NO_OBJECT, 'NoEffect', `No file that ${origin} reads has changed. ${rest}`);
}

/** Only the base shows what is deleted, so its files are searched for objects that the proposal lacks. */
function onBrokenBase({ failure, resources }: BuiltOverlay, after: ReadSide): Remark[] {
  const kept = new Set(after.objects.map(titleOf));
  const keptNames = new Set([...after.objects.map(nameOf), ...after.files.flatMap(namesIn)]);
  const gone = readPlainFiles(resources).flatMap((file) =>
    file.error && file.mayConcernNodes
      ? namesIn(file).filter((name) => !keptNames.has(name))
      : file.objects
          .filter((object) => knownKindOf(object) && !isKustomization(object))
          .map(titleOf)
          .filter((title) => !kept.has(title)),
  );
  return [
    presumed(`The base does not build, so the proposal is compared with the cluster. ${failure?.message}`),
    ...(gone.length > 0 ? [skipped(describeGone(gone))] : []),
  ];
}

function describeGone(gone: string[]): string {
  return (
    `The base has ${listed(gone, 3)}, which the proposal may delete. To check that, leave out the base and ` +
    'use --delete. Or repair the build in a change of its own.'
  );
}

function describeBorrowed(names: string[]): string {
  return `Git ignores ${listed(names, 3)}, which the build reads. This answer assumes that it is unchanged.`;
}
