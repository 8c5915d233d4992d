import { distinct } from '../data.ts';
import type { Resource } from '../openshift/meta.ts';
import { isObjectName } from '../openshift/meta.ts';
import type { NamespaceSetting } from '../settings.ts';
import { splitKey } from './keys.ts';
import type { Rule, Scope } from './rule.ts';
import type { ChangedObject } from './run-request.ts';

/** A kind of object whose changes wake a function. */
export interface Trigger {
  resource: Resource;
  labels?: Record<string, string>;
  /** For a namespaced kind: the one namespace to watch. */
  namespace?: string | NamespaceSetting;
  /**
   * For a namespaced kind: the labels of the namespaces to watch. Without these or a `namespace`, all are watched, and
   * Knative restarts the source's adapter whenever any namespace comes or goes.
   */
  namespaceLabels?: Record<string, string>;
  /** Saves an adapter pod. Use it only if every cluster that has the other kind's API version also has this one's. */
  sharesSourceWith?: Resource;
  /** Set if the function serves both sorts of cluster, and only one of them has these objects. */
  onlyOn?: 'hosted' | 'standalone';
}

/**
 * One rule in one function, and how an event or a name is turned into that rule's keys. A sweep needs no such
 * translation, because it runs every key.
 *
 * @example
 * routes: [{ rule: rollout }]
 */
export interface Route {
  rule: Rule;
  /** By default, the object itself if it is of the rule's `keyKind`, and otherwise every key of the rule. */
  keysForEvent?(object: ChangedObject, scope: Scope): string[] | Promise<string[]>;
  /** For a name that a person gave. By default it is the key. A namespaced key may be given without its namespace. */
  keysForName?(name: string, scope: Scope): string[] | Promise<string[]>;
}

/** One Knative Service. Its manifests are generated from this. */
export interface KnativeFunction {
  name: string;
  triggers: Trigger[];
  sweepMinutes: number;
  routes: Route[];
}

export function ruleNamesOf(functions: KnativeFunction[]): string[] {
  return distinct(functions.flatMap(({ routes }) => routes.map(({ rule }) => rule.name)));
}

/** Whether a name that a person gave could be a key of one of these rules. The `oc` form `mcp/worker` is not. */
export function isWellFormedKey(key: string, routes: Route[]): boolean {
  const { name, namespace } = splitKey(key);
  if (namespace === undefined) return isObjectName(name);
  return isObjectName(name) && isObjectName(namespace) && routes.some(({ rule }) => rule.keyKind.namespaced);
}
