import { posix } from 'node:path';
import * as z from 'zod';
import { compact, distinct, isTree, leavesOf, remembering, type Tree } from '../../data.ts';
import { listOf, section } from '../../openshift/meta.ts';
import { clip } from '../../text.ts';
import { ignitionFaults } from './ignition-faults.ts';
import {
  type FileEntry,
  filesOf,
  type IgnitionConfig,
  ignitionConfig,
  inUsualSpelling,
  withoutLaterKeys,
} from './ignition-schema.ts';
import type { ReleaseRules } from './release-rules.ts';
import { type Fault, hasIgnition, type SourceConfig } from './source-config.ts';

interface ReadIgnition {
  version: string;
  /** In its normal form. Undefined if the source has none, or one that cannot be read. */
  config?: IgnitionConfig;
  faults: Fault[];
  /** The entries whose mode loses its top three bits, as they were written. */
  cutModes?: Pick<FileEntry, 'path' | 'mode'>[];
}

const VERSION_FIELD = 'spec.config.ignition.version';
const LATEST_KNOWN_MINOR = 5;
const versioned = z.object({ ignition: z.object({ version: z.string().min(1) }) });

// A worker config is a source of most pools, and each pool is rendered before and after a proposal.
export const readIgnition = remembering(read);

function read(source: SourceConfig): ReadIgnition {
  const { config: raw, repeated } = inUsualSpelling(source.spec.config);
  const version = versioned.safeParse(raw).data?.ignition.version ?? '';
  const isVersion2 = version === '2.2.0';
  if (!isTree(raw) || !(isVersion2 || minorOf(version) <= LATEST_KNOWN_MINOR)) return { version, faults: [] };
  const uncertain = (problem: string, cure: string): ReadIgnition => ({
    version,
    faults: [{ field: 'spec.config', problem, cure, isUncertain: true }],
  });
  if (repeated) return uncertain(`has the key ${repeated} twice, in different letter cases`, 'Keep only one of them.');

  const ofVersion3 = isVersion2 ? fromVersion2(raw) : raw;
  if (!ofVersion3)
    return uncertain(
      'uses parts of Ignition 2.2 that Poolwarden does not translate',
      'To get an exact answer, rewrite the config in Ignition 3.',
    );
  const minor = isVersion2 ? 0 : minorOf(version);
  const { data, error } = ignitionConfig.safeParse(withoutLaterKeys(ofVersion3, minor));
  if (error) return { version, faults: error.issues.map(typeFault) };
  // The cast is safe: `compact` removes only empty fields, and every such field is optional.
  const config = (compact(data) ?? {}) as IgnitionConfig;
  const cutModes = !isVersion2 && minor <= 3 ? cutModesIn(config) : [];
  const faults = [...ignitionFaults(config, minor), ...(isVersion2 ? version2Faults(config) : [])];
  return { version, config, faults, cutModes };
}

/** Ignition 3.0 to 3.3 take a mode of up to 07777, and clear its top three bits. This changes `config`. */
function cutModesIn(config: IgnitionConfig): Pick<FileEntry, 'path' | 'mode'>[] {
  return [...filesOf(config), ...(config.storage?.directories ?? [])].flatMap((entry) => {
    const { path, mode } = entry;
    if (!mode || mode <= 0o777 || mode > 0o7777) return [];
    entry.mode = mode & 0o777;
    return { path, mode };
  });
}

function typeFault({ path, message }: z.core.$ZodIssue): Fault {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return {
    field: `spec.config${steps.join('')}`,
    problem: `is missing or has the wrong type (${message.replace('Invalid input: ', '')})`,
    cure: path.at(-1) === 'mode' ? 'Write a number without quotes, such as 420 for 0644.' : 'Correct the field.',
  };
}

export function versionFaults(source: SourceConfig, rules: ReleaseRules): Fault[] {
  if (!hasIgnition(source)) return [];
  const { version } = readIgnition(source);
  const cure = `Set it to ${rules.ignitionVersion}.`;
  const fault = (problem: string, isUncertain = false): Fault[] => [
    { field: VERSION_FIELD, problem, cure, isUncertain },
  ];
  if (!version) return fault('is missing');
  const minor = minorOf(version);
  const is = `is ${clip(version, 30)}`;
  if (version === '2.2.0' || minor <= Math.min(minorOf(rules.ignitionVersion), LATEST_KNOWN_MINOR)) return [];
  if (/^2\.[01]\.0$/.test(version) || minor <= minorOf(rules.ignitionVersion))
    return fault(`${is}, which Poolwarden cannot render`, true);
  if (Number.isNaN(minor) || rules.refusesLaterIgnition)
    return fault(`${is}, which this OpenShift release does not support`);
  return fault(`${is}, which this OpenShift release may not support`, true);
}

/** NaN for anything but a version of Ignition 3. */
function minorOf(version: string): number {
  return Number(/^3\.(\d+)\.0$/.exec(version)?.[1]);
}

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
function fromVersion2(config: Tree): Tree | undefined {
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

function version2Faults({ passwd }: IgnitionConfig): Fault[] {
  return (passwd?.users ?? [])
    .filter(({ name }) => name !== 'core')
    .map(({ name }) => ({ field: `the user ${name}`, problem: 'is not core', cure: 'Remove that user.' }));
}

/** The operator walks the list from its end, so the result is reversed as well. */
function lastOfEach<T>(entries: T[], keyOf: (entry: T) => string): T[] {
  const last = new Map(entries.map((entry) => [keyOf(entry), entry]));
  return entries.toReversed().filter((entry) => last.get(keyOf(entry)) === entry);
}
