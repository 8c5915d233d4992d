import { posix } from 'node:path';
import { distinct } from '../../data.ts';
import { hasTwoOwners } from '../invalid-files.ts';
import { type FileEntry, filesOf, type IgnitionConfig, type UnitEntry, unitsOf } from './ignition-schema.ts';
import type { Fault } from './problem.ts';
import { firstBadLine, whySourceIsInvalid } from './syntax.ts';

const HIGHEST_MODE = 0o777;
const UNIT_SUFFIX = /\.(service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$/;

/** Why Ignition or the operator would refuse one config, whatever it is merged with. It is of version 3.`minor`. */
export function ignitionFaults(config: IgnitionConfig, minor: number): Fault[] {
  const files = filesOf(config);
  const units = unitsOf(config);
  const withModes = [...files, ...(config.storage?.directories ?? [])];
  const paths = [...withModes, ...(config.storage?.links ?? [])].map(({ path }) => path);
  const users = config.passwd?.users ?? [];
  return [
    ...paths.flatMap(pathFaults),
    ...repeats('the path', paths),
    ...withModes.flatMap(modeFaults),
    ...withModes.filter(hasTwoOwners).map(({ path }) => ({
      field: `the user or group of ${path}`,
      problem: 'has both an id and a name',
      cure: 'Keep only one of them.',
    })),
    ...files.flatMap((file) => contentsFaults(file, minor)),
    ...installationFaults(config, minor),
    ...repeats('the unit', namesOf(units)),
    ...units.flatMap(unitFaults),
    ...repeats('the user', namesOf(users)),
    ...users
      .filter(({ sshAuthorizedKeys: keys }) => keys && distinct(keys).length < keys.length)
      .map(({ name }) => ({
        field: `sshAuthorizedKeys of user ${name}`,
        problem: 'lists the same SSH key twice',
        cure: 'List each key once.',
      })),
  ];
}

function namesOf(entries: { name: string }[]): string[] {
  return entries.map(({ name }) => name);
}

function repeats(what: string, keys: string[]): Fault[] {
  const lastPlace = new Map(keys.map((key, index) => [key, index]));
  return distinct(keys.filter((key, index) => lastPlace.get(key) !== index)).map((key) => ({
    field: `${what} ${key}`,
    problem: 'is listed more than once',
    cure: 'Keep only one of the entries.',
  }));
}

function pathFaults(path: string): Fault[] {
  const clean = posix.resolve('/', path);
  const problem = path.startsWith('/') ? 'is not in its simplest form' : 'is not absolute';
  return path === clean ? [] : [{ field: `the path ${path}`, problem, cure: `Write ${clean}.` }];
}

function modeFaults({ path, mode }: Pick<FileEntry, 'path' | 'mode'>): Fault[] {
  if (typeof mode !== 'number' || (mode >= 0 && mode <= HIGHEST_MODE)) return [];
  return [
    { field: `the mode of ${path}`, problem: `is ${mode}, but must be from 0 to 511 (0777)`, cure: cureForMode(mode) },
  ];
}

export function cureForMode(mode: number): string {
  return /^[0-7]{3}$/.test(String(mode))
    ? `A mode with no leading zero is read as a decimal number. For the permissions 0${mode}, write ${Number.parseInt(String(mode), 8)}.`
    : 'Use plain permissions, with no setuid, setgid or sticky bit.';
}

function contentsFaults({ path, contents, overwrite }: FileEntry, minor: number): Fault[] {
  const faults: Fault[] = [];
  const add = (field: string, problem: string, cure: string): void =>
    void faults.push({ field: `contents.${field} of ${path}`, problem, cure });
  const { source, compression, httpHeaders, verification } = contents ?? {};
  const hash = verification?.hash;
  const invalid = whySourceIsInvalid(source ?? '', minor);
  if (invalid) add('source', invalid, 'Set it to "data:;base64," followed by the output of: base64 -w0 <file>');
  if (source === undefined && (overwrite || hash))
    add(
      'source',
      'is missing',
      'With overwrite or a hash, the source must be given too. For an empty file, write "data:,".',
    );
  if (compression && compression !== 'gzip') add('compression', 'is not gzip', 'Use gzip, or leave the field out.');
  if (httpHeaders && !/^https?:/i.test(source ?? '')) add('httpHeaders', 'needs an HTTP source', 'Remove the field.');
  if (typeof hash === 'string' && !/^(sha256-.{64}|sha512-.{128})$/.test(hash))
    add('verification.hash', 'is malformed', 'Set it to sha256- or sha512-, followed by the whole checksum.');
  else if (hash?.startsWith('sha256') && minor < 1)
    add('verification.hash', 'uses sha256, which needs Ignition 3.1', 'Use sha512, or a later version.');
  return faults;
}

/** Only an installation uses these fields, but the operator checks them too. */
function installationFaults({ ignition, storage }: IgnitionConfig, minor: number): Fault[] {
  const proxies = [ignition?.proxy?.httpProxy, ignition?.proxy?.httpsProxy];
  const isInvalid = {
    'ignition.config.merge': ignition?.config?.merge?.some(({ source }) => whySourceIsInvalid(source ?? '', minor)),
    'ignition.proxy': proxies.some((url) => url && !/^https?:/i.test(url)),
    'storage.luks': storage?.luks?.some(({ device }) => !device),
  };
  return Object.entries(isInvalid).flatMap(([field, isSo]) =>
    isSo
      ? { field: `spec.config.${field}`, problem: 'has a bad URL or lacks a device', cure: 'Correct the field.' }
      : [],
  );
}

function unitFaults(unit: UnitEntry): Fault[] {
  const dropIns = unit.dropins ?? [];
  const faultsOf = (what: string, entry: Pick<UnitEntry, 'name' | 'contents'>, suffix: RegExp, example: string) => {
    const line = firstBadLine(entry.contents ?? '');
    const cure =
      'Each line must be a [Section], a Key=value or a comment, and shorter than 2,048 bytes. A backslash continues a value only as the last byte of its line.';
    return [
      ...(suffix.test(entry.name)
        ? []
        : [{ field: `the name of ${what}`, problem: 'has no valid suffix', cure: `End the name with ${example}.` }]),
      ...(line ? [{ field: `the contents of ${what}`, problem: `cannot be parsed at line ${line}`, cure }] : []),
    ];
  };
  return [
    ...faultsOf(`unit ${unit.name}`, unit, UNIT_SUFFIX, 'a unit type, such as .service'),
    ...repeats(`in unit ${unit.name}, the drop-in`, namesOf(dropIns)),
    ...dropIns.flatMap((dropIn) => faultsOf(`drop-in ${dropIn.name} of ${unit.name}`, dropIn, /\.conf$/, '.conf')),
  ];
}
