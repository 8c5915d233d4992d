/** A JSON object. */
export type Tree = Record<string, unknown>;

export function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Drops nulls, empty objects and empty lists. It keeps "", false and 0. */
export function compact(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => compact(item) ?? {}) : undefined;
  if (!isTree(value)) return value ?? undefined;
  const fields = Object.entries(value)
    .map(([key, field]) => [key, compact(field)])
    .filter(([, field]) => field !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** Every value that is no object, by its dotted path. A list counts as one value. */
export function leavesOf(tree: Tree, prefix = ''): [string, unknown][] {
  return Object.entries(tree).flatMap(([key, value]): [string, unknown][] =>
    isTree(value) ? leavesOf(value, `${prefix}${key}.`) : [[`${prefix}${key}`, value]],
  );
}

/** A copy in which each key, at any depth, is replaced by what `rename` gives. Undefined drops the field. */
export function withKeys(value: unknown, rename: (key: string, tree: Tree) => string | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => withKeys(item, rename));
  if (!isTree(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => {
      const name = rename(key, value);
      return name === undefined ? [] : [[name, withKeys(field, rename)]];
    }),
  );
}
