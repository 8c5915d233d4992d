import { distinct } from '../data.ts';
import type { DisruptionPolicies } from '../openshift/disruption.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { differences } from '../rollouts/differences.ts';
import type { Rollout } from '../rollouts/health.ts';
import { REBOOT, responsesFor } from '../rollouts/policies.ts';
import type { Effect } from '../rollouts/update-cost.ts';
import { listed } from '../text.ts';
import type { Draft } from './draft.ts';

/** The files and units that would each need a node disruption policy to avoid the reboot. */
export interface SparingPolicy {
  files: string[];
  units: string[];
}

/** Undefined unless the lack of policies is all that causes the reboot. */
export function sparingPolicyFor({
  pending,
  forecast,
  because,
}: NonNullable<Rollout['change']>): SparingPolicy | undefined {
  const { policies, journeys, to } = pending;
  if (!policies || !forecast.reboot || forecast.rebuild) return undefined;
  const found = journeys.map(({ start }) => differences(start, to));
  const uncovered = (field: 'files' | 'units'): string[] =>
    distinct(found.flatMap((each) => each[field])).filter((cause) => !isCovered(cause, policies, to));
  const files = uncovered('files');
  const units = uncovered('units');
  return because.every((cause) => files.includes(cause) || units.includes(cause)) ? { files, units } : undefined;
}

/**
 * A removed policy may have replaced a default policy. The cluster does not publish a replaced default, so the cost
 * after the removal is not certain.
 */
export function doubtAboutPolicies(
  effects: Effect[],
  to: MachineConfig,
  { removedPolicies }: Draft,
): string | undefined {
  if (!removedPolicies) return undefined;
  const isRemoved = (cause: string): boolean =>
    cause === 'passwd' ? removedPolicies.sshkey.actions.length > 0 : isCovered(cause, removedPolicies, to);
  const causes = effects.map(({ cause }) => cause).filter(isRemoved);
  if (causes.length === 0) return undefined;
  return `The proposal removes the node disruption policy for ${listed(causes, 5)}. If that policy replaced a default policy of OpenShift, the default applies again and decides the cost. Poolwarden cannot see such a default.`;
}

function isCovered(cause: string, policies: DisruptionPolicies, to: MachineConfig): boolean {
  // To find out whether `cause` has a policy, empty the actions of all policies. Only a cause with no policy then
  // reboots.
  const idle = <T>(entries: T[]): (T & { actions: [] })[] => entries.map((entry) => ({ ...entry, actions: [] }));
  const responses = responsesFor({ ...policies, files: idle(policies.files), units: idle(policies.units) }, to);
  return !(cause.startsWith('/') ? responses.toFile(cause) : responses.toUnit(cause))?.includes(REBOOT);
}
