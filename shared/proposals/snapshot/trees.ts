import { isTree, type Tree } from '../../data.ts';

/**
 * A copy in which every text goes through `hide`, unless `readable` has its key, or the key of the map that it is in
 * followed by `.*`. Numbers, flags and the shape stay.
 *
 * @example
 * keepingOnly({ name: 'a', data: 'b' }, new Set(['name']), tokens.hide);
 */
export function keepingOnly(
  value: unknown,
  readable: Set<string>,
  hide: (text: string) => string,
  key = '',
  parent = '',
): unknown {
  if (Array.isArray(value)) return value.map((item) => keepingOnly(item, readable, hide, key, parent));
  if (isTree(value)) return mapFields(value, (name, field) => keepingOnly(field, readable, hide, name, key));
  return typeof value !== 'string' || readable.has(key) || readable.has(`${parent}.*`) ? value : hide(value);
}

/** A field for which `change` returns undefined is left out. */
export function mapFields(tree: Tree, change: (key: string, value: unknown) => unknown): Tree {
  const entries = Object.entries(tree).map(([key, value]) => [key, change(key, value)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function wordsOf(...lists: string[]): Set<string> {
  return new Set(lists.join(' ').trim().split(/\s+/));
}
