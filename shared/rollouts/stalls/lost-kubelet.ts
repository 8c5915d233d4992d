import { areFilesStripped, type MachineConfig } from '../../openshift/machine-configs.ts';
import { nameOf } from '../../openshift/meta.ts';
import { CONTROL_PLANE, isCustom, type Pool, ROLE } from '../../openshift/pools.ts';
import { mcoMatches } from '../../openshift/selectors.ts';

const KUBELET = 'kubelet.service';

type Unit = { name: string; contents?: unknown; enabled?: unknown; mask?: unknown };

/** Why a pool's config has no kubelet, and what to change. Both are whole sentences. */
export interface KubeletLoss {
  cause: string;
  correction: string;
}

/** An entry without contents has only drop-ins or a state for the unit. */
function definesKubelet({ name, contents }: Unit): boolean {
  return name === KUBELET && contents !== undefined && contents !== null;
}

export function startsKubelet(units: Unit[]): boolean {
  return units.some((unit) => definesKubelet(unit) && unit.enabled !== false && !unit.mask);
}

/** The operator generates the kubelet's unit only for the built-in roles. */
export function selectsBuiltInRole({ spec }: Pool): boolean {
  return ['worker', ...CONTROL_PLANE].some((role) => mcoMatches(spec.machineConfigSelector, { [ROLE]: role }));
}

/** Undefined unless a node that goes from one of `starts` to `to` loses its kubelet. */
export function kubeletLossOf(pool: Pool, starts: MachineConfig[], to: MachineConfig): KubeletLoss | undefined {
  const hasKubelet = ({ spec }: MachineConfig): boolean => startsKubelet(spec.config.systemd.units);
  if (hasKubelet(to) || !starts.some(hasKubelet)) return undefined;
  if (!selectsBuiltInRole(pool)) return lossBySelector(pool);
  if (to.spec.config.systemd.units.some(definesKubelet)) {
    return {
      cause: `A MachineConfig of pool ${nameOf(pool)} masks or disables ${KUBELET}.`,
      correction: `Remove ${KUBELET} from that MachineConfig.`,
    };
  }
  // A dump may have lost the units together with the files.
  if (areFilesStripped(to)) return undefined;
  return {
    cause: `The new config of pool ${nameOf(pool)} has no ${KUBELET}.`,
    correction: howToSelectKubelet(pool),
  };
}

export function lossBySelector(pool: Pool): KubeletLoss {
  const role = roleOf(pool);
  const roles = isCustom(pool) ? `In [${role}, ${nameOf(pool)}]` : `In [${role}]`;
  return {
    cause: `The machineConfigSelector of pool ${nameOf(pool)} does not select the role ${role}, so the pool's config has no kubelet.`,
    correction: `Make that selector match the role ${role}, for example with the expression ${ROLE} ${roles}.`,
  };
}

function roleOf(pool: Pool): string {
  return isCustom(pool) ? 'worker' : nameOf(pool);
}

export function describeKubeletLoss({ cause, correction }: KubeletLoss): string {
  return `${cause} The first node that reboots into that config never comes back. ${correction}`;
}

function howToSelectKubelet(pool: Pool): string {
  return (
    `The pool must select MachineConfig 01-${roleOf(pool)}-kubelet, which has that unit. ` +
    `Keep that MachineConfig and its label ${ROLE} as the operator made them.`
  );
}
