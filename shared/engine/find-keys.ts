import { notCollected, type ObjectSource } from '../cluster/object-source.ts';
import { decodeEntry, keyEntry } from '../ledger/format.ts';
import type { LedgerListing } from '../ledger/ledger.ts';
import { kindId, resourceName } from '../openshift/meta.ts';
import type { Route } from './function.ts';
import { keyOf, splitKey } from './keys.ts';
import { EVERY_KEY, type Result, toResult } from './report.ts';
import type { Rule, Scope } from './rule.ts';
import type { ChangedObject, RunRequest } from './run-request.ts';
import { commonVerdict } from './verdict.ts';

/** The keys of one rule that a request is about. */
export async function findKeys(
  route: Route,
  request: RunRequest,
  scope: Scope,
  ledger: LedgerListing | undefined,
): Promise<string[]> {
  const { rule } = route;
  if (request.kind === 'event') {
    return route.keysForEvent?.(request.object, scope) ?? defaultKeysForEvent(rule, request.object, scope);
  }
  if (request.kind === 'manual' && request.name !== undefined) {
    return route.keysForName?.(request.name, scope) ?? defaultKeysForName(rule, request.name, scope);
  }
  return [...(await rule.keys(scope)), ...recordedKeys(rule, ledger)];
}

async function defaultKeysForEvent(rule: Rule, object: ChangedObject, scope: Scope): Promise<string[]> {
  return kindId(object.resource) === kindId(rule.keyKind) ? [keyOf(rule.keyKind, object)] : rule.keys(scope);
}

async function defaultKeysForName(rule: Rule, name: string, scope: Scope): Promise<string[]> {
  const hasNamespace = splitKey(name).namespace !== undefined;
  if (!rule.keyKind.namespaced) return hasNamespace ? [] : [name];
  return hasNamespace ? [name] : (await rule.keys(scope)).filter((key) => splitKey(key).name === name);
}

/** The keys in the ledger. A deleted object must be run once more, or its last finding would never be cleared. */
function recordedKeys(rule: Rule, ledger: LedgerListing | undefined): string[] {
  return [...(ledger?.values() ?? [])].flatMap((stored) => {
    const entry = decodeEntry(keyEntry, stored);
    return entry?.rule === rule.name ? [entry.key] : [];
  });
}

/** What to report for a rule that has no key. There is nothing to report if the cluster simply has no such object. */
export function explainNoKeys(rule: Rule, request: RunRequest, objects: ObjectSource): Result[] {
  const { requiredKind } = rule;
  const name = request.kind === 'manual' ? request.name : undefined;
  if (!objects.coversAnywhere(requiredKind)) {
    if (name !== undefined) throw notCollected(requiredKind);
    const message = `not checked, because the files contain no ${resourceName(requiredKind)}.`;
    return [toResult(rule, EVERY_KEY, commonVerdict('NotChecked', message))];
  }
  if (name === undefined) return [];
  return [
    toResult(rule, name, commonVerdict('NotFound', `Rule ${rule.name} found nothing to check for the name ${name}.`)),
  ];
}
