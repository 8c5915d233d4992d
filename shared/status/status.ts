import { distinct } from '../data.ts';
import { type KnativeFunction, ruleNamesOf } from '../engine/function.ts';
import { needsAttention } from '../ledger/findings.ts';
import { decodeEntry, type Finding, keyEntry, OUTCOMES, sweepEntry } from '../ledger/format.ts';
import { ApiServerSources, type KnativeSource, PingSources, sinkOf } from '../openshift/knative.ts';
import { nameOf, type Resource } from '../openshift/meta.ts';
import { type FunctionStatus, functionStatuses } from './function-status.ts';
import type { Installation } from './installation.ts';
import { type Readiness, readinessOf } from './readiness.ts';

type SourceStatus = { kind: string; name: string; function: string } & Readiness;
export type KeyFinding = { rule: string; key: string } & Finding;

/** Public: fields may be added, never changed or removed. */
export interface Status {
  /** True if nothing is known to need attention. All is well only if `unknown` is empty too. */
  healthy: boolean;
  functions: FunctionStatus[];
  results: KeyFinding[];
  sources: SourceStatus[];
  /** Rules that a deployed function runs, and no function with a timer does. */
  unsweptRules: string[];
  /** A sentence for each thing that could not be read, or is not known yet. */
  unknown: string[];
}

/** `shipped` has every function of this release, deployed or not. */
export function statusOf(shipped: KnativeFunction[], installation: Installation, now: Date): Status {
  const { entries, services, eventSources, timers, gaps } = installation;
  const functions = functionStatuses(shipped, installation, now);
  const sources = [
    ...sourceStatuses(ApiServerSources, eventSources, now),
    ...sourceStatuses(PingSources, timers, now),
  ].filter((source) => shipped.some(({ name }) => name === source.function));
  // Without the Services, a function that has not swept cannot be seen, and it may run any rule.
  const mayRunUnseen = services ? [] : ruleNamesOf(shipped);
  const unsweptRules = distinct(functions.flatMap((fn) => fn.rules)).filter((rule) =>
    functions.every((fn) => fn.hasTimer === false || !fn.rules.includes(rule)),
  );
  const results = entries
    .flatMap((entry) => decodeEntry(keyEntry, entry) ?? [])
    .flatMap(({ rule, key, last, failure }) =>
      [last ?? [], failure ?? []].flat().map((finding) => ({ ...finding, rule, key })),
    )
    .filter((finding) => isKeptUpToDate(finding.rule, finding, functions, mayRunUnseen))
    .sort(
      (a, b) =>
        OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) ||
        `${a.rule} ${a.key}`.localeCompare(`${b.rule} ${b.key}`),
    );
  const unknown = [
    ...gaps,
    ...[...functions, ...sources].flatMap(({ ready, whyNotReady }) => (ready === null && whyNotReady) || []),
    ...functions.flatMap(describeUnwatched),
    ...functions
      .filter(awaitsFirstSweep)
      .map(
        ({ name }) =>
          `Function ${name} has not swept yet: its first timed check is still to come. So its rules may not have checked anything.`,
      ),
    ...entries
      .filter((entry) => !decodeEntry(keyEntry, entry) && !decodeEntry(sweepEntry, entry))
      .map(
        ({ location }) =>
          `Poolwarden's record ${location} is damaged, so its contents are unknown. Delete that ConfigMap.`,
      ),
  ];
  const healthy =
    (!services || functions.length > 0) &&
    !functions.some(({ overdue, failure }) => overdue || failure) &&
    ![...functions, ...sources].some(({ ready }) => ready === false) &&
    unsweptRules.length === 0 &&
    !results.some(needsAttention);
  return { healthy, functions, results, sources, unsweptRules, unknown };
}

function describeUnwatched({ name, unwatchedKinds }: FunctionStatus): string[] {
  if (!unwatchedKinds?.length) return [];
  return [
    `No ApiServerSource tells function ${name} about ${unwatchedKinds.join(' or ')}. So a change to those is ` +
      "unknown until the next sweep (timed check). To restore the missing source, apply Poolwarden's manifests again.",
  ];
}

function awaitsFirstSweep({ hasTimer, lastSweep, overdue }: FunctionStatus): boolean {
  return hasTimer === true && lastSweep === null && !overdue;
}

/** This includes a source whose function is gone. Knative reports such a source as not ready. */
function sourceStatuses(resource: Resource, sources: KnativeSource[] | undefined, now: Date): SourceStatus[] {
  return (sources ?? []).flatMap((source) => {
    const sink = sinkOf(source);
    if (!sink) return [];
    return [{ kind: resource.kind, name: nameOf(source), function: sink, ...readinessOf(resource, source, now) }];
  });
}

/** Whether some function still runs the finding's rule. If none does, nothing would ever clear the finding. */
function isKeptUpToDate(
  rule: string,
  { since }: Finding,
  functions: FunctionStatus[],
  mayRunUnseen: string[],
): boolean {
  if (functions.some((fn) => fn.rules.includes(rule))) return true;
  const skipping = functions.filter(({ skippedRules }) => skippedRules.includes(rule));
  if (skipping.length === 0) return mayRunUnseen.includes(rule);
  // A finding that is newer than the sweep shows that the rule has been turned on again.
  // `sweptByVersion` is null for a record that is left over from a timer that is gone, which shows nothing.
  return skipping.some(({ lastSweep, sweptByVersion }) => sweptByVersion && lastSweep && since > lastSweep);
}
