import type { PoolwardenError } from '../errors.ts';
import type { MachineConfig } from '../openshift/machine-configs.ts';
import { inRelease } from '../openshift/release-table.ts';
import { isReadOnly, unknownExtensionsIn, whyUndecodable } from './config-flaws.ts';
import { differences } from './differences.ts';
import { DRAIN, NONE, REBOOT, REGISTRIES_CONF, RELOAD_CRIO, type Responses, SPECIAL } from './policies.ts';
import { judgeRegistriesEdit } from './registries.ts';

const UNIT_ORDER = 'the order of the units';

/** What one difference makes a node do. `actions` is undefined where that is not known. */
export interface Effect {
  cause: string;
  actions: string[] | undefined;
}

/** One update of one node, from one rendered config to another. */
export interface UpdateCost {
  /** The fields that make a node reboot whatever the policies say, such as `kernelArguments`. */
  fields: string[];
  /** The effects of the changed files, units and users, in the order in which a node combines them. */
  effects: Effect[];
  /** If there is any, the node applies nothing and goes Degraded. */
  unreconcilable: string[];
  /** The same, but the node finds these only when it writes, which is after any drain. */
  failsAfterDrain: string[];
  readOnlyPaths: string[];
  gap?: PoolwardenError;
}

/** `rebootsAnyway` is for a node that gets a new image with this update. */
export function costOfUpdate(
  from: MachineConfig,
  to: MachineConfig,
  responses: Responses,
  rebootsAnyway = false,
): UpdateCost {
  const { fields, files, units, areUnitsReordered, passwd, unreconcilable, gap } = differences(from, to);
  // Without a release, the presence of policies shows that the order no longer counts.
  const countsOrder = areUnitsReordered && !(inRelease(to, 'ignoresOrderOfUnits') ?? responses.toUnit(UNIT_ORDER));
  const effects = [
    ...files.map((path) => ({ cause: path, actions: responses.toFile(path) })),
    ...(countsOrder ? [UNIT_ORDER] : units).map((name) => ({ cause: name, actions: responses.toUnit(name) })),
    ...(passwd ? [{ cause: 'passwd', actions: responses.toPasswd() }] : []),
  ];
  const has = (action: string): boolean => effects.some(({ actions }) => actions?.includes(action));
  // The daemon opens registries.conf only if nothing else has decided on a drain.
  const isOpened = has(SPECIAL) && !has(REBOOT) && !has(DRAIN) && fields.length === 0 && !rebootsAnyway;
  const edit = isOpened ? judgeRegistriesEdit(from, to) : 'harmless';
  const special = [...RELOAD_CRIO, ...(edit === 'harmless' ? [] : [DRAIN])];
  const fails = (edit === 'not valid' || edit === 'gzip') && !gap && effects.every(({ actions }) => actions);
  const written = to.spec.config.storage.files.filter(({ path }) => files.includes(path));
  return {
    fields,
    effects: effects.map(({ cause, actions }) => ({
      cause,
      actions: actions?.flatMap((action) => (action === SPECIAL ? special : [action])),
    })),
    unreconcilable: [
      ...unreconcilable.filter((what) => !responses.passedOver?.includes(what)),
      ...(fails ? [`${REGISTRIES_CONF} (${edit === 'gzip' ? 'gzip, before or after' : 'not valid TOML'})`] : []),
    ],
    failsAfterDrain: gap
      ? []
      : [...written.flatMap(whyUndecodable), ...(fields.includes('extensions') ? unknownExtensionsIn(to) : [])],
    readOnlyPaths: written.map(({ path }) => path).filter(isReadOnly),
    gap,
  };
}

/** What nodes do about all their differences together. `drain` and `reboot` are null where that is not known. */
interface JoinedEffects {
  drain: boolean | null;
  reboot: boolean | null;
  actions: string[];
  /** The causes of the most disruptive action. */
  because: string[];
}

export function nothingApplied(because: string[]): JoinedEffects {
  return { drain: false, reboot: false, actions: ['Unreconcilable'], because };
}

/** One effect that reboots is enough to know the cost. To know that none does, every difference must have been seen. */
export function joined(effects: Effect[], alwaysReboots: boolean, areAllSeen: boolean): JoinedEffects {
  const causing = (action: string): string[] =>
    effects.filter(({ actions }) => actions?.includes(action)).map(({ cause }) => cause);
  if (alwaysReboots || causing(REBOOT).length > 0)
    return { drain: true, reboot: true, actions: [REBOOT], because: causing(REBOOT) };
  const every = effects.map(({ cause }) => cause);
  if (!areAllSeen || effects.some(({ actions }) => !actions))
    return { drain: null, reboot: null, actions: [], because: every };

  const actions = effects.flatMap((effect) => effect.actions ?? []).filter((action) => action !== NONE);
  const drain = actions.includes(DRAIN);
  return {
    drain,
    reboot: false,
    actions: actions.length > 0 ? actions : [NONE],
    because: drain ? causing(DRAIN) : every,
  };
}

export function withoutDrain(cost: JoinedEffects): JoinedEffects {
  const actions = cost.actions.filter((action) => action !== DRAIN);
  return {
    ...cost,
    drain: false,
    actions: actions.length < cost.actions.length && actions.length === 0 ? [NONE] : actions,
  };
}
