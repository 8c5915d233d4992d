import { mergePatch } from '../cluster/planned-writes.ts';
import type { Kind } from '../openshift/meta.ts';
import type { Route } from './function.ts';
import { keyOf, splitKey } from './keys.ts';
import { annotationChange, noWrites, type Plan, withWrites } from './plan.ts';
import type { Cleanup, Leftover, Rule, Subject } from './rule.ts';
import { type Reasons, verdictsFor } from './verdict.ts';

export const cleanupReasons = { Removed: 'changed', Clean: 'unchanged' } as const satisfies Reasons;
export const cleanupVerdict = verdictsFor(cleanupReasons);
export const CLEAN = noWrites(
  cleanupVerdict('Clean', 'Poolwarden has left nothing on this object that needs to be removed.'),
);

/**
 * Turns each rule's cleanup into a rule of its own. The engine then gives it the same preconditions, conflict handling
 * and `ignore` annotation as any other write.
 */
export function cleanupRoutes(rules: Rule[]): Route[] {
  return rules.flatMap(({ cleanup, ...rule }) => {
    if (!cleanup) return [];
    const cleanupRule: Rule<Leftover> = {
      ...rule,
      ...cleanup,
      plan: ({ plan }) => plan,
      resultFields: () => rule.resultFields?.(undefined) ?? {},
      whenWritesAreOff: ({ whenIgnored }) => whenIgnored,
    };
    return [{ rule: cleanupRule }];
  });
}

export function removeAnnotation({ resource, object }: Subject, annotation: string): Plan {
  if (object.metadata.annotations[annotation] === undefined) return CLEAN;
  return withWrites({
    write: mergePatch(resource, object, { metadata: { annotations: { [annotation]: null } } }),
    why: cleanupVerdict('Removed', `Poolwarden added the annotation ${annotation}, which is no longer needed.`),
    changes: [annotationChange(object, annotation, null)],
    charge: { wanted: 'cleanup' },
  });
}

/** The cleanup of a rule that leaves one annotation on its key's object. */
export function annotationCleanup(kind: Kind, annotation: string): Cleanup {
  return {
    async keys({ reader }) {
      const annotated = (await reader.list(kind)).filter(({ metadata }) => annotation in metadata.annotations);
      return annotated.map(({ metadata }) => keyOf(kind, metadata));
    },
    async observe(key, { reader }) {
      const { name, namespace } = splitKey(key);
      const object = await reader.get(kind, name, { namespace });
      const subject = object && { resource: kind, object };
      return subject && { subject, plan: removeAnnotation(subject, annotation) };
    },
  };
}
