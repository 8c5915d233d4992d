import type { MachineConfig } from './machine-configs.ts';

export type IgnitionEntry = Record<string, unknown>;

/** The parts of an Ignition config that a node compares, each entry in its normal form. */
export interface Ignition {
  files: IgnitionEntry[];
  units: IgnitionEntry[];
  users: IgnitionEntry[];
  /** The sections that only an installation applies, by their names in messages. */
  fixedAtInstall: Record<string, unknown>;
}

/** The keys that Ignition 3 knows. `true` stands for a value whose keys, if it has any, are all kept. */
type Shape = true | { [key: string]: Shape };

const keys = (names: string): Record<string, Shape> => Object.fromEntries(names.split(' ').map((name) => [name, true]));
// `_REDACTED` and `length` replace the contents in a sanitised dump. A different length still shows a different
// content.
const RESOURCE: Shape = { ...keys('source compression httpHeaders _REDACTED length'), verification: keys('hash') };
const NODE = { ...keys('path overwrite'), user: keys('id name'), group: keys('id name') };
const FILE: Shape = { ...NODE, mode: true, contents: RESOURCE, append: RESOURCE };
const UNIT: Shape = { ...keys('name contents enabled mask'), dropins: keys('name contents') };
const USER = keys(
  'name passwordHash sshAuthorizedKeys uid gecos homeDir noCreateHome primaryGroup groups noUserGroup noLogInit shell system shouldExist',
);

/**
 * Normalises a config as the operator does before it compares two. Spelling and the Ignition version then do not
 * matter.
 */
export function ignitionOf({ spec: { config } }: MachineConfig): Ignition {
  const { version } = config.ignition;
  const isVersion2 = version.startsWith('2.');
  // A later version may have keys that are not listed here, and a change in one of them counts.
  const isKnownVersion = isVersion2 || /^(3\.[0-5]\.|$)/.test(version);
  const normal = (entries: unknown[], shape: Shape): IgnitionEntry[] =>
    (normalise(entries, isKnownVersion ? shape : true) as IgnitionEntry[] | undefined) ?? [];
  const { files, directories, links, ...others } = config.storage;
  const { units } = config.systemd;
  const ofVersion3 = (entries: unknown[]): unknown[] =>
    isVersion2 ? entries.map((entry) => ({ ...(entry as IgnitionEntry), filesystem: null })) : entries;
  return {
    files: normal(isVersion2 ? files.map(fileOfVersion2) : files, FILE),
    units: normal(isVersion2 ? unitsOfVersion2(units) : units, UNIT),
    users: normal(config.passwd.users, USER),
    fixedAtInstall: {
      ...Object.fromEntries(
        Object.entries(others).map(([name, entries]) => [`storage.${name}`, normalise(entries, true)]),
      ),
      'storage.directories': normalise(ofVersion3(directories), { ...NODE, mode: true }),
      'storage.links': normalise(ofVersion3(links), { ...NODE, ...keys('target hard') }),
      'passwd.groups': normalise(config.passwd.groups, true),
      'ignition kernelArguments': normalise(config.kernelArguments, true),
    },
  };
}

/** Drops unknown keys, nulls, empty objects and empty lists. It keeps "", false and 0. */
function normalise(value: unknown, shape: Shape): unknown {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => normalise(item, shape) ?? {}) : undefined;
  const fields = Object.entries(value).flatMap(([key, field]) => {
    const inner = shape === true ? true : Object.hasOwn(shape, key) ? shape[key] : undefined;
    const normal = inner && normalise(field, inner);
    return normal === undefined ? [] : [[key, normal]];
  });
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** In version 2 a file is overwritten by default, and `append` is a flag. */
function fileOfVersion2({ append, contents, overwrite, ...file }: IgnitionEntry): IgnitionEntry {
  const resource = {
    ...(contents as IgnitionEntry),
    compression: (contents as IgnitionEntry | undefined)?.compression || null,
  };
  return append ? { ...file, append: [resource] } : { ...file, contents: resource, overwrite: overwrite ?? true };
}

/** In version 2 a unit may be listed twice. The last entry counts, with the drop-ins of all. */
function unitsOfVersion2(units: IgnitionEntry[]): IgnitionEntry[] {
  const dropInsOf = (name: unknown): unknown[] =>
    units.toReversed().flatMap((unit) => (unit.name === name && Array.isArray(unit.dropins) ? unit.dropins : []));
  return units.map(({ enable, ...unit }) => ({
    ...unit,
    enabled: unit.enabled ?? (enable || null),
    mask: unit.mask || null,
    contents: unit.contents || null,
    dropins: dropInsOf(unit.name),
  }));
}
