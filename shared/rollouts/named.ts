import { listed } from '../text.ts';

/** Such as "node w-0" or "nodes w-0, w-1". `noun` is the singular. */
export function named(noun: string, names: string[], most: number): string {
  return `${noun}${names.length === 1 ? '' : 's'} ${listed(names, most)}`;
}
