import { distance } from 'fastest-levenshtein';
import { IGNORE } from './annotations.ts';

// A switch is an annotation that a person sets to "true" or "false", in any letter case. Somebody who mistyped one
// believes that it is on, so a switch that cannot be read stops every write.

interface Annotated {
  metadata: { annotations: Record<string, string> };
}

export function isSwitchedOn({ metadata }: Annotated, name: string): boolean {
  return metadata.annotations[name]?.toLowerCase() === 'true';
}

/** Whether `written` is `name`, or differs from it only in its letter case and by up to two letters. */
export function looksLike(written: string, name: string): boolean {
  return Math.abs(written.length - name.length) <= 2 && distance(written.toLowerCase(), name) <= 2;
}

/** The switch's value if it is neither true nor false, or else the name of an annotation that is a mistyped form of it. */
export function switchFault({ metadata }: Annotated, name: string): { value: string } | { name: string } | undefined {
  const value = metadata.annotations[name];
  if (value !== undefined && !/^(true|false)$/i.test(value)) return { value };
  // Only a missed `ignore` leads to writes that nobody wanted, so only its name is checked for slips of the finger.
  const isMistyped = (key: string): boolean => (name === IGNORE ? looksLike(key, name) : key.toLowerCase() === name);
  const mistyped = Object.keys(metadata.annotations).find((key) => key !== name && isMistyped(key));
  return mistyped === undefined ? undefined : { name: mistyped };
}
