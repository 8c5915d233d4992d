import { rules } from '../../functions/index.ts';
import { cleanupRoutes } from '../../shared/engine/cleanup.ts';
import { Engine } from '../../shared/engine/engine.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { type CommonOptions, clusterRuntime, connect, settings } from '../connect.ts';
import { warn } from '../output/warn.ts';
import { deployedFunctions } from '../status/deployed-functions.ts';
import { finish } from './run.ts';

export async function cleanup(options: CommonOptions & { dryRun?: boolean }): Promise<number> {
  const api = connect(options);
  const runtime = clusterRuntime(api, options);
  const deployed = (await deployedFunctions(api, settings.get(OWN_NAMESPACE))) ?? [];
  if (deployed.length > 0)
    warn(
      `These functions are still deployed: ${deployed.map(nameOf).join(', ')}. They may write again what cleanup removes now. Uninstall them first.`,
    );
  // Cleanup uses no ledger, because an uninstall deletes the namespace that holds it.
  const engine = new Engine({ ...runtime, ledger: undefined }, cleanupRoutes(rules));
  return finish(await engine.runByHand({ dryRun: options.dryRun }), options);
}
