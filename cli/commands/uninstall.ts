import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { firstFailure, type Report } from '../../shared/engine/report.ts';
import { PoolwardenError } from '../../shared/errors.ts';
import { Namespaces } from '../../shared/openshift/core.ts';
import { KnativeServices } from '../../shared/openshift/knative.ts';
import type { Resource } from '../../shared/openshift/meta.ts';
import { Pools } from '../../shared/openshift/pools.ts';
import { DEFAULT_NAMESPACE, MODE } from '../../shared/settings.ts';
import { counted } from '../../shared/text.ts';
import { type CommonOptions, connect, settings } from '../connect.ts';
import { effectsOnNumaPools, effectsOnPools, listParts, say, warnOfArgoCd } from '../install/announce.ts';
import { LOCK_RIGHTS, whileLocked } from '../install/lock.ts';
import { INSTALLED_KINDS, listInstalled, listLedger, type Part, servedOf } from '../install/parts.ts';
import { requireOurLabels, requireRights, rightsOn } from '../install/prerequisites.ts';
import { listFunctions } from '../install/survey.ts';
import type { PartWriter } from '../install/write.ts';
import { isConfirmed } from '../output/confirm.ts';
import { finish } from '../rule-runs/run-selection.ts';
import { runCleanup } from './cleanup.ts';

const NAMESPACE_STAYS = [
  `Namespace ${DEFAULT_NAMESPACE} stays, with the history and all that others have put there. To remove all of that:`,
  `  oc delete namespace ${DEFAULT_NAMESPACE}`,
];

/** A function's last pod outlives its Service, so the bindings must go too. */
const letsFunctionsAct = ({ resource }: Part): boolean =>
  resource.apiVersion.includes('knative') || resource.kind.endsWith('RoleBinding');

export async function uninstall(options: CommonOptions & { dryRun?: boolean }): Promise<number> {
  if (settings.get(MODE) === 'observe' || process.env.SKIP_RULES)
    throw new PoolwardenError(
      'BadUsage',
      'With MODE=observe or SKIP_RULES, the cleanup would leave pools behind. Unset them.',
    );
  const api = connect(options);
  const served = await servedOf(api, INSTALLED_KINDS);
  await requireRights(api, [
    ...rightsOn(served, 'list', 'delete'),
    ...rightsOn([Pools], 'list', 'patch'),
    ...LOCK_RIGHTS,
  ]);
  return options.dryRun ? removeAll(api, served) : whileLocked(api, (writer) => removeAll(api, served, writer));
}

/**
 * Without a writer, this is a dry run. The guard stays until the cleanup has paused every pool that only the guard was
 * holding.
 */
async function removeAll(api: Api, served: Resource[], writer?: PartWriter): Promise<number> {
  const functions = await listFunctions(api);
  requireOurLabels(functions.map(({ metadata }) => ({ resource: KnativeServices, metadata })));
  const installed = await listInstalled(api, served);
  const plan = await runCleanup(api, { dryRun: true });
  if (firstFailure(plan)) return stop(plan, 'Nothing was changed, because the cleanup would fail.');

  const pools = await new LiveReader(api).list(Pools);
  const effects = [...effectsOnPools(pools, plan), ...(await effectsOnNumaPools(api, installed, pools))];
  say(
    installed.length > 0
      ? `This deletes ${counted(installed.length, 'object')}, and the ledger. Namespace ${DEFAULT_NAMESPACE} and the history stay.`
      : 'Poolwarden is not installed, so only the cleanup runs.',
    ...effects,
  );
  warnOfArgoCd(functions, 'Remove the Application first.');
  if (!writer) {
    listParts('delete', [...installed, ...(await listLedger(api))]);
    const code = show(plan);
    say('This was a dry run, so nothing was changed.');
    return code;
  }
  if (installed.length + effects.length > 0 && !(await isConfirmed())) {
    say('Nothing was changed.');
    return 1;
  }

  await writer.remove(installed.filter(letsFunctionsAct));
  const report = await runCleanup(api, {});
  if (firstFailure(report))
    return stop(
      report,
      'The functions are gone, but the cleanup failed. The admission policies stay, ' +
        'and still hold the pools that have a window, a canary or a stop. Run this again.',
    );
  await writer.remove([...(await listLedger(api)), ...installed.filter((part) => !letsFunctionsAct(part))]);
  const code = show(report);
  say(
    code === 0
      ? 'Poolwarden is uninstalled.'
      : 'Poolwarden is uninstalled. What is blocked above is left for you to do.',
  );
  if (await new LiveReader(api).get(Namespaces, DEFAULT_NAMESPACE)) say(...NAMESPACE_STAYS);
  return code;
}

function show(report: Report): number {
  return report.results.length > 0 ? finish(report, {}) : 0;
}

function stop(report: Report, why: string): number {
  show(report);
  say(why);
  return 2;
}
