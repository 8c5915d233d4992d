import { createHash, createHmac, randomBytes, scryptSync } from 'node:crypto';
import { hiddenMark, withoutCredentials } from '../../credentials.ts';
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

export const PULL_SECRET = '/var/lib/kubelet/config.json';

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

/** `hash` gives 64 hexadecimal digits. */
export function tokensFrom(hash: (text: string) => string): Tokens {
  return {
    hide: (text) => text && `hidden:${hash(text)}`,
    hideCredentials: (text) => withoutCredentials(text, (credential) => hiddenMark(hash(credential).slice(0, 32))),
    idOf: (text, place) => hash(slotOf(place) + text),
    sizeOf: (text) => `upTo=${Math.ceil(bytesInJson(text) / SIZE_STEP) * SIZE_STEP}`,
  };
}

/** Whoever has the snapshot can test a guess against this hash, so each guess is made dear. */
export function slowHash({ salt, cost }: Scrypt): (text: string) => string {
  const done = new Map<string, string>();
  return (text) => {
    const hash = done.get(text) ?? scryptSync(text, salt, 32, { N: cost }).toString('hex');
    done.set(text, hash);
    return hash;
  };
}

/** A check may have to hash every text of a snapshot again. This sum of their costs takes a little over a second. */
const COST_OF_A_CHECK = 640_000;
const LOWEST_COST = 1024;

/** A new salt, and the highest cost that keeps a check quick. */
export function scryptFor(texts: number): Scrypt {
  const affordable = 2 ** Math.floor(Math.log2(COST_OF_A_CHECK / texts));
  return { salt: randomBytes(16).toString('hex'), cost: Math.min(Math.max(affordable, LOWEST_COST), HIGHEST_COST) };
}

/** A random id begins with this, which tells a check that no text can be compared with it. */
export const RANDOM = '00000000';

/** Equal texts get equal ids. The key is thrown away, so nobody can test a guess against them. */
export function randomHash(): (text: string) => string {
  const key = randomBytes(32);
  return (text) => RANDOM + createHmac('sha256', key).update(text).digest('hex').slice(RANDOM.length);
}
