import { mergePatch } from '../cluster/planned-writes.ts';
import { type Kind, nameOf } from '../openshift/meta.ts';
import type { Route } from './function.ts';
import { annotationChange, type Leftover, noWrites, type Plan, type Rule, type Subject, withWrites } from './rule.ts';
import { type Reasons, verdictsFor } from './verdict.ts';

export const cleanupReasons = { Removed: 'changed', Clean: 'unchanged' } as const satisfies Reasons;
export const cleanupVerdict = verdictsFor(cleanupReasons);
export const CLEAN = noWrites(cleanupVerdict('Clean', 'Nothing of ours is left here.'));

/** A rule's cleanup as a rule of its own, so that it takes the one path: preconditions, conflicts, `ignore`. */
export function cleanupRoute(rule: Rule): Route {
  const cleanupRule: Rule<Leftover> = {
    ...rule,
    ...rule.cleanup,
    plan: ({ plan }) => plan,
    whenHandsOff: ({ whenIgnored }) => whenIgnored,
  };
  return { rule: cleanupRule, keysFor: () => [] };
}

export function removeAnnotation({ resource, object }: Subject, annotation: string): Plan {
  if (object.metadata.annotations[annotation] === undefined) return CLEAN;
  return withWrites({
    write: mergePatch(resource, object, { metadata: { annotations: { [annotation]: null } } }),
    why: cleanupVerdict('Removed', `Annotation ${annotation} is ours, and is no longer needed.`),
    changes: [annotationChange(object, annotation, null)],
    charge: { wanted: 'cleanup' },
  });
}

/** The cleanup of a rule that leaves one annotation on its key's object. */
export function annotationCleanup(kind: Kind, annotation: string): Rule['cleanup'] {
  return {
    keys: async ({ reader }) =>
      (await reader.list(kind)).filter(({ metadata }) => annotation in metadata.annotations).map(nameOf),
    async observe(key, { reader }) {
      const object = await reader.get(kind, key);
      const subject = object && { resource: kind, object };
      return subject && { subject, plan: removeAnnotation(subject, annotation) };
    },
  };
}
