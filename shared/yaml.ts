import { boolYaml11Tag, CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { parseJson } from './data.ts';
import { messageOf, PoolwardenError } from './errors.ts';

// As kubectl reads it: `yes` is a boolean, `<<` merges, and a timestamp stays a string.
const schema = CORE_SCHEMA.withTags(mergeTag, boolYaml11Tag);

/** The non-empty documents of a YAML or JSON text. An error gives the line but never quotes it: it may be a secret. */
export function parseDocuments(text: string, origin: string): unknown[] {
  if (/^\s*[{[]/.test(text)) {
    // jq and `cat` put JSON documents one after another, which is no YAML.
    const whole = parseJson(text);
    const parts =
      whole === undefined
        ? text
            .trim()
            .split(/\n(?=\{)/)
            .map(parseJson)
        : [whole];
    if (!parts.includes(undefined)) return parts;
  }
  try {
    return loadAll(text, { schema }).filter((document) => document !== null && document !== undefined);
  } catch (error) {
    const cause =
      error instanceof YAMLException ? `line ${(error.mark?.line ?? 0) + 1}: ${error.reason}` : messageOf(error);
    throw new PoolwardenError('BadData', `${origin} is not valid YAML or JSON: ${cause}`);
  }
}
