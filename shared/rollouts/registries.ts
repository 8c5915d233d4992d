import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { withKeys } from '../data.ts';
import { fileText, type MachineConfig } from '../openshift/machine-configs.ts';
import { flag, listOf, text } from '../openshift/meta.ts';
import { REGISTRIES_CONF } from './policies.ts';

const mirror = z.object({ location: text, insecure: flag, 'pull-from-mirror': text });
const registry = z.object({
  prefix: text,
  location: text,
  blocked: flag,
  insecure: flag,
  'mirror-by-digest-only': flag,
  mirror: listOf(mirror),
});
export type Registry = z.output<typeof registry>;
const registriesConf = z.object({
  'unqualified-search-registries': listOf(z.string()),
  'short-name-mode': text,
  registry: listOf(registry),
});
export type RegistriesConf = z.output<typeof registriesConf>;

/** The daemon fails on a file that is `not valid`, and on one in `gzip`, which it does not unpack here. */
type Unread = 'not valid' | 'gzip' | 'unreadable';
type RegistriesEdit = 'harmless' | 'needs-drain' | Unread;

/** The daemon's parser lets a later list of search registries replace an earlier one. */
const REPLACED_LIST = /^unqualified-search-registries *=.*\] *$(?=[\s\S]*?^unqualified-search-registries *=)/gm;

/** An edit needs no drain if it only adds entries that cannot change which image a name refers to. */
export function judgeRegistriesEdit(from: MachineConfig, to: MachineConfig): RegistriesEdit {
  const before = read(from);
  const after = read(to);
  if (typeof after === 'string') return after;
  if (typeof before === 'string') return before;
  const old = byScope(before);
  const current = byScope(after);
  const searched = after['unqualified-search-registries'];
  const isHarmless =
    before['unqualified-search-registries'].every((name, index) => searched[index] === name) &&
    [...old.keys()].every((scope) => current.has(scope)) &&
    [...current].every(([scope, entry]) => isHarmlessEntry(old.get(scope), entry));
  return isHarmless ? 'harmless' : 'needs-drain';
}

/** Throws for a text that the daemon cannot read. */
export function parseRegistries(content: string): RegistriesConf {
  return registriesConf.parse(withKeys(parse(content.replace(REPLACED_LIST, '')), (key) => key.toLowerCase()));
}

/** A missing file is an empty one. */
function read(config: MachineConfig): RegistriesConf | Unread {
  const file = config.spec.config.storage.files.findLast(({ path }) => path === REGISTRIES_CONF);
  let content: string | undefined;
  try {
    content = file ? fileText({ ...file, contents: { ...file.contents, compression: '' } }, config) : '';
    return parseRegistries(content);
  } catch {
    if (content === undefined) return 'unreadable';
    return file?.contents?.compression ? 'gzip' : 'not valid';
  }
}

function byScope(conf: RegistriesConf): Map<string, Registry> {
  return new Map(conf.registry.map((entry) => [entry.prefix || entry.location, entry]));
}

function isHarmlessEntry(before: Registry | undefined, after: Registry): boolean {
  const isDigestOnly = (entry: Registry['mirror'][number]): boolean => entry['pull-from-mirror'] === 'digest-only';
  if (!before) return after.mirror.length > 0 ? after.mirror.every(isDigestOnly) : after['mirror-by-digest-only'];
  if (isDeepStrictEqual(before, after)) return true;

  // The daemon pairs each mirror with the first old one of its location.
  const oldMirrors = new Map(before.mirror.toReversed().map((entry) => [entry.location, entry]));
  const locations = new Set(after.mirror.map(({ location }) => location));
  return (
    (['prefix', 'location', 'blocked', 'insecure'] as const).every((key) => before[key] === after[key]) &&
    before.mirror.every(({ location }) => locations.has(location)) &&
    after.mirror.every((entry) => {
      const paired = oldMirrors.get(entry.location);
      return (
        isDigestOnly(entry) ||
        (paired ? paired['pull-from-mirror'] === entry['pull-from-mirror'] : after['mirror-by-digest-only'])
      );
    })
  );
}
