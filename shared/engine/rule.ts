import type { Reader } from '../cluster/reader.ts';
import type { RecordKind } from '../ledger/records.ts';
import type { StoredEntry } from '../ledger/store.ts';
import type { Kind, KubeObject, Resource } from '../openshift/meta.ts';
import type { Mode, Setting, Settings } from '../settings.ts';
import type { Access } from './access.ts';
import { keyOf, splitKey } from './keys.ts';
import type { Plan } from './plan.ts';
import type { Reasons, Verdict } from './verdict.ts';

/** What a rule is given to read with. */
export interface Scope {
  reader: Reader;
  settings: Settings;
  /**
   * For a rule with a `record`, in `observe`: what is stored for the key, if anything. It is read before the cluster.
   * The field is absent when planning from files, and if the record could not be read. The run then fails, unless the
   * plan's write only holds nodes back.
   */
  record?: { stored: StoredEntry | undefined };
}

/** The object that a key names. The `ignore` annotation is read from it, and Events are recorded on it. */
export interface Subject {
  resource: Resource;
  object: KubeObject;
}

/**
 * A rule keeps one thing true, for each of a set of objects. A *key* names one of those objects: `name`, or
 * `namespace/name` if its kind is namespaced. Make a rule with `defineRule`, which has defaults for most of this.
 *
 * For each key, the engine calls `observe` and then `plan`. It makes the plan's first write, and then calls both
 * again, until the plan has no write. So a rule never writes, retries, waits or logs by itself, and it remembers
 * nothing between calls, except through a `record`. It is not told what set it off: an event, a sweep, a retry
 * and `poolwarden plan -f` all look the same to it.
 *
 * The engine does the rest for every rule. It obeys `poolwarden.dev/ignore`, observe mode and dry runs. It charges
 * each write to a budget, plans again after a conflict, and turns a thrown `PoolwardenError` into a result. It records
 * Events, and keeps the last finding for `poolwarden status`.
 *
 * @example
 * const reasons = { OwnerAdded: 'changed', HasOwner: 'unchanged' } as const;
 * const verdict = verdictsFor(reasons);
 * const OWNER = 'example.com/owner';
 *
 * export const configOwner = defineRule({
 *   name: 'config-owner',
 *   summary: 'every ConfigMap names its owner',
 *   keyKind: ConfigMaps,
 *   reasons,
 *   access: { writes: [{ resource: ConfigMaps, verbs: ['patch'], limits: onlyChange({ annotations: [OWNER] }) }] },
 *   plan({ object }) {
 *     if (OWNER in object.metadata.annotations) return noWrites(verdict('HasOwner', 'The ConfigMap has an owner.'));
 *     return withWrites({
 *       write: mergePatch(ConfigMaps, object, { metadata: { annotations: { [OWNER]: 'nobody' } } }),
 *       why: verdict('OwnerAdded', 'The ConfigMap names no owner, so it is marked as belonging to nobody.'),
 *       changes: [annotationChange(object, OWNER, 'nobody')],
 *       charge: { wanted: 'nobody' },
 *     });
 *   },
 * });
 */
export interface Rule<Snapshot = unknown> {
  /** Lower case, with dashes. It is public: reports, `SKIP_RULES` and the ledger have it. */
  name: string;
  /** What the rule keeps true, for the README's table. */
  summary: string;
  /** The kind of object that a key names. */
  keyKind: Kind;
  /**
   * With `-f`, the rule is `NotChecked` if the files have no object of this kind and give no key. Default: `keyKind`.
   */
  requiredKind: Kind;
  /** Every reason that `plan` can give, with its level. The rule's page in the manual must list the same. */
  reasons: Reasons;
  /**
   * Every kind that the rule reads or writes. Its roles, its admission policies, the sandbox's CRDs and the files that
   * `-f` opens all follow from this. What the default `keys` and `observe` read is added for you.
   */
  access: Access;
  /** The environment variables that the rule reads through `scope.settings`. They are checked at the start. */
  settings: Setting[];
  /** The keys that a sweep runs. Default: every object of `keyKind`. */
  keys(scope: Scope): Promise<string[]>;
  /**
   * Reads all that `plan` needs, and decides nothing. It returns undefined if the key names no object. Default: reads
   * the key's object, and gives it to `plan` as `object`.
   */
  observe(key: string, scope: Scope): Promise<(Snapshot & { subject: Subject }) | undefined>;
  /**
   * A pure function. Once its writes are made, it must plan no more, because the engine calls it until no write is
   * left. A verdict that waits can ask to be run again soon, with `lookAgainIn`. Few rules need `mode`, because
   * the engine withholds the writes in observe mode.
   */
  plan(snapshot: Snapshot, now: Date, mode: Mode): Plan;
  /**
   * Asked when the object is ignored, or in observe mode. It returns a verdict only if writing nothing does harm,
   * such as leaving Poolwarden's own pause on a pool.
   */
  whenWritesAreOff?(snapshot: Snapshot): Verdict | undefined;
  /** Public fields that every result of this rule has. The snapshot is undefined if the key could not be observed. */
  resultFields?(snapshot: Snapshot | undefined): Record<string, unknown>;
  /** For a rule that must remember more than the cluster shows. It gets `scope.record`, and returns `plan.record`. */
  record?: RecordKind;
  /** For a rule that leaves something on an object: how `poolwarden cleanup` takes it back after an uninstall. */
  cleanup?: Cleanup;
}

export interface Cleanup {
  /** The keys on which the rule may have left something. */
  keys(scope: Scope): Promise<string[]>;
  observe(key: string, scope: Scope): Promise<Leftover | undefined>;
}

/** What an uninstall leaves on one object, and how to take it back. */
export interface Leftover {
  subject: Subject;
  plan: Plan;
  whenIgnored?: Verdict;
}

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
