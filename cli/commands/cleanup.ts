import { functionNames, rules } from '../../functions/index.ts';
import type { Api } from '../../shared/cluster/api.ts';
import { cleanupRoutes } from '../../shared/engine/cleanup.ts';
import { Engine } from '../../shared/engine/engine.ts';
import type { Report } from '../../shared/engine/report.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { listOrWhyNot } from '../../shared/status/installation.ts';
import { type CommonOptions, clusterRuntime, connect, settings } from '../connect.ts';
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

export function runCleanup(api: Api, { dryRun }: { dryRun?: boolean }): Promise<Report> {
  // Cleanup uses no ledger, because an uninstall deletes it.
  const runtime = { ...clusterRuntime(api, { dryRun }), ledger: undefined };
  return new Engine(runtime, cleanupRoutes(rules)).runByHand({ dryRun });
}

/** The names of the deployed functions. It is empty if there is no Knative, or if the Services may not be listed. */
async function deployedFunctions(api: Api, namespace: string): Promise<string[]> {
  const services = await listOrWhyNot(api, KnativeServices, namespace);
  if (services === 'forbidden')
    warn('No permission to list Knative Services, so it is unknown which functions are deployed.');
  return Array.isArray(services) ? services.map(nameOf).filter((name) => functionNames.includes(name)) : [];
}
