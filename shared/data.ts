import { createHash } from 'node:crypto';

export function distinct<T>(items: T[]): T[] {
  return [...new Set(items)];
}

/** In the order in which each key first appears. */
export function grouped<T, Key>(items: T[], keyFor: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyFor(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Does the work once for each object, and keeps the result for as long as the object lives. */
export function remembering<Key extends object, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as Value;
  };
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 20);
}

/** Undefined where the text is no JSON. */
export function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

/** UTF-8 or UTF-16, with or without a byte-order mark. YAML and JSON begin in ASCII, which shows the byte order. */
export function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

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
