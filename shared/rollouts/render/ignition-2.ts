import * as z from 'zod';
import { distinct } from '../../data.ts';
import { compact, isTree, leavesOf, type Tree } from '../../json-tree.ts';
import { listOf, section } from '../../openshift/meta.ts';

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

/** An Ignition 2.2 config in the form of version 3. Undefined if it has more than plain files, units and users. */
export function fromVersion2(config: Tree): Tree | undefined {
  const { data } = version2.safeParse(config);
  const given = compact(config);
  if (!data || !isTree(given) || leavesOf(given).some(([path]) => !TRANSLATED.includes(path))) return undefined;

  const files = lastOfEach(data.storage.files, ({ path }) => path).map(({ contents, overwrite, ...rest }) => ({
    ...rest,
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
      .filter((dropIn, index, all) => all.findIndex(({ name }) => name === dropIn.name) === index),
  }));
  const users = data.passwd.users.map((user) => ({ ...user, sshAuthorizedKeys: distinct(user.sshAuthorizedKeys) }));
  return { storage: { files }, systemd: { units }, passwd: { users } };
}

/** The operator walks the list from its end, so the result is reversed as well. */
function lastOfEach<T>(entries: T[], keyOf: (entry: T) => string): T[] {
  const last = new Map(entries.map((entry) => [keyOf(entry), entry]));
  return entries.toReversed().filter((entry) => last.get(keyOf(entry)) === entry);
}
