import { rules } from '../../functions/index.ts';
import { cleanupRoute } from '../../shared/engine/cleanup.ts';
import { Engine } from '../../shared/engine/engine.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { type CommonOptions, connect, warn } from '../connect.ts';
import { finish } from './run.ts';
import { deployedFunctions } from './status.ts';

export async function cleanup(options: CommonOptions & { dryRun?: boolean }): Promise<number> {
  const { api, runtime } = connect(options);
  const deployed = await deployedFunctions(runtime.reader, runtime.settings.namespace);
  if (deployed.length > 0)
    warn(`${deployed.map(nameOf).join(', ')} still deployed: what is removed now may be written again.`);
  // With no ledger, which is gone or going with the rest.
  const engine = new Engine({ ...runtime, cluster: { api } }, rules.map(cleanupRoute));
  return finish(await engine.run(undefined, { dryRun: options.dryRun }), options);
}
