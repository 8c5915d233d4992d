import { distance } from 'fastest-levenshtein';
import { IGNORE } from '../annotations.ts';
import { type KubeObject, resourceName } from '../openshift/meta.ts';
import { quoted, shellWord } from '../text.ts';
import type { Subject } from './rule.ts';
import { commonVerdict, type Verdict } from './verdict.ts';

// A switch is an annotation that a person sets to "true" or "false", in any letter case. Somebody who mistyped one
// believes that it is on, so a switch that cannot be read stops every write.

export function isSwitchedOn({ metadata }: KubeObject, name: string): boolean {
  return metadata.annotations[name]?.toLowerCase() === 'true';
}

/**
 * A `blocked` verdict if the switch is neither true nor false, or if another annotation's name differs from `name` by
 * at most `typos` letters.
 */
export function whyUnreadable({ resource, object }: Subject, name: string, typos = 0): Verdict | undefined {
  const { annotations, namespace, name: objectName } = object.metadata;
  const where = `${resource.kind} ${objectName}`;
  const target = [resourceName(resource), shellWord(objectName), ...(namespace ? ['-n', shellWord(namespace)] : [])];
  const blocked = (problem: string, edits: string): Verdict =>
    commonVerdict(
      'BadAnnotation',
      `${problem} Poolwarden writes nothing for this object until that is corrected. If you mean true: oc annotate ${target.join(' ')} ${edits} --overwrite`,
    );

  const value = annotations[name];
  if (value !== undefined && !/^(true|false)$/i.test(value)) {
    return blocked(
      `The annotation ${name} on ${where} is "${value && quoted(value, 50)}", and must be true or false.`,
      `${name}=true`,
    );
  }
  const mistyped = Object.keys(annotations).find(
    (key) => key !== name && Math.abs(key.length - name.length) <= typos && distance(key.toLowerCase(), name) <= typos,
  );
  if (mistyped === undefined) return undefined;
  return blocked(
    `The annotation ${mistyped} on ${where} looks like a mistyped ${name}.`,
    `${shellWord(`${mistyped}-`)} ${name}=true`,
  );
}

/** Why nothing may be written for this object. Undefined if it is not ignored. */
export function whyIgnored(subject: Subject): Verdict | undefined {
  const { resource, object } = subject;
  if (!isSwitchedOn(object, IGNORE)) return whyUnreadable(subject, IGNORE, 2);
  return commonVerdict(
    'Ignored',
    `${resource.kind} ${object.metadata.name} has the annotation ${IGNORE}, so Poolwarden writes nothing for it.`,
  );
}
