import { functions, SKIP_RULES } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { distinct } from '../../shared/data.ts';
import { Engine } from '../../shared/engine/engine.ts';
import type { Report } from '../../shared/engine/report.ts';
import { KnativeServices, variableOf } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { NUMA_NAMESPACE } from '../../shared/openshift/numa.ts';
import { DEFAULT_NAMESPACE, Settings } from '../../shared/settings.ts';
import { clusterRuntime } from '../connect.ts';
import type { Choice } from './choose.ts';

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
