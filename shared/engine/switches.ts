import { IGNORE } from '../annotations.ts';
import { resourceName } from '../openshift/meta.ts';
import { isSwitchedOn, switchFault } from '../switches.ts';
import { quoted, shellWord } from '../text.ts';
import type { Subject } from './rule.ts';
import { commonVerdict, type Verdict } from './verdict.ts';

/** A `blocked` verdict if a switch cannot be read. */
export function whyUnreadable({ resource, object }: Subject, name: string): Verdict | undefined {
  const fault = switchFault(object, name);
  if (!fault) return undefined;
  const { namespace, name: objectName } = object.metadata;
  const where = `${resource.kind} ${objectName}`;
  const problem =
    'value' in fault
      ? `The annotation ${name} on ${where} is "${fault.value && quoted(fault.value, 50)}", and must be true or false.`
      : `The annotation ${fault.name} on ${where} looks like a mistyped ${name}.`;
  const target = [resourceName(resource), shellWord(objectName), ...(namespace ? ['-n', shellWord(namespace)] : [])];
  const edits = [...('name' in fault ? [shellWord(`${fault.name}-`)] : []), `${name}=true`];
  return commonVerdict(
    'BadAnnotation',
    `${problem} Poolwarden writes nothing for this object until that is corrected. ` +
      `If you mean true: oc annotate ${[...target, ...edits].join(' ')} --overwrite`,
  );
}

/** Why nothing may be written for this object. Undefined if it is not ignored. */
export function whyIgnored(subject: Subject): Verdict | undefined {
  const { resource, object } = subject;
  if (!isSwitchedOn(object, IGNORE)) return whyUnreadable(subject, IGNORE);
  return commonVerdict(
    'Ignored',
    `${resource.kind} ${object.metadata.name} has the annotation ${IGNORE}, so Poolwarden writes nothing for it.`,
  );
}
