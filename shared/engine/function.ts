import type { Resource } from '../openshift/meta.ts';
import type { Rule, Scope } from './rule.ts';
import type { ChangedObject } from './run-request.ts';

/** What one ApiServerSource watches. Each has its own, so that an absent CRD takes down no other. */
export interface Trigger {
  resource: Resource;
  labels?: Record<string, string>;
  /** For a namespaced kind; without it, every namespace. */
  namespace?: string;
}

/**
 * One rule in one function, with the way from an event or a name to that rule's keys. A sweep needs neither: it runs
 * every key.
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
