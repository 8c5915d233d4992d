import { isInFuture, MINUTE_MS } from '../clock.ts';
import { type KnativeFunction, ruleNamesOf, type Trigger } from '../engine/function.ts';
import { decodeEntry, type SweepEntry, sweepEntry } from '../ledger/format.ts';
import {
  type KnativeRevision,
  type KnativeService,
  KnativeServices,
  type KnativeSource,
  mayTakeFromElsewhere,
  minutesBetweenTicks,
  sinkOf,
  variableOf,
  versionOf,
} from '../openshift/knative.ts';
import { kindId, nameOf, resourceName } from '../openshift/meta.ts';
import { MODE, skipRulesSetting } from '../settings.ts';
import type { Installation } from './installation.ts';
import { olderRevision, podWaitSecondsOf, type Readiness, readinessAfterPodWait, readinessOf } from './readiness.ts';

const MISSED_SWEEPS = 3;

/** Public: fields may be added, never changed or removed. */
export interface FunctionStatus extends Readiness {
  name: string;
  lastSweep: string | null;
  mode: string | null;
  overdue: boolean;
  failure: string | null;
  rules: string[];
  skippedRules: string[];
  /** Null if the PingSources could not be listed. */
  hasTimer: boolean | null;
  /** Null if the ApiServerSources could not be listed. */
  hasEventSource: boolean | null;
  /** The kinds that should wake the function, and that none of its ApiServerSources watches. Null if those could not be listed. */
  unwatchedKinds: string[] | null;
  /** For how long the function has wanted a pod and had none. Null if its Revision could not be read. */
  podWaitSeconds: number | null;
  /** The version in the Service's label. */
  version: string | null;
  /** The version that the running code recorded in its last sweep. Null unless the function is sweeping. */
  sweptByVersion: string | null;
}

interface Evidence {
  fn: KnativeFunction;
  service: KnativeService | undefined;
  hasTimer: boolean | null;
  revision: KnativeRevision | undefined;
  eventSources: KnativeSource[] | undefined;
  sweep: SweepEntry | undefined;
  /** The sweep, unless it is left over from a timer that is gone. Nothing would ever correct such a record. */
  currentSweep: SweepEntry | undefined;
  hasMissed: boolean;
  skipped: string[];
}

export function functionStatuses(
  functions: KnativeFunction[],
  installation: Installation,
  now: Date,
): FunctionStatus[] {
  const { entries, services, revisions, timers } = installation;
  const sweeps = entries.flatMap((entry) => decodeEntry(sweepEntry, entry) ?? []);
  const skipRules = skipRulesSetting(ruleNamesOf(functions));
  const deployed = functions.flatMap((fn): Evidence[] => {
    const sweep = sweeps.find((entry) => entry.function === fn.name);
    const service = services?.find((candidate) => nameOf(candidate) === fn.name);
    const isItsOwn = (source: KnativeSource): boolean => sinkOf(source) === fn.name;
    const ownTimers = timers?.filter(isItsOwn);
    const eventSources = installation.eventSources?.filter(isItsOwn);
    const revision = revisions?.find((each) => nameOf(each) === service?.status.latestReadyRevisionName);
    // If the Services cannot be listed, only the ledger and the sources show that a function is deployed.
    if (!(services ? service : sweep || ownTimers?.length || eventSources?.length)) return [];
    const hasTimer = ownTimers ? ownTimers.length > 0 : null;
    const hasMissed = hasMissedSweeps(fn, sweep, service, ownTimers ?? [], now);
    const currentSweep = (hasTimer ?? !hasMissed) ? sweep : undefined;
    // A current sweep shows what the running code skips. The Service is asked only without such a record.
    const skipped =
      (service ? currentSweep : sweep)?.skippedRules ??
      skipRules.schema.safeParse(service && variableOf(service, skipRules.variable)).data ??
      [];
    return [{ fn, service, revision, hasTimer, eventSources, sweep, hasMissed, currentSweep, skipped }];
  });
  return deployed.map((evidence) => {
    const isExpectedToSweep = evidence.hasTimer ?? isLastToSweepARule(evidence, deployed);
    return describe(evidence, isExpectedToSweep && evidence.hasMissed, now);
  });
}

