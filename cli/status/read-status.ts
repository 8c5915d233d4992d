import { functions, SKIP_RULES } from '../../functions/index.ts';
import { MINUTE_MS } from '../../shared/clock.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { apiWriter } from '../../shared/cluster/api-writer.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import type { KnativeFunction } from '../../shared/engine/function.ts';
import { OUTCOMES } from '../../shared/engine/verdict.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { ConfigMapStore } from '../../shared/ledger/config-map-store.ts';
import {
  decodeEntry,
  type Finding,
  keyEntry,
  refuseNewer,
  type SweepEntry,
  sweepEntry,
} from '../../shared/ledger/format.ts';
import { type KnativeService, variableOf } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { deployedFunctions } from './deployed-functions.ts';

const MISSED_SWEEPS = 3;

/** Public, as is `Status`: fields may be added, never changed or removed. */
interface FunctionStatus {
  name: string;
  lastSweep: string | null;
  mode: string | null;
  overdue: boolean;
  failure: string | null;
  rules: string[];
  skippedRules: string[];
}

export interface Status {
  healthy: boolean;
  functions: FunctionStatus[];
  results: ({ rule: string; key: string } & Finding)[];
}

export async function readStatus(api: Api, namespace: string): Promise<Status> {
  const entries = await new ConfigMapStore(new LiveReader(api), apiWriter(api), namespace).list();
  const services = await deployedFunctions(api, namespace);
  if (entries.length === 0 && !services?.length) {
    const cure = 'Install Poolwarden or set POOLWARDEN_NAMESPACE; `poolwarden plan` works without it.';
    throw new PoolwardenError('NotInstalled', `Namespace ${namespace} has no function and no ledger. ${cure}`);
  }
  for (const entry of entries) refuseNewer(entry);

  const sweeps = entries.flatMap((entry) => decodeEntry(sweepEntry, entry) ?? []);
  const states = functions.flatMap((fn) => {
    const sweep = sweeps.find((entry) => entry.function === fn.name);
    const service = services?.find((candidate) => nameOf(candidate) === fn.name);
    // Where the Services are unknown, the ledger is all there is to go by.
    return (services ? service : sweep) ? [functionStatus(fn, sweep, service)] : [];
  });
  const results = entries
    .flatMap((entry) => decodeEntry(keyEntry, entry) ?? [])
    .flatMap(({ rule, key, last }) =>
      last && isKeptUpToDate(rule, last, states, !!services) ? [{ rule, key, ...last }] : [],
    )
    .sort(
      (a, b) =>
        OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) ||
        `${a.rule} ${a.key}`.localeCompare(`${b.rule} ${b.key}`),
    );
  const healthy =
    services?.length !== 0 &&
    !states.some(({ overdue, failure }) => overdue || failure) &&
    !results.some(({ outcome }) => outcome === 'blocked' || outcome === 'failed');
  return { healthy, functions: states, results };
}

/** Nothing would ever clear the finding of a rule that no function runs any more. */
function isKeptUpToDate(
  rule: string,
  { since }: Finding,
  states: FunctionStatus[],
  servicesAreKnown: boolean,
): boolean {
  if (states.some(({ rules }) => rules.includes(rule))) return true;
  const skipping = states.filter(({ skippedRules }) => skippedRules.includes(rule));
  // A finding that is newer than the sweep shows that the rule has been turned on again.
  if (skipping.length > 0) return skipping.some(({ lastSweep }) => lastSweep !== null && since > lastSweep);
  // Without the Services, a function that has not swept yet is unknown to us.
  return !servicesAreKnown && functions.some(({ routes }) => routes.some((route) => route.rule.name === rule));
}

function functionStatus(fn: KnativeFunction, sweep?: SweepEntry, service?: KnativeService): FunctionStatus {
  const quietMs = Date.now() - Date.parse(sweep?.at ?? service?.metadata.creationTimestamp ?? '');
  // The last sweep shows what the running code skips. The Service is asked only until there is such a record.
  const skipped =
    sweep?.skippedRules ?? SKIP_RULES.schema.safeParse(service && variableOf(service, SKIP_RULES.variable)).data ?? [];
  const names = fn.routes.map(({ rule }) => rule.name);
  return {
    name: fn.name,
    lastSweep: sweep?.at ?? null,
    mode: sweep?.mode ?? null,
    overdue: quietMs > MISSED_SWEEPS * fn.sweepMinutes * MINUTE_MS,
    failure: sweep?.failure ?? null,
    rules: names.filter((name) => !skipped.includes(name)),
    skippedRules: names.filter((name) => skipped.includes(name)),
  };
}
