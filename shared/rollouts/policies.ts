import { posix } from 'node:path';
import type { DisruptionAction, DisruptionPolicies } from '../openshift/disruption.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { inRelease } from '../openshift/release-table.ts';

export const REBOOT = 'Reboot';
export const DRAIN = 'Drain';
export const NONE = 'None';
/** Reloads crio, and drains unless the edit of registries.conf is harmless. */
export const SPECIAL = 'Special';
export const KUBELET_CA = '/etc/kubernetes/kubelet-ca.crt';
export const SIGNATURE_POLICY = '/etc/containers/policy.json';
export const REGISTRIES_CONF = '/etc/containers/registries.conf';

/** What a node does about each sort of change. Undefined where that is not known. */
export interface Responses {
  toFile(path: string): string[] | undefined;
  toUnit(name: string): string[] | undefined;
  toPasswd(): string[] | undefined;
  /** The sections of the storage, such as `storage.disks`, whose change the node passes over. */
  passedOver?: string[];
}

/** Uses the cluster's own node disruption policies. Up to 4.16 there are none, and the daemon's fixed list applies. */
export function responsesFor(policies: DisruptionPolicies | undefined, target: MachineConfig): Responses {
  if (policies) return byPolicies(policies);
  if (inRelease(target, 'hasDisruptionPolicies') === false) return byFixedList(target);
  return { toFile: () => undefined, toUnit: () => undefined, toPasswd: () => undefined };
}

function byPolicies({ files, units, sshkey, passedOver }: DisruptionPolicies): Responses {
  const spell = (actions: DisruptionAction[] | undefined): string[] =>
    actions?.map(({ type, reload, restart }) => `${type} ${reload.serviceName || restart.serviceName}`.trim()) ?? [
      REBOOT,
    ];
  const longestFirst = files.toSorted((a, b) => b.path.length - a.path.length);
  return {
    toFile: (path) => spell(longestFirst.find((policy) => covers(policy.path, path))?.actions),
    toUnit: (name) => spell(units.find((unit) => unit.name === name)?.actions),
    toPasswd: () => spell(sshkey.actions),
    passedOver,
  };
}

/** Matches paths as the daemon does: "/" covers nothing, and "/etc/a.conf/" does not cover "/etc/a.conf". */
function covers(policyPath: string, path: string): boolean {
  return policyPath === path || path.startsWith(`${posix.normalize(policyPath).replace(/(?<=.)\/$/, '')}/`);
}

export const RELOAD_CRIO = ['Reload crio.service'];
const FIXED_FILES: Record<string, string[]> = {
  '/var/lib/kubelet/config.json': [NONE],
  [KUBELET_CA]: [NONE],
  [REGISTRIES_CONF]: [SPECIAL],
  [SIGNATURE_POLICY]: RELOAD_CRIO,
  '/etc/machine-config-daemon/no-reboot/containers-gpg.pub': RELOAD_CRIO,
  '/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt': ['Restart crio.service'],
};
const FIXED_FILES_UP_TO_4_15: Record<string, string[]> = { '/etc/mco/internal-registry-pull-secret.json': [NONE] };
const FIXED_FOLDERS_OF_4_16: Record<string, string[]> = {
  '/etc/nmstate/openshift': [NONE],
  '/etc/containers/registries.d': RELOAD_CRIO,
};

function byFixedList(target: MachineConfig): Responses {
  const ifListIsKnown = (actions: string[]): string[] | undefined =>
    inRelease(target, 'hasKnownFixedList') ? actions : undefined;
  return {
    toFile(path) {
      const ofRelease = inRelease(target, 'sparesWholeFolders')
        ? FIXED_FOLDERS_OF_4_16[posix.dirname(path)]
        : FIXED_FILES_UP_TO_4_15[path];
      const actions = path.startsWith('/') ? (FIXED_FILES[path] ?? ofRelease) : undefined;
      return actions ? ifListIsKnown(actions) : [REBOOT];
    },
    toUnit: () => [REBOOT],
    toPasswd: () => ifListIsKnown([NONE]),
  };
}
