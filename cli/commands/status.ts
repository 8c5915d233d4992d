import { functions } from '../../functions/index.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { OWN_NAMESPACE } from '../../shared/settings.ts';
import { readInstallation } from '../../shared/status/installation.ts';
import { statusOf } from '../../shared/status/status.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { printJson } from '../output/terminal.ts';
import { renderStatus } from '../status/text.ts';

export async function status(options: CommonOptions): Promise<number> {
  const namespace = settings.get(OWN_NAMESPACE);
  const api = connect(options);
  const installation = await readInstallation(api, namespace);
  const now = api.now();
  const found = statusOf(functions, installation, now);
  if (installation.entries.length === 0 && found.functions.length === 0) {
    const cure =
      'Install Poolwarden, or set POOLWARDEN_NAMESPACE to the namespace where it is installed. `poolwarden plan` works without an installation.';
    const problem = installation.services
      ? `Namespace ${namespace} has no function of Poolwarden, and none of the ConfigMaps in which the functions record their findings.`
      : `Namespace ${namespace} shows no function of Poolwarden, and none of the ConfigMaps in which the functions record their findings. ${installation.gaps[0]}`;
    throw new PoolwardenError('NotInstalled', `${problem} ${cure}`);
  }
  if (options.output === 'json') printJson(found);
  else console.log(renderStatus(found, now));
  return found.healthy ? 0 : 1;
}
