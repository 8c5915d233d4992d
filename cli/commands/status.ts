import { PoolwardenError } from '../../shared/errors.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { printJson } from '../output/json.ts';
import { readInstallation } from '../status/installation.ts';
import { statusOf } from '../status/status.ts';
import { renderStatus } from '../status/text.ts';

export async function status(options: CommonOptions): Promise<number> {
  const namespace = settings.get(OWN_NAMESPACE);
  const installation = await readInstallation(connect(options), namespace);
  const now = new Date();
  const found = statusOf(installation, now);
  if (installation.entries.length === 0 && found.functions.length === 0) {
    const cure = 'Install Poolwarden or set POOLWARDEN_NAMESPACE; `poolwarden plan` works without it.';
    const problem = installation.services
      ? `Namespace ${namespace} has no function and no ledger.`
      : `Namespace ${namespace} shows no function and no ledger. ${installation.gaps[0]}`;
    throw new PoolwardenError('NotInstalled', `${problem} ${cure}`);
  }
  if (options.output === 'json') printJson(found);
  else console.log(renderStatus(found, now));
  return found.healthy ? 0 : 1;
}
