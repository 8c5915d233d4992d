import * as z from 'zod';
import { withKeys } from '../../json-tree.ts';
import { ignitionConfig } from './ignition-schema.ts';

const ONLY_IN_VERSION_2 = ['filesystem', 'enable', 'networkd'];
/** The first 3.x that has a key. An earlier version drops it, like any key that it does not know. */
const ADDED_IN = new Map(
  Object.entries({
    ...{ httpHeaders: 1, proxy: 1, mountOptions: 1, luks: 2, resize: 2, kernelArguments: 3 },
    ...{ discard: 4, openOptions: 4, advertisement: 4, cex: 5 },
  }),
);

function keysOf(schema: unknown): string[] {
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([key, field]) => [key, ...keysOf(field)]);
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodArray;
  return isWrapper ? keysOf(schema.unwrap()) : [];
}

const folded = (key: string): string => key.normalize('NFKC').toLowerCase();
const SPELLINGS = new Map([...keysOf(ignitionConfig), ...ONLY_IN_VERSION_2].map((key) => [folded(key), key]));

/** The usual spelling of a key. Undefined if Ignition does not have it. */
export function usualKey(key: string): string | undefined {
  return SPELLINGS.get(folded(key));
}

/** Ignition takes its keys in any letter case. `repeated` is a key that one object has in two spellings. */
export function inUsualSpelling(raw: unknown): { config: unknown; repeated?: string } {
  let repeated: string | undefined;
  const config = withKeys(raw, (key, tree) => {
    const usual = usualKey(key) ?? key;
    if (usual !== key && Object.keys(tree).some((other) => other !== key && folded(other) === folded(key)))
      repeated = usual;
    return usual;
  });
  return { config, repeated };
}

export function withoutLaterKeys(config: unknown, minor: number): unknown {
  return withKeys(config, (key) => ((ADDED_IN.get(key) ?? 0) > minor ? undefined : key));
}
