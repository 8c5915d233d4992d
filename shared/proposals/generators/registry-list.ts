import { distinct } from '../../data.ts';
import type { Registry } from '../../rollouts/registries.ts';

/** One entry of a mirror set. */
export interface MirrorRule {
  source: string;
  mirrors: string[];
  pull: 'digest-only' | 'tag-only';
  neverContactsSource: boolean;
}

/** Whether `scope` is `outer`, lies below it, or has a host that its wildcard covers. */
export function isInside(scope: string, outer: string): boolean {
  if (scope === outer || scope.startsWith(`${outer}/`)) return true;
  const [host = ''] = scope.split(/[:/]/, 1);
  return outer.startsWith('*.') && host.endsWith(outer.slice(1));
}

const scopeOf = ({ prefix, location }: Registry): string => prefix || location;

/** The registries that the operator writes into registries.conf, in its order. */
export function registryList(rules: MirrorRule[], blocked: string[], insecure: string[]): Registry[] {
  const registries = new Map<string, Registry>();
  const entryFor = (scope: string): Registry => {
    const [prefix, location] = scope.startsWith('*.') ? [scope, ''] : ['', scope];
    const blank = { prefix, location, blocked: false, insecure: false, 'mirror-by-digest-only': false, mirror: [] };
    if (!registries.has(scope)) registries.set(scope, blank);
    return registries.get(scope) ?? blank;
  };
  const real = rules.filter(({ source, mirrors }) => mirrors.some((mirror) => mirror !== source));
  for (const pull of ['digest-only', 'tag-only']) {
    const bySource = new Map<string, MirrorRule[]>();
    for (const rule of real.filter((each) => each.pull === pull))
      if (!bySource.get(rule.source)?.push(rule)) bySource.set(rule.source, [rule]);
    for (const source of [...bySource.keys()].sort()) {
      const own = bySource.get(source) ?? [];
      const entry = entryFor(source);
      const locations = joined(
        source,
        own.map(({ mirrors }) => mirrors),
      );
      entry.mirror.push(...locations.map((location) => ({ location, insecure: false, 'pull-from-mirror': pull })));
      entry.blocked ||= own.some(({ neverContactsSource }) => neverContactsSource);
    }
  }
  const lenders = [...registries.values()];
  const borrowers = distinct([...blocked, ...insecure])
    .map(entryFor)
    .filter((entry) => !lenders.includes(entry));
  const isIn = (scopes: string[], scope: string): boolean => scopes.some((outer) => isInside(scope, outer));
  for (const entry of registries.values()) {
    entry.blocked ||= isIn(blocked, scopeOf(entry));
    entry.insecure = isIn(insecure, scopeOf(entry));
    for (const mirror of entry.mirror) mirror.insecure = isIn(insecure, mirror.location);
  }
  for (const entry of borrowers) entry.mirror = borrowed(scopeOf(entry), lenders);
  return [...registries.values()];
}

/** A registry without mirrors gets those of the first source that it is inside, with the rest of its path added. */
function borrowed(scope: string, lenders: Registry[]): Registry['mirror'] {
  const lender = lenders.find((each) => isInside(scope, scopeOf(each)));
  if (!lender) return [];
  const rest = lender.prefix ? scope.replace(/^[^/]*/, '') : scope.slice(lender.location.length);
  return lender.mirror.map((mirror) => ({ ...mirror, location: mirror.location + rest }));
}

/** One order of mirrors that keeps the order of every list, as far as they agree. The source comes after each list. */
function joined(source: string, lists: string[][]): string[] {
  const before = new Map<string, Set<string>>();
  for (const list of lists) {
    const names = list.includes(source) ? list : [...list, source];
    for (const [index, name] of names.entries())
      before.set(name, new Set([...(before.get(name) ?? []), ...names.slice(Math.max(index - 1, 0), index)]));
  }
  const left = new Set([...before.keys()].sort());
  const order: string[] = [];
  const queue: string[] = [];
  const enqueue = (names: string[]): void => {
    for (const name of names) if (left.delete(name)) queue.push(name);
  };
  while (left.size + queue.length > 0) {
    enqueue([...left].filter((name) => [...(before.get(name) ?? [])].every((earlier) => order.includes(earlier))));
    if (queue.length === 0) enqueue([...left].slice(0, 1));
    order.push(...queue.splice(0, 1));
  }
  return order.at(-1) === source ? order.slice(0, -1) : order;
}
