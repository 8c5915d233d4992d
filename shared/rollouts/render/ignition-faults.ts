import { posix } from 'node:path';
import { distinct } from '../../data.ts';
import { hasTwoOwners } from '../config-flaws.ts';
import { type FileEntry, filesOf, type IgnitionConfig, type UnitEntry, unitsOf } from './ignition-schema.ts';
import type { Fault } from './source-config.ts';

const UNIT_SYNTAX =
  'Each line must be a [Section], a Key=value or a comment, and shorter than 2,048 bytes. ' +
  'A backslash continues a value only as the last byte of its line.';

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
    return [
      ...(suffix.test(entry.name)
        ? []
        : [{ field: `the name of ${what}`, problem: 'has no valid suffix', cure: `End the name with ${example}.` }]),
      ...(line
        ? [{ field: `the contents of ${what}`, problem: `cannot be parsed at line ${line}`, cure: UNIT_SYNTAX }]
        : []),
    ];
  };
  return [
    ...faultsOf(`unit ${unit.name}`, unit, UNIT_SUFFIX, 'a unit type, such as .service'),
    ...repeats(`in unit ${unit.name}, the drop-in`, namesOf(dropIns)),
    ...dropIns.flatMap((dropIn) => faultsOf(`drop-in ${dropIn.name} of ${unit.name}`, dropIn, /\.conf$/, '.conf')),
  ];
}

/** The first Ignition 3.x that can fetch from each sort of URL. */
const REMOTE_SINCE = new Map(Object.entries({ http: 0, https: 0, tftp: 0, s3: 0, gs: 2, arn: 4 }));
const DATA_URL_HEAD =
  /^data:((?:text|image|audio|video|application|message|multipart|[xX]-[\w.+-]*)\/[\w.+-]+)?(;[\w.+-]+=[^;,]+)*(;base64)?,/;
const NEEDS_ESCAPE = /[^!-~]|["#<>[\\\]^`{|}]|%(?![0-9a-f]{2})/i;

/** Undefined for a source that Ignition accepts. The answer never quotes the source. */
export function whySourceIsInvalid(source: string, minor: number): string | undefined {
  const since = source === '' ? 0 : REMOTE_SINCE.get(/^\w+(?=:)/.exec(source)?.[0].toLowerCase() ?? '');
  if (since !== undefined) return since > minor ? `is a sort of URL that needs Ignition 3.${since}` : undefined;
  const [head, , , base64] = DATA_URL_HEAD.exec(source) ?? [];
  if (!head) return 'is neither a data URL nor a URL that Ignition can fetch';
  const payload = source.slice(head.length);
  if (!base64) return NEEDS_ESCAPE.test(payload) ? 'has a character that is not percent-encoded' : undefined;
  return payload.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(payload) ? undefined : 'is not valid base64';
}

const MOST_BYTES_IN_LINE = 2047;
// A comment goes on after a backslash and one space, but a value only if the backslash is the last byte of its line.
const COMMENT = /[#;](?:[^\n]*\\ ?\n)*[^\n]*/.source;
const SECTION = /\[[^\]]*\][^\S\n]*(?=\n|$)/.source;
const OPTION = /(?!\[)[^=\r\n]*=(?:[^\n]*\\\n)*[^\n]*/.source;

/** The number of the first line of a systemd unit that cannot be parsed. Text before the first `[` is skipped. */
export function firstBadLine(unit: string): number | undefined {
  const preamble = new RegExp(`${COMMENT}|[^[#;\\n]+|\\n`, 'y');
  const body = new RegExp(`\\s+|${COMMENT}|${SECTION}|${OPTION}`, 'y');
  let pattern = preamble;
  for (let at = 0; at < unit.length; at = pattern.lastIndex) {
    if (unit[at] === '[') pattern = body;
    pattern.lastIndex = at;
    const [firstLine] = pattern.exec(unit)?.[0].split('\n', 1) ?? [];
    if (firstLine === undefined || Buffer.byteLength(firstLine) > MOST_BYTES_IN_LINE)
      return unit.slice(0, at).split('\n').length;
  }
  return undefined;
}
