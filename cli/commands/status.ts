import { functions } from '../../functions/index.ts';
import { MINUTE_MS } from '../../shared/clock.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { apiWriter } from '../../shared/cluster/api-writer.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import type { ObjectSource } from '../../shared/cluster/object-source.ts';
import type { KnativeFunction } from '../../shared/engine/function.ts';
import { OUTCOMES } from '../../shared/engine/verdict.ts';
import { hasStatus, PoolwardenError } from '../../shared/errors.ts';
import { ConfigMapStore } from '../../shared/ledger/config-map-store.ts';
import {
  decodeEntry,
  type Finding,
  keyEntry,
  refuseNewer,
  type SweepEntry,
  sweepEntry,
} from '../../shared/ledger/format.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import { type KubeObject, nameOf } from '../../shared/openshift/meta.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { printable } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { colours } from '../output/colours.ts';
import { renderVerdict } from '../output/report.ts';
import { warn } from '../output/warn.ts';
import { wrap } from '../output/wrap.ts';

const MISSED_SWEEPS = 3;

/** Public, as is `Status`: fields may be added, never changed or removed. */
interface FunctionStatus {
  name: string;
  lastSweep: string | null;
  mode: string | null;
  overdue: boolean;
  failure: string | null;
}

interface Status {
  healthy: boolean;
  functions: FunctionStatus[];
  results: ({ rule: string; key: string } & Finding)[];
}

export async function status(options: CommonOptions): Promise<number> {
  const found = await readStatus(connect(options), settings.get(OWN_NAMESPACE));
  console.log(options.output === 'json' ? JSON.stringify(found, null, 2) : render(found));
  return found.healthy ? 0 : 1;
}

export async function deployedFunctions(reader: ObjectSource, namespace: string): Promise<KubeObject[]> {
  const services = await reader.list(KnativeServices, { namespace }).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    warn('No permission to list Knative Services, so which functions are deployed is unknown.');
    return [];
  });
  return services.filter((service) => functions.some(({ name }) => name === nameOf(service)));
}

async function readStatus(api: Api, namespace: string): Promise<Status> {
  const reader = new LiveReader(api);
  const entries = await new ConfigMapStore(reader, apiWriter(api), namespace).list();
  const services = await deployedFunctions(reader, namespace);
  if (entries.length + services.length === 0) {
    const cure = 'Install Poolwarden or set POOLWARDEN_NAMESPACE; `poolwarden plan` works without it.';
    throw new PoolwardenError('NotInstalled', `Namespace ${namespace} has no function and no ledger. ${cure}`);
  }
  for (const entry of entries) refuseNewer(entry);

  const sweeps = entries.flatMap((entry) => decodeEntry(sweepEntry, entry) ?? []);
  // What a function left behind when it was removed is no news. Without any Service, the ledger is all there is.
  const isDeployed = ({ name }: KnativeFunction): boolean => services.some((service) => nameOf(service) === name);
  const current = functions.filter((fn) => services.length === 0 || isDeployed(fn));
  const states = current.flatMap((fn) => {
    const sweep = sweeps.find((entry) => entry.function === fn.name);
    const service = services.find((candidate) => nameOf(candidate) === fn.name);
    return sweep || service ? [functionStatus(fn, sweep, service)] : [];
  });
  const results = entries
    .flatMap((entry) => decodeEntry(keyEntry, entry) ?? [])
    .filter(({ rule }) => current.some((fn) => fn.routes.some((route) => route.rule.name === rule)))
    .flatMap(({ rule, key, last }) => (last ? [{ rule, key, ...last }] : []))
    .sort(
      (a, b) =>
        OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) ||
        `${a.rule} ${a.key}`.localeCompare(`${b.rule} ${b.key}`),
    );
  const healthy =
    !states.some(({ overdue, failure }) => overdue || failure) &&
    !results.some(({ outcome }) => outcome === 'blocked' || outcome === 'failed');
  return { healthy, functions: states, results };
}

function functionStatus(
  fn: KnativeFunction,
  sweep: SweepEntry | undefined,
  service: KubeObject | undefined,
): FunctionStatus {
  const quietMs = Date.now() - Date.parse(sweep?.at ?? service?.metadata.creationTimestamp ?? '');
  const overdue = quietMs > MISSED_SWEEPS * fn.sweepMinutes * MINUTE_MS;
  return {
    name: fn.name,
    lastSweep: sweep?.at ?? null,
    mode: sweep?.mode ?? null,
    overdue,
    failure: sweep?.failure ?? null,
  };
}

function ago(time: string): string {
  const minutes = Math.round((Date.now() - Date.parse(time)) / MINUTE_MS);
  return minutes < 120 ? `${minutes} min ago` : `${Math.round(minutes / 60)} h ago`;
}

function render({ healthy, functions, results }: Status): string {
  const sweeps = functions.flatMap(({ name, lastSweep, mode, overdue, failure }) => [
    `${colours.bold(name.padEnd(16))}${lastSweep ? `swept ${ago(lastSweep)}, mode ${printable(mode ?? '')}` : 'has not swept yet'}`,
    ...[overdue && 'It has missed three sweeps. Check its PingSource and its Service.', failure]
      .filter((problem) => typeof problem === 'string')
      .map((problem) => colours.red(wrap(printable(problem), ' '.repeat(16)))),
  ]);
  const findings = results.flatMap((result) =>
    renderVerdict(result, `${result.rule} ${result.key} (${ago(result.since)})`),
  );
  const summary = healthy ? 'Nothing needs attention.' : 'Something above needs attention.';
  return [sweeps, findings, [summary]].flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}