function hasMissedSweeps(
  fn: KnativeFunction,
  sweep: SweepEntry | undefined,
  service: KnativeService | undefined,
  timers: KnativeSource[],
  now: Date,
): boolean {
  const shipped = fn.sweepMinutes;
  const minutes =
    timers.length > 0 ? Math.min(...timers.map((timer) => minutesBetweenTicks(timer) ?? shipped)) : shipped;
  // Such a record would never grow old, so it cannot show that the function still sweeps.
  if (sweep && isInFuture(sweep.at, now)) return true;
  const starts = sweep ? [sweep.at] : [service ?? [], timers].flat().map(({ metadata }) => metadata.creationTimestamp);
  return now.getTime() - Math.max(...starts.map(Date.parse)) > MISSED_SWEEPS * minutes * MINUTE_MS;
}

/**
 * If the PingSources cannot be listed, each rule must still be swept by some function. The function that swept it last
 * is expected to go on. If none has swept it, the first function that runs it is expected to.
 */
function isLastToSweepARule(evidence: Evidence, all: Evidence[]): boolean {
  const latestFirst = all.toSorted((a, b) => (b.sweep?.at ?? '').localeCompare(a.sweep?.at ?? ''));
  return rulesOf(evidence).rules.some(
    (rule) => latestFirst.find((other) => rulesOf(other).rules.includes(rule)) === evidence,
  );
}

function rulesOf({ fn, skipped }: Evidence): Pick<FunctionStatus, 'rules' | 'skippedRules'> {
  const names = ruleNamesOf([fn]);
  return {
    rules: names.filter((name) => !skipped.includes(name)),
    skippedRules: names.filter((name) => skipped.includes(name)),
  };
}

/** Undefined if the Service takes its mode from somewhere that Poolwarden does not read, such as a ConfigMap. */
function modeOf(service: KnativeService): string | undefined {
  return mayTakeFromElsewhere(service, MODE.variable)
    ? undefined
    : MODE.schema.safeParse(variableOf(service, MODE.variable)).data;
}

/** Of the triggers that are each for one sort of cluster, only one is needed. */
function unwatchedKindsOf({ triggers }: KnativeFunction, sources: KnativeSource[]): string[] {
  const watched = sources.flatMap(({ spec }) => spec.resources.map(kindId));
  const isWatched = ({ resource }: Trigger): boolean => watched.includes(kindId(resource));
  const hasAlternative = triggers.some((trigger) => trigger.onlyOn && isWatched(trigger));
  return triggers
    .filter((trigger) => !isWatched(trigger) && !(trigger.onlyOn && hasAlternative))
    .map(({ resource }) => resourceName(resource));
}

function describe(evidence: Evidence, overdue: boolean, now: Date): FunctionStatus {
  const { fn, service, revision, hasTimer, eventSources } = evidence;
  const podWaitSeconds = revision ? podWaitSecondsOf(revision, now) : null;
  const ofService = service ? readinessOf(KnativeServices, service, now) : { ready: null, whyNotReady: null };
  const sweep = overdue ? evidence.sweep : evidence.currentSweep;
  // A sweep shows a new mode only minutes later. But while an older revision serves, the Service's mode is not in force.
  const modeOfService = service && !olderRevision(service) ? modeOf(service) : undefined;
  return {
    name: fn.name,
    lastSweep: evidence.sweep?.at ?? null,
    mode: modeOfService ?? sweep?.mode ?? null,
    overdue,
    failure: sweep?.failure ?? null,
    ...rulesOf(evidence),
    hasTimer,
    hasEventSource: eventSources ? eventSources.length > 0 : null,
    unwatchedKinds: eventSources ? unwatchedKindsOf(fn, eventSources) : null,
    podWaitSeconds,
    version: (service && versionOf(service)) ?? null,
    // Only release 0.1.0 did not record its version.
    sweptByVersion: sweep ? (sweep.release ?? '0.1.0') : null,
    ...(ofService.ready && revision ? readinessAfterPodWait(revision, podWaitSeconds ?? 0) : ofService),
  };
}
