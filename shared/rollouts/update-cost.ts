import { actionsForFile, type DisruptionAction, type DisruptionPolicies } from '../openshift/disruption.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import type { Differences } from './differences.ts';
import { isHarmlessRegistriesEdit } from './registries.ts';

export const REBOOT = 'Reboot';
export const DRAIN = 'Drain';
export const NONE = 'None';
const REGISTRIES_CONF = '/etc/containers/registries.conf';

/** What one difference makes a node do. `actions` is undefined where a policy would decide, and there are none to read. */
export interface Effect {
  cause: string;
  actions: string[] | undefined;
}

/** Of the files, units and SSH keys, in the order in which a node joins them. */
export function contentEffects(
  changed: Differences,
  policies: DisruptionPolicies | undefined,
  from: MachineConfig,
  to: MachineConfig,
): Effect[] {
  const drainsForRegistries = (): boolean =>
    changed.files.includes(REGISTRIES_CONF) && !isHarmlessRegistriesEdit(from, to, REGISTRIES_CONF);

  function spell({ type, reload, restart }: DisruptionAction): string[] {
    if (type === 'Special') return ['Reload crio.service', ...(drainsForRegistries() ? [DRAIN] : [])];
    return [[type, reload.serviceName || restart.serviceName].filter(Boolean).join(' ')];
  }

  function effect(cause: string, policyOf: (known: DisruptionPolicies) => DisruptionAction[] | undefined): Effect {
    const policy = policies && policyOf(policies);
    return { cause, actions: policies && (policy?.length ? policy.flatMap(spell) : [REBOOT]) };
  }

  return [
    ...changed.files.map((path) => effect(path, (known) => actionsForFile(known, path))),
    ...changed.units.map((name) => effect(name, ({ units }) => units.find((unit) => unit.name === name)?.actions)),
    ...(changed.sshKeys ? [effect('passwd', ({ sshkey }) => sshkey.actions)] : []),
  ];
}
