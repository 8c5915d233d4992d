import { closest } from 'fastest-levenshtein';
import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import { splitKey } from '../../shared/engine/keys.ts';
import type { Report } from '../../shared/engine/report.ts';
import { endedIn } from '../../shared/engine/verdict.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { nameOf, onlyMetadataOf, type Resource } from '../../shared/openshift/meta.ts';
import { warn } from '../output/warn.ts';
import type { Selection } from './selection.ts';

/** A mistyped name gives "unchanged" and exit code 0. The warning keeps a person from reading that as good news. */
export async function warnOfUnknownName(
  selection: Selection,
  { results }: Report,
  objects: ObjectSource,
): Promise<void> {
  const key = selection.name;
  if (key === undefined) return;
  const own = results.filter((result) => result.key === key);
  if (own.length === 0 || !own.every((each) => endedIn(each, 'NotFound', 'NotCollected'))) return;

  const { name } = splitKey(key);
  const resource = kindThatIsNamed(selection);
  const names = resource ? await namesOf(resource, objects) : [];
  if (names.includes(name) || (names.length === 0 && !own.some((each) => endedIn(each, 'NotFound')))) return;
  const nearest = names.length > 0 ? ` The nearest name is ${closest(name, names)}.` : '';
  warn(`No ${resource?.kind ?? 'object'} named ${key} was found.${nearest}`);
}

/**
 * The kind of object that the typed name refers to. That is a rule's `keyKind`. If every rule of the function
 * translates the name into other keys, it is the kind that triggers the function.
 */
function kindThatIsNamed({ routes, triggers }: Selection): Resource | undefined {
  const byKey = routes.find((route) => !route.keysForName);
  return byKey ? byKey.rule.keyKind : triggers[0]?.resource;
}

async function namesOf(resource: Resource, objects: ObjectSource): Promise<string[]> {
  try {
    return (await objects.list(onlyMetadataOf(resource))).map(nameOf);
  } catch (error) {
    // The caller may have no right to list them. The warning is still worth giving.
    if (error instanceof PoolwardenError) return [];
    throw error;
  }
}
