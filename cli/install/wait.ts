import { setTimeout as sleep } from 'node:timers/promises';
import { functions, SKIP_RULES } from '../../functions/index.ts';
import { MINUTE_MS } from '../../shared/clock.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { distinct } from '../../shared/data.ts';
import { Engine } from '../../shared/engine/engine.ts';
import type { Report } from '../../shared/engine/report.ts';
import {
  ApiServerSources,
  type KnativeService,
  KnativeServices,
  type KnativeSource,
  PingSources,
  variableOf,
} from '../../shared/openshift/knative.ts';
import { type Kind, nameOf } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { DEFAULT_NAMESPACE, Settings } from '../../shared/settings.ts';
import { type Readiness, readinessOf } from '../../shared/status/readiness.ts';
import { clusterRuntime } from '../connect.ts';
import { Progress } from '../output/terminal.ts';
import type { Choice } from './choose.ts';
import { idOf, type Part } from './parts.ts';

const LIMIT_MS = 10 * MINUTE_MS;
/** Knative also reports a failure that soon passes, such as a pod that waits for room. */
const LOOKS_AT_A_FAILURE = 20;
const KINDS: Kind<KnativeService | KnativeSource>[] = [KnativeServices, ApiServerSources, PingSources];

/** Gives a sentence for each function or source that is not ready in the end. It stops early when a function has failed. */
export async function waitUntilReady(api: Api, parts: Part[]): Promise<string[]> {
  const awaited = parts.filter(({ resource }) => KINDS.some((kind) => kind === resource));
  const progress = new Progress('the functions and their event sources');
  const deadline = Date.now() + LIMIT_MS;
  let failedLooks = 0;
  try {
    for (;;) {
      const seen = await readinessById(api);
      const pending = awaited
        .map((part) => ({
          part,
          ready: false,
          whyNotReady: `${part.resource.kind} ${part.metadata.name} is gone.`,
          ...seen.get(idOf(part)),
        }))
        .filter(({ ready }) => !ready);
      // A source is not ready until its function is, so only a function's failure is final.
      const failed = pending.filter(({ part, ready }) => ready === false && part.resource === KnativeServices);
      failedLooks = failed.length > 0 ? failedLooks + 1 : 0;
      if (pending.length === 0 || failedLooks >= LOOKS_AT_A_FAILURE || Date.now() > deadline)
        return (failed.length > 0 ? failed : pending).flatMap(({ whyNotReady }) => whyNotReady ?? []);
      progress.waiting(awaited.length - pending.length, awaited.length);
      await sleep(1000);
    }
  } finally {
    progress.clear();
  }
}

async function readinessById(api: Api): Promise<Map<string, Readiness>> {
  const lists = KINDS.map(async (resource) => {
    const objects = await new LiveReader(api).list(resource, { namespace: DEFAULT_NAMESPACE });
    return objects.map(
      (each) => [idOf({ resource, metadata: each.metadata }), readinessOf(resource, each, new Date())] as const,
    );
  });
  return new Map((await Promise.all(lists)).flat());
}

/** A dry run of the installed rules, with the caller's rights. The functions themselves sweep only on their timers. */
export async function firstFindings(api: Api, { mode, numaNamespace }: Choice): Promise<Report> {
  const services = await new LiveReader(api).list(KnativeServices, { namespace: DEFAULT_NAMESPACE });
  const rules = services.flatMap((service) => {
    const skipped = new Settings({ [SKIP_RULES.variable]: variableOf(service, SKIP_RULES.variable) }).get(SKIP_RULES);
    const routes = functions.find(({ name }) => name === nameOf(service))?.routes ?? [];
    return routes.map(({ rule }) => rule).filter(({ name }) => !skipped.includes(name));
  });
  const settings = new Settings({ [NUMA_NAMESPACE.variable]: numaNamespace });
  const runtime = { ...clusterRuntime(api, { dryRun: true }), mode, skippedRules: [], settings };
  const report = await new Engine(
    runtime,
    distinct(rules).map((rule) => ({ rule })),
  ).runByHand({ dryRun: true });
  return { ...report, results: report.results.filter(({ outcome }) => outcome !== 'unchanged') };
}
