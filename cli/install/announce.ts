import manifest from '../../package.json' with { type: 'json' };
import type { Api } from '../../shared/cluster/api.ts';
import { LiveReader } from '../../shared/cluster/live-reader.ts';
import { distinct } from '../../shared/data.ts';
import type { Report } from '../../shared/engine/report.ts';
import { isPausedByUs } from '../../shared/gates/ownership.ts';
import { isStopped } from '../../shared/gates/stop.ts';
import { isGuarded } from '../../shared/gates/window/settings.ts';
import { resumeCommand } from '../../shared/gates/words.ts';
import { HOLD_POLICY } from '../../shared/openshift/admission.ts';
import { type KnativeService, versionOf } from '../../shared/openshift/knative.ts';
import { nameOf } from '../../shared/openshift/meta.ts';
import { groupsByPool, NumaOperators } from '../../shared/openshift/numa.ts';
import { isControlPlane, isUpdated, type Pool } from '../../shared/openshift/pools.ts';
import { GUARD } from '../../shared/pools/read-guard.ts';
import { listed, printable, shellWord } from '../../shared/text.ts';
import { describeWrite } from '../output/report.ts';
import { warn } from '../output/terminal.ts';
import { type Choice, gatesOf, MONITORING_NAMESPACE } from './choose.ts';
import type { Part } from './parts.ts';
import type { Survey } from './survey.ts';

/** Each on a line of its own. They are not wrapped, so that a command in one can be copied. */
export function say(...sentences: string[]): void {
  for (const sentence of sentences) console.log(printable(sentence));
}

export function listParts(verb: 'apply' | 'delete', parts: Part[]): void {
  for (const { resource, metadata } of parts)
    console.log(`  ${describeWrite({ ...metadata, verb, kind: resource.kind })}`);
}

export function warnOfArgoCd(functions: KnativeService[], advice: string): void {
  if (functions.some(({ metadata }) => metadata.managedFields.some(({ manager }) => manager.includes('argocd'))))
    warn(`Argo CD manages these functions, and may undo this. ${advice}`);
}

const NO_POOL_TO_GUARD =
  'No pool outside the control plane has a node, so no node of this cluster can get a maintenance window or a canary.';

/** What was found and chosen, in a few sentences. */
export function describeChoice({ release, installed, functions, pools }: Survey, choice: Choice): string[] {
  const versions = distinct(functions.flatMap((each) => versionOf(each) ?? []));
  return [
    `The cluster is ${choice.isHosted ? 'hosted' : 'standalone'}, and its OpenShift release is ${release ?? 'unknown'}.`,
    choice.numaNamespace
      ? `The NUMA rules are installed, for the operator in namespace ${choice.numaNamespace}.`
      : 'No NUMA Resources Operator was found, so its rules are left out.',
    ...(choice.hasOlderLayering
      ? ['On-cluster layering has the older API v1alpha1, which gets an event source of its own.']
      : []),
    choice.hasPolicies
      ? 'Admission policies are available, and confine the functions in enforce mode.'
      : 'The cluster has no admission policies. So only their roles confine the functions, and windows and canaries do not work.',
    ...(pools.some((pool) => !isControlPlane(pool) && pool.status.machineCount > 0) ? [] : [NO_POOL_TO_GUARD]),
    `${installed.length === 0 ? 'This is a first install.' : `This replaces Poolwarden ${listed(versions, 3) || 'as it is'}.`} ` +
      `Poolwarden ${manifest.version} gets the image ${choice.image}, mode ${choice.mode}, and ${choice.hasAlerts ? 'its' : 'no'} alerts.`,
    ...(choice.hasAlerts && !choice.isHosted ? [choice.asksAlertmanager ? WITH_ALERTMANAGER : NO_ALERTMANAGER] : []),
  ];
}

const WITH_ALERTMANAGER =
  "The function pool-paused asks OpenShift's Alertmanager, so a new critical alert stops a canary.";
const NO_ALERTMANAGER = `The cluster has no namespace ${MONITORING_NAMESPACE}, so canaries do not ask OpenShift's Alertmanager.`;

/** What an uninstall means for the pools that Poolwarden holds or guards. `plan` is a dry run of the cleanup. */
export function effectsOnPools(pools: Pool[], plan: Report): string[] {
  return pools.flatMap((pool) => {
    const name = nameOf(pool);
    const pause = plan.results
      .flatMap(({ writes }) => writes)
      .filter((write) => write.kind === 'MachineConfigPool' && write.name === name)
      .flatMap(({ changes }) => changes)
      .findLast(({ label }) => label === 'spec.paused');
    const endsPaused = pause ? pause.after === 'true' : pool.spec.paused;
    const isReleased = pool.spec.paused && !endsPaused;
    const gates = gatesOf(pool, 'maintenance window');
    const isHeld = gates || isGuarded(pool) || isPausedByUs(pool);
    if (!isHeld && !isStopped(pool)) return [];
    const loss = gates && ` loses its ${gates}, and`;
    if (isStopped(pool)) return describeUnguardedStop(pool, loss);
    const cost = `To see the cost: poolwarden pools ${shellWord(name)}`;
    if (endsPaused) return `Pool ${name}${loss} stays paused. Its nodes may drain and reboot when you unpause it.`;
    if (!isReleased && isUpdated(pool)) return `Pool ${name}${loss} has no pending change.`;
    return `Pool ${name}${loss} ${isReleased ? 'is unpaused' : 'is no longer held'}. Its nodes may then drain and reboot at once. ${cost}`;
  });
}

function describeUnguardedStop(pool: Pool, loss = ''): string {
  return (
    `Pool ${nameOf(pool)}${loss} stays stopped. Without the guard that is only a pause, which another operator can ` +
    `lift. To end it: ${resumeCommand(pool)}`
  );
}

/** What the removal of these parts means for the stopped pools. */
export function effectsOnStops(removed: Part[], pools: Pool[]): string[] {
  if (!removed.some((part) => nameOf(part) === GUARD)) return [];
  return pools.filter(isStopped).map((pool) => describeUnguardedStop(pool));
}

/** What the removal of these parts means for the paused pools of the NUMA operator. */
export async function effectsOnNumaPools(api: Api, removed: Part[], pools: Pool[]): Promise<string[]> {
  if (!removed.some((part) => nameOf(part) === HOLD_POLICY)) return [];
  const operators = await new LiveReader(api).list(NumaOperators);
  const inGroups = new Set(operators.flatMap((operator) => [...groupsByPool(operator, pools).keys()]));
  return pools
    .filter((pool) => pool.spec.paused && inGroups.has(nameOf(pool)))
    .map(
      (pool) =>
        `Pool ${nameOf(pool)} is paused, and loses the hold on its topology settings. ` +
        `The NUMA scheduler may then be given settings that its nodes do not run yet.`,
    );
}
