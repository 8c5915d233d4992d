import { decodeText } from '../../shared/data.ts';
import { isPolicy } from '../../shared/proposals/policies/contents.ts';
import { type Remark, remark } from '../../shared/rollouts/remark.ts';
import { firstFew } from '../files/warnings.ts';
import type { ReadFile } from './read-files.ts';

export const NO_OBJECT = { kind: '', name: '' };

/** For a part of the change that was not checked, which makes the cost unknown. */
export function skipped(message: string): Remark {
  return remark('warning', NO_OBJECT, 'InputSkipped', message);
}

/**
 * Accounts for the files that gave no objects, or not all of theirs. Such a file is harmless only if nothing in it can
 * reach a node, or if the change leaves it as it is. Every other one gets the remark `InputSkipped`, which makes the cost
 * unknown. The objects themselves are accounted for by `editsOf`. A changed file that cannot be parsed is an error.
 */
export function accountFor(proposed: ReadFile[], base: ReadFile[]): Remark[] {
  const isSame = sameIn(proposed, base);
  const broken = proposed.find((file) => file.error && !isSame(file));
  if (broken) throw broken.error;

  // A template that has not changed may still take its values from a file that has.
  const values = [...proposed, ...base].find(
    (file) => file.mayHoldValues && file.objects.length === 0 && !isSame(file),
  );
  // A file that was not opened may have a policy that waits for a changed one.
  const policy = [...proposed, ...base].find((file) => !isSame(file) && file.objects.some(isPolicy));
  const sourceFor = (file: ReadFile): ReadFile | undefined => values ?? (file.mark ? policy : undefined);
  const isExcused = (file: ReadFile): boolean => isSame(file) && !(sourceFor(file) && file.mayConcernNodes);
  const doubtsIn = (side: ReadFile[], candidates = side): string[] => {
    const judged = new Set(
      side.filter(({ objects, doubt }) => objects.length > 0 && !doubt).map(({ digest }) => digest),
    );
    return candidates
      .filter((file) => (file.doubt || (file.error && isSame(file))) && !isExcused(file) && !judged.has(file.digest))
      .map((file) => (isSame(file) ? describeTemplate(file, sourceFor(file)) : `${file.origin} ${file.doubt}`));
  };
  const ofBase = base.filter((file) => !isSame(file));
  return [
    ...firstFew([...doubtsIn(proposed), ...doubtsIn(base, ofBase)]).map(skipped),
    ...ofBase.filter(({ error }) => error).map((file) => onBrokenBase(file, proposed)),
  ];
}

/** A file that was named itself is never taken for unchanged, because two failed commands leave the same output. */
export function sameIn(proposed: ReadFile[], base: ReadFile[]): (file: ReadFile) => boolean {
  const idOf = ({ place, digest }: ReadFile): string => `${place} ${digest}`;
  const sides = [proposed, base].map((side) => new Set(side.map(idOf)));
  return (file) => !!file.top && !!file.digest && sides.every((ids) => ids.has(idOf(file)));
}

/** The base only shows what is deleted. So a repair passes if it keeps every name that the broken file has. */
function onBrokenBase(broken: ReadFile, proposed: ReadFile[]): Remark {
  const names = namesIn(broken);
  const kept = new Set(proposed.filter(({ place }) => place === broken.place).flatMap(namesIn));
  const problem = `A file of the base cannot be read. ${broken.error?.message.replace(/\.?$/, '.')}`;
  return names.length > 0 && names.every((name) => kept.has(name))
    ? remark('warning', NO_OBJECT, 'BasePresumed', `${problem} This answer assumes that the proposal only repairs it.`)
    : skipped(`${problem} So it is unknown which of its objects the proposal deletes.`);
}

export function namesIn({ bytes = Buffer.alloc(0) }: ReadFile): string[] {
  return [...decodeText(bytes).matchAll(/\bname"?: *["']?([\w.-]+)/g)].map(([, name = '']) => name);
}

function describeTemplate(file: ReadFile, values: ReadFile | undefined): string {
  return (
    `${file.origin} may be a template, and ${values?.origin}, from which it may take values, has changed. ` +
    'Give what-if the objects that are made from it.'
  );
}
