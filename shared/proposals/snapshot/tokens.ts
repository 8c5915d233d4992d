import { createHash, createHmac, randomBytes, scryptSync } from 'node:crypto';
import { hiddenMark, withoutCredentials } from '../../credentials.ts';
import { isTree, type Tree } from '../../data.ts';
import { HIGHEST_COST, type Scrypt, SIZE_STEP } from '../../openshift/snapshot.ts';

/** Where a text is in an Ignition config. */
export interface Place {
  /** The field, in its usual spelling. */
  key: string;
  /** Of the file that it belongs to. Empty outside a file. */
  path: string;
  /** Of the unit, drop-in, user or header that it belongs to. */
  names: string;
}

/** What takes the place of the texts that a snapshot hides. */
export interface Tokens {
  /** Keeps only whether two texts are equal. An empty text stays empty. */
  hide(text: string): string;
  hideCredentials(kernelArguments: string): string;
  /** For the contents of a file or unit, and for a password hash. It has 64 hexadecimal digits. */
  idOf(text: string, place: Place): string;
  sizeOf(text: string): string;
  /** The token that a snapshot already has for this id. It wins, so that another release of Poolwarden agrees with it. */
  known?(id: string): string | undefined;
}

const PULL_SECRET = '/var/lib/kubelet/config.json';

/** These get a random id, whoever wrote them. */
export function isSecret({ key, path }: Place): boolean {
  return key === 'passwordHash' || path.endsWith(PULL_SECRET);
}

/** Two texts are only ever compared if they have the same slot. */
export const slotOf = ({ key, path, names }: Place): string => JSON.stringify([key, path, names]);

export const fastHash = (text: string): string => createHash('sha256').update(text).digest('hex');
const bytesInJson = (text: string): number => Buffer.byteLength(JSON.stringify(text)) - 2;

/** Those of version 1, with which a proposal is still compared. */
export const FIRST_TOKENS: Tokens = {
  hide: (text) => text && `sha256:${fastHash(text)}`,
  hideCredentials: (text) => text,
  idOf: (text, { path }) => fastHash(`${path} ${text}`),
  sizeOf: (text) => `size=${bytesInJson(text)}`,
};

/** Gives 64 hexadecimal digits. */
type Hash = (text: string) => string;

export function tokensFrom(hash: Hash, ofCredential = hash): Tokens {
  return {
    hide: (text) => text && `hidden:${hash(text)}`,
    hideCredentials: (text) =>
      withoutCredentials(text, (credential) => hiddenMark(ofCredential(credential).slice(0, 32))),
    idOf: (text, place) => hash(slotOf(place) + text),
    sizeOf: (text) => `upTo=${Math.ceil(bytesInJson(text) / SIZE_STEP) * SIZE_STEP}`,
  };
}

/** Whoever has the snapshot can test a guess against these, so each guess is made dear. */
export function slowTokens({ salt, cost, credentialCost }: Scrypt): Tokens {
  return tokensFrom(slowHash(salt, cost), slowHash(salt, credentialCost));
}

function slowHash(salt: string, cost: number): Hash {
  const done = new Map<string, string>();
  return (text) => {
    const hash = done.get(text) ?? scryptSync(text, salt, 32, { N: cost }).toString('hex');
    done.set(text, hash);
    return hash;
  };
}

/**
 * A check may have to hash every text of a snapshot again: one that the base has too may still differ from the
 * cluster's. These sums of costs take about one and a half seconds together. A bare credential is the easiest text to
 * guess, and a cluster has few, so they have a share of their own, which many files cannot use up.
 */
const SHARES_OF_A_CHECK = { texts: 640_000, credentials: 170_000 };
const LOWEST_COST = 1024;

/** A new salt, and the highest costs that keep a check quick. */
export function scryptFor(texts: number, credentials: number): Scrypt {
  const within = (share: number): number =>
    Math.min(Math.max(2 ** Math.floor(Math.log2(share)), LOWEST_COST), HIGHEST_COST);
  return {
    salt: randomBytes(16).toString('hex'),
    cost: within(SHARES_OF_A_CHECK.texts / texts),
    credentialCost: within(SHARES_OF_A_CHECK.credentials / credentials),
  };
}

/** A random id begins with this, which tells a check that no text can be compared with it. */
export const RANDOM = '00000000';

/** Equal texts get equal ids. The key is thrown away, so nobody can test a guess against them. */
export function randomHash(): Hash {
  const key = randomBytes(32);
  return (text) => RANDOM + createHmac('sha256', key).update(text).digest('hex').slice(RANDOM.length);
}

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
