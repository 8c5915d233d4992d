import type { Resource } from '../openshift/meta.ts';
import type { Rule, Scope } from './rule.ts';

/** What one ApiServerSource watches. Each has its own, so that an absent CRD takes down no other. */
export interface Trigger {
  resource: Resource;
  labels?: Record<string, string>;
  /** For a namespaced kind; without it, every namespace. */
  namespace?: string;
}

/** The object that an event named, or (without `trigger`) the name that a person gave. */
export interface Hint {
  name: string;
  namespace?: string;
  trigger?: Resource;
}

export interface Route {
  rule: Rule;
  keysFor(hint: Hint, scope: Scope): string[] | Promise<string[]>;
}

/** One Knative Service. Its manifests are generated from this. */
export interface KnativeFunction {
  name: string;
  triggers: Trigger[];
  sweepMinutes: number;
  routes: Route[];
}

export function byName({ name }: Hint): string[] {
  return [name];
}
