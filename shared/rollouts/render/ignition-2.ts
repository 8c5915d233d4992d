import { posix } from 'node:path';
import * as z from 'zod';
import { distinct } from '../../data.ts';
import { compact, isTree, leavesOf, type Tree } from '../../json-tree.ts';
import { listOf, section } from '../../openshift/meta.ts';
import type { IgnitionConfig } from './ignition-schema.ts';
import type { Fault } from './problem.ts';

const named = z.looseObject({ name: z.string() });
const file = z.looseObject({
  path: z.string(),
  filesystem: z.literal('root'),
  append: z.literal(false).nullish(),
  contents: z.looseObject({}).nullish(),
});
const version2 = z.object({
  storage: section({ files: listOf(file) }),
  systemd: section({ units: listOf(named.extend({ dropins: listOf(named) })) }),
  passwd: section({ users: listOf(named.extend({ sshAuthorizedKeys: listOf(z.string()) })) }),
});
const TRANSLATED = ['ignition.version', 'storage.files', 'systemd.units', 'passwd.users'];

/** An Ignition 2.2 config in the form of version 3. Undefined if it has more than plain files, units and distinct users. */
export function fromVersion2(config: Tree): Tree | undefined {
  const { data } = version2.safeParse(config);
  const given = compact(config);
  if (!data || !isTree(given) || leavesOf(given).some(([path]) => !TRANSLATED.includes(path))) return undefined;
  if (distinct(data.passwd.users.map(({ name }) => name)).length < data.passwd.users.length) return undefined;

  const files = lastOfEach(data.storage.files, ({ path }) => path).map(({ contents, overwrite, ...rest }) => ({
    ...rest,
    path: rest.path.startsWith('/') ? posix.resolve(rest.path) : rest.path,
    append: null,
    overwrite: overwrite ?? true,
    contents: { ...contents, source: contents?.source ?? '', compression: contents?.compression || null },
  }));
  const units = lastOfEach(data.systemd.units, ({ name }) => name).map((unit) => ({
    name: unit.name,
    enabled: unit.enabled ?? (unit.enable || null),
    mask: unit.mask || null,
    contents: unit.contents || null,
    dropins: data.systemd.units
      .toReversed()
      .flatMap(({ name, dropins }) => (name === unit.name ? dropins : []))
      .filter((dropIn, index, all) => all.findIndex(({ name }) => name === dropIn.name) === index)
      .map(withoutEmptyTexts),
  }));
  const users = data.passwd.users.map((user) => ({
    ...withoutEmptyTexts(user),
    sshAuthorizedKeys: distinct(user.sshAuthorizedKeys),
  }));
  return { storage: { files }, systemd: { units }, passwd: { users } };
}

/** In version 2, an empty text is the same as none. Only a password can be set to the empty text. */
function withoutEmptyTexts(entry: Tree): Tree {
  return Object.fromEntries(Object.entries(entry).filter(([key, value]) => value !== '' || key === 'passwordHash'));
}

export function version2Faults({ passwd }: IgnitionConfig): Fault[] {
  return (passwd?.users ?? [])
    .filter(({ name }) => name !== 'core')
    .map(({ name }) => ({ field: `the user ${name}`, problem: 'is not core', cure: 'Remove that user.' }));
}

/** The operator walks the list from its end, so the result is reversed as well. */
function lastOfEach<T>(entries: T[], keyOf: (entry: T) => string): T[] {
  const last = new Map(entries.map((entry) => [keyOf(entry), entry]));
  return entries.toReversed().filter((entry) => last.get(keyOf(entry)) === entry);
}
