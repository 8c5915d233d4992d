import type { Kind, KubeObject } from '../openshift/meta.ts';
import type { Access } from './access.ts';
import { keyOf, splitKey } from './keys.ts';
import type { Rule, Scope, Subject } from './rule.ts';

type HasDefault = 'requiredKind' | 'settings' | 'keys' | 'observe';

type Definition<Snapshot> = Omit<Rule<Snapshot>, HasDefault | 'access'> &
  Partial<Pick<Rule<Snapshot>, HasDefault>> & { access?: Partial<Access> };

/** Fills in the defaults. `Rule` explains each field, and has an example. */
export function defineRule<T extends KubeObject>(
  definition: Definition<{ object: T }> & { keyKind: Kind<T>; observe?: undefined },
): Rule<{ object: T }>;
export function defineRule<Snapshot>(
  definition: Definition<Snapshot> & Pick<Rule<Snapshot>, 'observe'>,
): Rule<Snapshot>;
export function defineRule(definition: Definition<unknown>): Rule {
  const { keyKind, keys, observe, access } = definition;
  const verbs = [...(observe ? [] : ['get' as const]), ...(keys ? [] : ['list' as const])];
  return {
    requiredKind: keyKind,
    settings: [],
    ...definition,
    keys: keys ?? ((scope) => everyKeyOf(keyKind, scope)),
    observe: observe ?? ((key, scope) => observeObject(keyKind, key, scope)),
    access: {
      reads: [...(verbs.length > 0 ? [{ resource: keyKind, verbs }] : []), ...(access?.reads ?? [])],
      writes: access?.writes ?? [],
    },
  };
}

async function everyKeyOf(kind: Kind, { reader }: Scope): Promise<string[]> {
  return (await reader.list(kind, { ifUncollected: 'none' })).map(({ metadata }) => keyOf(kind, metadata));
}

async function observeObject(
  kind: Kind,
  key: string,
  { reader }: Scope,
): Promise<{ subject: Subject; object: KubeObject } | undefined> {
  const { name, namespace } = splitKey(key);
  const object = await reader.get(kind, name, { namespace });
  return object && { subject: { resource: kind, object }, object };
}
