import { boolYaml11Tag, CORE_SCHEMA, defineScalarTag, loadAll, mergeTag, NOT_RESOLVED, YAMLException } from 'js-yaml';
import { parseJson } from './data.ts';
import { PoolwardenError } from './errors.ts';

// `oc` and the kubelet read YAML with go-yaml 2, whose numbers are those of neither YAML 1.1 nor YAML 1.2.

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/** A leading zero means octal. What does not fit into 64 bits is no integer, so a long `0x...` stays a string. */
function resolveInteger(source: string): number | typeof NOT_RESOLVED {
  const [, sign, digits] = INTEGER.exec(source.replaceAll('_', '')) ?? [];
  if (digits === undefined || digits.length > 100) return NOT_RESOLVED;
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  const value = sign === '-' ? -size : size;
  const fits = (sign ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value)) === value;
  return fits ? Number(value) : NOT_RESOLVED;
}

function resolveFloat(source: string): number | typeof NOT_RESOLVED {
  const digits = source.replaceAll('_', '');
  return !source.startsWith('._') && FLOAT.test(digits) && Number.isFinite(Number(digits))
    ? Number(digits)
    : NOT_RESOLVED;
}

const forReading = { identify: () => false };
const number = { ...forReading, implicit: true, implicitFirstChars: [...'+-.0123456789'] };

/** As `oc` reads YAML: `0644` is octal, `yes` is a boolean, `<<` merges, and a timestamp stays a string. */
const OC_SCHEMA = CORE_SCHEMA.withTags(
  mergeTag,
  boolYaml11Tag,
  defineScalarTag('tag:yaml.org,2002:int', { ...number, resolve: resolveInteger }),
  defineScalarTag('tag:yaml.org,2002:float', { ...number, resolve: resolveFloat }),
  defineScalarTag('tag:yaml.org,2002:timestamp', { ...forReading, resolve: (source) => source }),
  defineScalarTag('tag:yaml.org,2002:binary', {
    ...forReading,
    resolve: (source) => Buffer.from(source, 'base64').toString(),
  }),
);

export const MAX_DEPTH = 100;
const MAX_GROWTH_FACTOR = 100;
const MAX_GROWTH_CHARACTERS = 10_000_000;
const MAX_MERGED_KEYS = 1_000_000;

const TOO_DEEP = `Its values are nested more than ${MAX_DEPTH} deep, or an alias contains itself.`;
const TOO_MANY_ALIASES = 'Its aliases (*name) repeat too much text. Write the values out, or use fewer aliases.';

/** An alias names no anchor. For a part of a document, the anchor may be in another part. */
export class UnknownAliasError extends PoolwardenError {}

/**
 * The non-empty documents of a YAML or JSON text. An error gives the line but never quotes it: it may be a secret.
 * `firstLine` is for a text that is only a part of its file.
 */
export function parseDocuments(text: string, origin: string, firstLine = 1): unknown[] {
  const documents = parseJsonDocuments(text) ?? parseYamlDocuments(text, origin, firstLine);
  checkLimits(documents, text.length, origin);
  return documents;
}

function parseJsonDocuments(text: string): unknown[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const whole = parseJson(text);
  if (whole !== undefined) return [whole];
  // jq and `cat` put JSON documents one after another, which is no YAML.
  const parts = text.trim().split(/\n(?=\{)/);
  const documents = parts.map(parseJson);
  return documents.includes(undefined) ? undefined : documents;
}

function parseYamlDocuments(text: string, origin: string, firstLine: number): unknown[] {
  try {
    // js-yaml also counts the document and the innermost value as levels.
    const options = { schema: OC_SCHEMA, maxDepth: MAX_DEPTH + 2, maxTotalMergeKeys: MAX_MERGED_KEYS };
    return loadAll(text, options).filter((document) => document !== null && document !== undefined);
  } catch (error) {
    // The parser's error is not kept as the cause, because it quotes lines of the file, which may be secret.
    const invalid = `${origin} is not valid YAML or JSON`;
    if (!(error instanceof YAMLException)) throw new PoolwardenError('BadData', `${invalid}.`);
    const { reason, mark } = error;
    if (reason.startsWith('nesting exceeded')) throw overLimit(origin, TOO_DEEP);
    if (reason.startsWith('merge keys exceeded')) throw overLimit(origin, TOO_MANY_ALIASES);
    const where = `${invalid}: line ${firstLine + (mark?.line ?? 0)}`;
    if (reason.startsWith('unidentified alias')) {
      throw new UnknownAliasError('BadData', `${where}: a value begins with *, but names no anchor. Put it in quotes.`);
    }
    throw new PoolwardenError('BadData', `${where}: ${withoutNames(reason)}`);
  }
}

/**
 * js-yaml's error quotes the name of an alias or a tag. A password that begins with * or ! is read as such a name, so
 * the name must not be shown.
 */
function withoutNames(reason: string): string {
  if (/\btag\b/.test(reason)) return 'a value begins with !, but has no tag that fits it. Put it in quotes.';
  return /["<]/.test(reason) ? 'a value cannot be read.' : reason;
}

/** An alias costs nothing to parse, but whatever compares or copies the value later pays for each repetition. */
function checkLimits(documents: unknown[], textLength: number, origin: string): void {
  let charactersLeft = textLength + Math.min(textLength * MAX_GROWTH_FACTOR, MAX_GROWTH_CHARACTERS);

  function visit(value: unknown, depth: number): void {
    charactersLeft -= typeof value === 'string' ? value.length + 1 : 1;
    if (charactersLeft < 0) throw overLimit(origin, TOO_MANY_ALIASES);
    if (typeof value !== 'object' || value === null) return;
    if (depth > MAX_DEPTH) throw overLimit(origin, TOO_DEEP);
    if (!Array.isArray(value)) for (const key of Object.keys(value)) charactersLeft -= key.length;
    for (const child of Object.values(value)) visit(child, depth + 1);
  }

  for (const document of documents) visit(document, 1);
}

function overLimit(origin: string, problem: string): PoolwardenError {
  return new PoolwardenError('BadData', `${origin} is over a limit. ${problem}`);
}
