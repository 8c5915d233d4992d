import { functionNames, rules } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { cleanupRoutes } from '../../shared/engine/cleanup.ts';
import { conclude, verdictOfError } from '../../shared/engine/conclude.ts';
import { Engine } from '../../shared/engine/engine.ts';
import { EVERY_KEY, type Report, type Result, toResult } from '../../shared/engine/report.ts';
import { verdictsFor } from '../../shared/engine/verdict.ts';
import { STOP_MANAGER } from '../../shared/gates/ownership.ts';
import { isStopped } from '../../shared/gates/stop.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { type Pool, Pools } from '../../shared/openshift/pools.ts';
import { pauseReasons, poolWrite } from '../../shared/rules/pool-write.ts';
import { rollout } from '../../shared/rules/rollout/index.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { listOrWhyNot } from '../../shared/status/installation.ts';
import { type CommonOptions, clusterRuntime, connect, settings } from '../connect.ts';
import { patchPool, pauseOfStop } from '../gates/by-hand.ts';
import { warn } from '../output/terminal.ts';
import { finish } from '../rule-runs/run-selection.ts';

export async function cleanup(options: CommonOptions & { dryRun?: boolean }): Promise<number> {
  const api = connect(options);
  const deployed = await deployedFunctions(api, settings.get(OWN_NAMESPACE));
  if (deployed.length > 0)
    warn(
      `These functions are still deployed: ${deployed.join(', ')}. They may write again what cleanup removes now. Uninstall them first.`,
    );
  return finish(await runCleanup(api, options), options);
}

export async function runCleanup(api: Api, { dryRun }: { dryRun?: boolean }): Promise<Report> {
  // Cleanup uses no ledger, because an uninstall deletes it.
  const runtime = { ...clusterRuntime(api, { dryRun }), ledger: undefined };
  const { results } = await new Engine(runtime, cleanupRoutes(rules)).runByHand({ dryRun });
  const ofStops = await pauseStoppedPools(api, results, dryRun || runtime.mode === 'observe').catch(
    (error: unknown) => [toResult(rollout, EVERY_KEY, verdictOfError(error, runtime.log))],
  );
  return { results: [...results, ...ofStops] };
}

/**
 * No rule pauses the control plane or an ignored pool. If one was stopped with `oc annotate`, only the guard holds it,
 * and that is about to go. `earlier` are the results of the rules.
 */
async function pauseStoppedPools(api: Api, earlier: Result[], isDryRun: boolean): Promise<Result[]> {
  const isPlanned = (pool: Pool): boolean =>
    earlier.some(({ key, writes }) => key === nameOf(pool) && writes.some(({ changes }) => changes.some(isPausing)));
  const pools = (await new LiveReader(api).list(Pools)).filter(
    (pool) => isStopped(pool) && !pool.spec.paused && !(isDryRun && isPlanned(pool)),
  );
  const why = verdictsFor(pauseReasons)('PoolHeld', 'Poolwarden pauses the pool, because it is stopped.');
  return Promise.all(
    pools.map(async (pool) => {
      const patch = pauseOfStop(pool);
      const steps = [poolWrite({ pool, nodes: [] }, patch, why)].flatMap((step) => step ?? []);
      if (!isDryRun) await patchPool(api, nameOf(pool), patch, STOP_MANAGER);
      return toResult(rollout, nameOf(pool), conclude(why, steps, isDryRun ? 'planned' : 'changed'), steps);
    }),
  );
}

function isPausing({ label, after }: { label: string; after: string }): boolean {
  return label === 'spec.paused' && after === 'true';
}

/** The names of the deployed functions. It is empty if there is no Knative, or if the Services may not be listed. */
async function deployedFunctions(api: Api, namespace: string): Promise<string[]> {
  const services = await listOrWhyNot(api, KnativeServices, namespace);
  if (services === 'forbidden')
    warn('No permission to list Knative Services, so it is unknown which functions are deployed.');
  return Array.isArray(services) ? services.map(nameOf).filter((name) => functionNames.includes(name)) : [];
}
