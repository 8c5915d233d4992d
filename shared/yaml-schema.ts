import { boolYaml11Tag, CORE_SCHEMA, defineScalarTag, mergeTag, NOT_RESOLVED } from 'js-yaml';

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
export const OC_SCHEMA = CORE_SCHEMA.withTags(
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
