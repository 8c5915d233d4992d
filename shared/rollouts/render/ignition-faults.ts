import { posix } from 'node:path';
import { distinct } from '../../data.ts';
import { type FileEntry, filesOf, type IgnitionConfig, type UnitEntry, unitsOf } from './ignition-schema.ts';
import type { Fault } from './problem.ts';
import { firstBadLine, whySourceIsInvalid } from './syntax.ts';

const HIGHEST_MODE = 0o777;
const UNIT_SUFFIX = /\.(service|socket|device|mount|automount|swap|target|path|timer|snapshot|slice|scope)$/;

/** Why Ignition or the operator would refuse one config, whatever it is merged with. */
export function ignitionFaults(config: IgnitionConfig): Fault[] {
  const files = filesOf(config);
  const units = unitsOf(config);
  const withModes = [...files, ...(config.storage?.directories ?? [])];
  const paths = [...withModes, ...(config.storage?.links ?? [])].map(({ path }) => path);
  const users = config.passwd?.users ?? [];
  return [
    ...paths.flatMap(pathFaults),
    ...repeats('the path', paths),
    ...withModes.flatMap(modeFaults),
    ...files.flatMap(contentsFaults),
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
  const cure = /^[0-7]{3}$/.test(String(mode))
    ? `A mode with no leading zero is read as a decimal number. For the permissions 0${mode}, write ${Number.parseInt(String(mode), 8)}.`
    : 'Use plain permissions, with no setuid, setgid or sticky bit.';
  return [{ field: `the mode of ${path}`, problem: `is ${mode}, but must be from 0 to 511 (0777)`, cure }];
}

function contentsFaults({ path, contents }: FileEntry): Fault[] {
  const faults: Fault[] = [];
  const add = (field: string, problem: string, cure: string): void =>
    void faults.push({ field: `contents.${field} of ${path}`, problem, cure });
  const invalid = whySourceIsInvalid(contents?.source ?? '');
  if (invalid) add('source', invalid, 'Set it to "data:;base64," followed by the output of: base64 -w0 <file>');
  if (contents?.compression && contents.compression !== 'gzip')
    add('compression', 'is not gzip', 'Use gzip, or leave the field out.');
  const hash = contents?.verification?.hash;
  if (typeof hash === 'string' && !/^(sha256-.{64}|sha512-.{128})$/.test(hash))
    add('verification.hash', 'is malformed', 'Set it to sha256- or sha512-, followed by the whole checksum.');
  return faults;
}

function unitFaults(unit: UnitEntry): Fault[] {
  const dropIns = unit.dropins ?? [];
  const faultsOf = (what: string, entry: Pick<UnitEntry, 'name' | 'contents'>, suffix: RegExp, example: string) => {
    const line = firstBadLine(entry.contents ?? '');
    const cure = 'Each line must be a [Section], a Key=value or a comment.';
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
