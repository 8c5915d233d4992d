import { decodeText, distinct } from '../../shared/data.ts';
import { type Remark, remark } from '../../shared/rollouts/remark.ts';
import { firstFew } from '../files/warnings.ts';
import type { ReadFile } from './read-files.ts';

const NO_OBJECT = { kind: '', name: '' };

/**
 * Accounts for the files that gave no objects, or not all of theirs. Such a file is harmless only if nothing in it can
 * reach a node, or if the change leaves it as it is. Every other one gets the remark `InputSkipped`, which makes the cost
 * unknown. The objects themselves are accounted for by `editsOf`.
 */
export function accountFor(proposed: ReadFile[], base: ReadFile[]): Remark[] {
  const inBoth = (file: ReadFile): boolean =>
    [proposed, base].every((side) => side.some(({ place, digest }) => place === file.place && digest === file.digest));
  const isCopy = (file: ReadFile, side: ReadFile[]): boolean =>
    side.some(({ digest, objects, doubt }) => digest === file.digest && objects.length > 0 && !doubt);
  const doubtsIn = (side: ReadFile[]): string[] =>
    side
      .filter((file) => file.doubt && !(file.digest && ((file.top && inBoth(file)) || isCopy(file, side))))
      .map(({ origin, doubt }) => `${origin} ${doubt}`);
  const skipped = firstFew(distinct([...doubtsIn(proposed), ...doubtsIn(base)]));
  return [
    ...skipped.map((message) => remark('warning', NO_OBJECT, 'InputSkipped', message)),
    ...base.filter(({ error }) => error).map((broken) => onBrokenBase(broken, proposed)),
  ];
}

/** The base only shows what is deleted. So a repair passes if it keeps every name that the broken file has. */
function onBrokenBase(broken: ReadFile, proposed: ReadFile[]): Remark {
  const names = namesIn(broken);
  const kept = new Set(proposed.filter(({ place }) => place === broken.place).flatMap(namesIn));
  const problem = `A file of the base cannot be read. ${broken.error?.message.replace(/\.?$/, '.')}`;
  return names.length > 0 && names.every((name) => kept.has(name))
    ? remark('warning', NO_OBJECT, 'BasePresumed', `${problem} This answer assumes that the proposal only repairs it.`)
    : remark(
        'warning',
        NO_OBJECT,
        'InputSkipped',
        `${problem} So it is unknown which of its objects the proposal deletes.`,
      );
}

function namesIn({ bytes = Buffer.alloc(0) }: ReadFile): string[] {
  return [...decodeText(bytes).matchAll(/\bname"?: *["']?([\w.-]+)/g)].map(([, name = '']) => name);
}
